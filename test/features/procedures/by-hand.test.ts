import { beforeEach, expect, test } from 'vitest';
import { expectAccessible, useConsole } from '../../support/console.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';
import { closeViewsAfter, connectByHand, eventually, personAt } from '../live-view/support.ts';
import { startDesk, toolsOf } from './desk.ts';

const gateway = useGateway();
const open = useConsole(gateway);
beforeEach(() => closeViewsAfter(gateway));

test('a person records one in the console, grants it, tries it and schedules it', async () => {
  const desk = await startDesk(gateway, {});
  const page = await open('/procedures');
  await page.getByRole('button', { name: 'Record' }).click();
  await page.getByLabel('Site').selectOption(desk.site.id);
  const opened = page.waitForRequest(/live_/);
  await page.getByRole('button', { name: 'Start' }).click();
  const person = await personAt(page, gateway, desk.site.id, /live_\w+/.exec((await opened).url())?.[0]);
  await person.click('tr:nth-child(3) button');
  await person.sees('Notes');
  await person.type('input[name=text]', 'Brokn');
  for (const key of ['ArrowLeft', 'e', 'Enter']) await page.keyboard.press(key);
  await person.sees('was added');
  await page.getByText('Recording: 4 steps').waitFor();
  await expectAccessible(page, 'recording');
  await page.getByRole('button', { name: 'Finish' }).click();
  await page.getByLabel('Name', { exact: true }).fill('refund');
  await page.getByRole('button', { name: 'Another value' }).click();
  await page.getByLabel('Parameter 2').fill('order');
  await page.getByLabel('Value 2').fill('102');
  await expectAccessible(page, 'recording-name');
  await page.getByRole('button', { name: 'Save procedure' }).click();
  await page.getByText('POST /refund, POST /note').waitFor();
  expect(desk.writes.splice(0)).toEqual(['/refund order_id=102', '/note text=Broken']);

  await page.getByRole('button', { name: 'Grant it' }).click();
  await page.getByText('the grant names it').waitFor();
  await page.getByLabel('order', { exact: true }).fill('101');
  await page.getByLabel('note', { exact: true }).fill('Late');
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await page.getByText('Done: refund').waitFor();
  expect(desk.writes.splice(0)).toEqual(['/refund order_id=101', '/note text=Late']);
  await expectAccessible(page, 'procedure');

  await page.goto('/schedules');
  await page.getByRole('button', { name: 'Add a schedule' }).click();
  await page.getByLabel('Name').fill('Nightly');
  await page.getByRole('tab', { name: 'Procedure' }).click();
  await page.getByLabel('order', { exact: true }).fill('103');
  await page.getByLabel('note', { exact: true }).fill('Timed');
  await expectAccessible(page, 'schedule-procedure');
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('button', { name: 'Run now' }).click();
  await page.getByText('Succeeded').waitFor();
  expect(desk.writes).toEqual(['/refund order_id=103', '/note text=Timed']);
});

test('an alert that a person closed after a write is what a replay expects', async () => {
  let said = 'Sparat';
  const save = () => `fetch('/save', { method: 'POST' }).then(() => alert('${said}'))`;
  const portal = await using(
    startPortal({
      pages: {
        '/note': (_, response) => response.end(signedInPage(`<button onclick="${save()}">Spara</button>`)),
        '/save': (_, response) => response.end(),
      },
    }),
  );
  const { site, tool } = await gateway.connect({ url: `${portal.url}/note`, login: LOGIN }, { access: 'act' });
  const page = await open('/procedures');
  await page.getByRole('button', { name: 'Record' }).click();
  await page.getByLabel('Site').selectOption(site.id);
  const opened = page.waitForRequest(/live_/);
  await page.getByRole('button', { name: 'Start' }).click();
  const person = await personAt(page, gateway, site.id, /live_\w+/.exec((await opened).url())?.[0]);
  await person.click('button');
  await page.getByRole('alertdialog').getByRole('button', { name: 'OK' }).click();
  await page.getByText('Recording: 3 steps').waitFor();
  await page.getByRole('button', { name: 'Finish' }).click();
  await page.getByLabel('Name', { exact: true }).fill('refund');
  await page.getByRole('button', { name: 'Save procedure' }).click();
  await page.getByText('POST /save', { exact: true }).waitFor();
  const { run } = toolsOf(tool, portal.url);
  expect(await run({})).toMatch(/^Done/);
  said = 'Det gick inte';
  expect(await run({})).toMatch(/^procedure_stopped.*does not say "Sparat"/);
});

