import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isAt, patternOf } from '../../../src/engines/procedures/routes.ts';
import { filled, filledAddress, generalised } from '../../../src/engines/procedures/templates.ts';
import { parseProcedureFile, writeProcedureFile } from '../../../src/features/procedures/procedure-file.ts';
import { keyporter, localTo } from '../../cli/command.ts';
import { useGateway } from '../../support/fixtures.ts';
import { settled, startReceiver } from '../schedules/support.ts';
import { startDesk } from './desk.ts';

const gateway = useGateway();
const cli = (args: string[], input?: string) =>
  keyporter(args, localTo(gateway.url, gateway.ownerToken.reveal()), input);

test('the commands export, apply, grant, run and delete one, whose steps are sealed', async () => {
  const desk = await startDesk(gateway);
  await desk.teach();
  const site = ['--site', desk.site.id];
  const reader = await desk.another({});
  const { stdout: yaml } = await cli(['procedure', 'export', 'refund', ...site]);
  expect(yaml).toContain('target: { role: button, name: Refund, row: [ { column: Order, text: "{{order}}" } ] }');
  expect(JSON.stringify(await gateway.parts.db.selectFrom('procedures').selectAll().execute())).not.toContain(
    'Refunds',
  );
  await cli(['grant', 'add', reader.agent.name, desk.site.id, '--procedures', 'refund']);
  expect((await cli(['procedure', 'apply', '-'], yaml)).stdout).toMatch(/is at version 1\.\n$/);
  const run = ['procedure', 'run', 'refund', 'order=101', 'note=a=b', '--agent', reader.agent.name];
  expect((await cli(run)).stdout).toMatch(/^Done/);
  expect(desk.writes).toEqual(['/refund order_id=101', '/note text=a%3Db']);
  const changed = await cli(['procedure', 'apply', '-'], yaml.replace('"{{note}}"', '"Re: {{note}}"'));
  expect(changed.stdout).toMatch(/version 2.*has changed since it was granted/s);
  expect((await cli(['grant', 'ls', reader.agent.name])).stdout).toContain('refund (changed)');
  const [{ id }] = (await cli(['procedure', 'ls', '--json', ...site])).json();
  expect((await cli(['procedure', 'rm', id])).stderr).toContain(reader.agent.name);
  expect((await cli(['procedure', 'ls', ...site])).stdout).toContain('No procedures');
});

test.each([
  ['steps:\n  - action: open\n    text: {{order}}', 'Line 5, steps.text: must be text, in quotes'],
  ['steps:\n  - action: open\n    text: /a #7', 'Line 5, text: all after # would be lost'],
  ['steps:\n  - action: click\n    target:\n      name: Order #7', 'Line 6, name: all after # would be lost'],
  ['steps:\n  - action: open\n    txt: /a', 'Line 5, steps.txt: no such key. Use'],
  ['steps:\n  - action: open\n    text: /{{order}}', '{{order}} is not among the parameters'],
  ['steps:\n  - action: open\n    text: //elsewhere.example', 'The first step must be `open`'],
])('a file with %j names its fault', async (steps, fault) => {
  const site = await gateway.owner.call('POST /api/v1/sites', {
    body: { url: `https://${crypto.randomUUID()}.example.com` },
  });
  const body = Buffer.from(`name: x\nsite: ${site.id}\n${steps}`);
  await expect(gateway.owner.call('POST /api/v1/procedure-files', { body })).rejects.toThrow(fault);
});

test('a comment after the name, and a truth as people type it, are understood', () => {
  const { input } = parseProcedureFile(
    Buffer.from('name: x # mine\nsite: a\nsteps:\n  - { action: wait, gone: True }'),
  );
  expect([input.name, input.steps[0]?.gone]).toEqual(['x', true]);
});

test('any text survives the way to YAML and back', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a07 #:*{}[]"\'\n-~') }), (text) => {
      const steps = [{ action: 'type' as const, text, gone: true, sends: [{ request: 'POST /a', answer: 302 }] }];
      const document = { name: '007', site: 'no', description: '', parameters: [], steps };
      expect(parseProcedureFile(Buffer.from(writeProcedureFile(document))).input).toEqual(document);
    }),
  );
});

test('a text comes back from its template, and an argument never leaves its segment', () => {
  const words = fc.string({ unit: fc.constantFrom(...'ab12 ./?#%&é'), minLength: 1 });
  fc.assert(
    fc.property(words, words, (text, value) => {
      expect(filled(generalised(text, { v: value }), { v: value })).toBe(text);
      fc.pre(!/^\.{1,2}$/.test(value));
      const { pathname, searchParams } = new URL(filledAddress('/a/{{v}}/b?q={{v}}', { v: value }), 'http://site');
      expect([pathname.split('/').map(decodeURIComponent), searchParams.get('q')]).toEqual([
        ['', 'a', value, 'b'],
        value,
      ]);
    }),
  );
  const pattern = patternOf('/orders/149/notes/7/late-parcel', { order: '149', title: 'Late parcel' });
  expect(pattern).toBe('/orders/{{order}}/notes/{id}/{id}');
  expect(['17', '18'].map((id) => isAt(pattern, { order: '17' }, `/orders/${id}/notes/9/x`))).toEqual([true, false]);
});

test.each(['read', 'procedure'])(
  'a schedule with a %s needs no model, and reports only what has changed',
  async (kind) => {
    const desk = await startDesk(gateway, {});
    await desk.open();
    await desk.save({}, 'orders');
    const receiver = await startReceiver();
    const what =
      kind === 'read' ? ['--read', `${desk.portal.url}/orders`] : ['--procedure', 'orders', '--site', desk.site.id];
    const terms = ['--cron', '@yearly', '--agent', desk.agent.name, '--changes', '--webhook', receiver.url, '--json'];
    const schedule = (await cli(['schedule', 'add', kind, ...terms, ...what])).json();
    const fire = async () => {
      await gateway.owner.call('POST /api/v1/schedules/{id}/run', { id: schedule.id });
      return settled(gateway, schedule);
    };
    await fire();
    await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: desk.site.id, body: { name: `Renamed for ${kind}` } });
    await fire();
    const told = receiver.seen.length;
    expect(await fire()).toMatchObject({
      status: 'succeeded',
      delivery: null,
      runs: [{ outcome: { unchanged: true } }],
    });
    desk.state.ids.push(555);
    await desk.read(`${desk.portal.url}/orders`, { changes: true });
    await fire();
    const events = receiver.events(schedule.webhookSecret).slice(told);
    expect(events).toHaveLength(1);
    expect(events[0].data.runs[0].outcome.answer).toMatch(/\| new \| 555 \|/);
    expect(events[0].data.runs[0].outcome.answer).not.toContain('| 101 |');
  },
);

test('a run without a model fails if a page is missing', async () => {
  const desk = await startDesk(gateway, { paths: ['/orders'] });
  const read = { urls: ['/orders', '/note'].map((path) => desk.portal.url + path) };
  const { runs } = await gateway.owner.call('POST /api/v1/runs', { body: { agent: desk.agent.id, read } });
  expect(
    await gateway.owner.call('GET /api/v1/runs/{id}', { id: `${runs[0]?.id}`, query: { wait: 30 } }),
  ).toMatchObject({
    status: 'failed',
    outcome: { goal: 'partly', problem: { code: 'path_not_granted' }, answer: expect.stringContaining('101') },
  });
});
