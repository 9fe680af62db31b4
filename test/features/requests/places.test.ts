import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { KeyporterError } from '../../../src/contract/errors.ts';
import { audit } from '../../../src/core/audit/audit.ts';
import { keyporter, localTo } from '../../cli/command.ts';
import { expectAccessible, useConsole } from '../../support/console.ts';
import { useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { serve } from '../../support/http.ts';
import { echo, startSlack } from '../channels/services.ts';
import { scriptedAgent } from '../runner/support.ts';
import { REFUND, withLease } from './held.ts';

const gateway = useGateway();
const open = useConsole(gateway);
const run = (...args: string[]) => keyporter(args, localTo(gateway.url, gateway.ownerToken.reveal()));

test('the card shows a write as text, and then what came of it; its kind is taken back on the site', async () => {
  const { site, hold, kinds } = await withLease(gateway);
  const fields = [...REFUND.fields, { name: 'note', value: `<img src=x onerror=alert(1)>\n${'long'.repeat(40)}` }];
  const asked = await hold({ fields }, { mimeType: 'image/png', bytes: readFileSync('docs/images/try-it.png') });
  const page = await open(`/requests/${asked.id}`);
  await page.getByText('<img src=x onerror=alert(1)>').waitFor();
  await page.getByRole('img', { name: 'The page on which' }).waitFor();
  await expectAccessible(page, 'held-write');
  await page.getByRole('button', { name: 'Always allow this kind' }).click();
  expect(await asked.answer).toBe('allow');
  await asked.finish(302);
  await page.getByText('the site answered 302').waitFor();
  await page.goto(`/sites/${site.id}`);
  await page.getByRole('button', { name: 'Take back' }).click();
  await page.getByText('Taken back').waitFor();
  expect((await kinds()).allowed).toEqual([]);
});

test("a kind is marked as a read in one tap, at a refusal's link or on its row in Activity", async () => {
  const { site, lease, offer, kinds } = await withLease(gateway, { access: 'read' });
  const page = await open(`/write-kinds/${await offer({ kind: 'POST /search' })}`);
  const mark = page.getByRole('button', { name: 'Mark as a read' });
  await mark.waitFor();
  await expectAccessible(page, 'stopped-kind');
  await mark.click();
  await page.getByRole('button', { name: 'Take back' }).waitFor();
  expect((await kinds()).reads).toEqual(['POST /search']);

  await offer({ kind: 'POST /lists/{id}/rows' });
  const refusal = new KeyporterError('read_only_grant', '');
  await audit(gateway.parts.db, lease.caller, {
    action: 'write.stopped',
    site: lease.site,
    detail: 'POST /lists/7/rows?page=2',
    refusal,
  });
  await page.goto(`/activity?site=${site.id}`);
  await page.getByRole('row', { name: 'Stop a change' }).getByRole('button', { name: 'Mark as a read' }).click();
  await page.getByText('is now marked as a read').waitFor();
  expect((await kinds()).reads).toContain('POST /lists/{id}/rows');
});

test('the command line lists a write and answers it, and fails if a yes sent nothing', async () => {
  const { site, hold } = await withLease(gateway);
  const [first, second] = [await hold(), await hold()];
  void first.answer.then(() => first.finish(200));
  void second.answer.then(() => second.finish('gone'));
  const [listed, sent, unsent] = [
    await run('request', 'ls', '--site', site.name),
    ...(await Promise.all([first, second].map(({ id }) => run('request', 'allow', id)))),
  ];
  expect(listed.stdout).toMatch(new RegExp(`${first.id}.*POST \\S+/refund +amount=twelve-euros`));
  expect(sent).toMatchObject({ status: 0, stdout: expect.stringContaining('answered 200') });
  expect(unsent).toMatchObject({ status: 1, stdout: expect.stringContaining('Not sent') });
});

test('a site is added with the terms of its grants', async () => {
  const { name } = await gateway.addAgent();
  await run('site', 'add', 'http://terms.test', '--agents', name, '--access', 'ask', '--show-credentials');
  expect(await gateway.owner.call('GET /api/v1/grants', { query: { agent: name } })).toMatchObject([
    { access: 'ask', showCredentials: true },
  ]);
});

test('the webhook and a linked chat get the link, and none of the values', async () => {
  const hook = await using(serve((_request, response) => response.end()));
  const own = await using(startTestGateway({ KEYPORTER_WEBHOOK_URL: hook.url }));
  const slack = await startSlack(own, (await scriptedAgent(own, echo)).agent);
  const { id } = slack.channel;
  const reply = await slack.ask((await own.owner.call('POST /api/v1/channels/{id}/link', { id })).message);
  await own.owner.call('PUT /api/v1/channels/{id}/link', { id, body: { code: reply.split('`')[1] } });

  const { link } = await (await withLease(own)).hold();
  await slack.posted(2);
  await expect.poll(() => hook.seen.length).toBe(1);
  expect(JSON.parse(hook.seen[0].body)).toMatchObject({ type: 'write.needs_approval', data: { link } });
  expect(slack.posts[1]).toMatchObject({ channel: 'DU1', text: expect.stringContaining(link) });
  expect(hook.seen[0].body + slack.texts()).not.toContain('twelve-euros');
  expect(slack.texts()[1]).not.toContain('shop.test');
});