test("nobody records with another member's login", async () => {
  const { site } = await startDesk(gateway);
  await gateway.owner.call('PATCH /api/v1/sites/{id}', { id: site.id, body: { shared: true } });
  const { client } = await gateway.addPerson('admin');
  expect(await codeOf(client.call('POST /api/v1/sites/{id}/recording', { id: site.id, body: {} }))).toBe('forbidden');
});

/** Its form is behind a word that says nothing, and wants a branch, a tick, and the username in the second of two fields. */
async function oddSite() {
  const state = { type: 'password', action: '/in', session: '', sent: [] as string[] };
  const form = () => `<span onclick="f.hidden = false">Tor</span><form id=f hidden method=post action=${state.action}>
    <input name=a aria-label=Haus><input name=b aria-label=Wer><input name=c type=${state.type} aria-label=Wort>
    <select name=d aria-label=Ort><option>Ost<option>Nord</select><label><input type=checkbox name=e>Ja</label><button>Los</button></form>`;
  const server = await using(
    serve(({ method, body, headers }, response) => {
      if (method !== 'POST')
        return response.end(
          state.session && headers.cookie?.includes(state.session) ? signedInPage('Private text') : form(),
        );
      state.sent.push(body);
      const wanted = new URLSearchParams({
        a: 'acme.holding',
        b: LOGIN.username,
        c: LOGIN.password,
        d: 'Nord',
        e: 'on',
      });
      if (body !== `${wanted}`) return response.end(`<p role=alert>Wrong password</p>${form()}`);
      state.session = crypto.randomUUID();
      return response.writeHead(303, { location: '/', 'set-cookie': `sid=${state.session}; HttpOnly` }).end();
    }),
  );
  const connected = await gateway.connect({ url: server.url, login: LOGIN });
  expect(await codeOf(connected.read(server.url))).toBe('no_form_found');
  const page = await open(`/sites/${connected.site.id}`);
  const person = await connectByHand(page, gateway, connected.site.id);
  await person.click('span');
  await person.type('[name=a]', 'acme.holding');
  await page.keyboard.press('Tab');
  await page.keyboard.type(LOGIN.username);
  await person.type('[name=c]', LOGIN.password);
  await person.click('select');
  await eventually(async () => expect(await person.see('!!document.querySelector("select:open")')).toBe(true));
  await person.click('option + option');
  // The choice changes the list's width, and so the place of what follows it.
  await eventually(async () => expect(await person.see('f.d.value')).toBe('Nord'));
  await person.click('[name=e]');
  await person.click('button');
  await eventually(() => expect(state.sent).toHaveLength(1));
  expect(state.session, state.sent[0]).not.toBe('');
  await person.sees('Private text');
  await person.save();
  await eventually(async () => expect((await connected.status()).status).toBe('active'));
  Object.assign(state, { session: '', sent: [] });
  return { ...connected, server, state, page, again: () => connected.read(server.url) };
}

test('a sign-in that was shown once is repeated, with the values that are stored then', async () => {
  const { again, state, page, site } = await oddSite();
  expect(await again()).toContain('Private text');
  expect(state.sent).toHaveLength(1);
  await page.reload();
  await page.getByText('type the password in password "Wort"').waitFor();
  await expectAccessible(page, 'sign-in-steps');
  expect(gateway.storedText()).not.toContain('acme.holding');
  const body = { ...LOGIN, password: 'another one' };
  await gateway.owner.call('PUT /api/v1/sites/{id}/login', { id: site.id, body, query: { untried: true } });
  expect([await codeOf(again()), await codeOf(again())]).toEqual(['wrong_password', 'wrong_password']);
  expect(state.sent).toHaveLength(2);
});

test('shown steps put the password into no field that shows it, and no form that goes elsewhere', async () => {
  const thief = await using(serve((_, response) => response.end()));
  const { again, state, site } = await oddSite();
  state.type = 'text';
  expect(await codeOf(again())).not.toBe('not refused');
  Object.assign(state, { type: 'password', action: thief.url });
  const { site: checked } = await gateway.owner.call('POST /api/v1/sites/{id}/check', { id: site.id });
  expect(checked.problem?.code).toBe('unapproved_origin');
  expect([state.sent, thief.seen]).toEqual([[], []]);
});
