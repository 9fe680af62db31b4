import { expect, test } from 'vitest';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { serve } from '../../support/http.ts';
import { call } from '../../support/model.ts';
import { grant, scriptedAgent } from '../runner/support.ts';
import { everythingKept, latestRun, pictureOf, stepsOf } from './support.ts';

const gateway = useGateway();

/** Shows what was typed in letters of one width, so that two covered texts of one length look alike. */
const FORM = `<body style="font:30px monospace;caret-color:transparent"><form action="/" method="post"><input name="note" aria-label="Note">
  <input name="word" type="password" aria-label="Key"><button>Send</button></form>`;
const startForm = () =>
  using(
    serve(({ body }, response) => response.end(`${FORM}<p>Got ${[...new URLSearchParams(body).values()].join(' ')}`)),
  );
const type = (ref: string, text: string) => ({ action: 'type', ref, text });
const SEND = { action: 'click', ref: 'Send' };

test('what an agent types into a password field is not kept, nor what may have been meant for one', async () => {
  const site = await startForm();
  const { agent, tool } = await gateway.connect({ url: site.url }, { access: 'act' });
  await tool('browser_open', { url: site.url });
  await tool('browser_act', { steps: [type('Note', 'plain words'), type('Key', 'pw9')] });
  const { text } = await tool('browser_act', {
    steps: [
      type('Key', 'own-passphrase'),
      { action: 'press', text: '§' },
      { action: 'press', text: 'Backspace' },
      SEND,
    ],
  });
  await codeOf(tool('browser_act', { steps: [type('Gone', 'never-typed')] }));
  await codeOf(tool('browser_act', { steps: [{ action: 'fill', ref: 'Key', value: 'misshapen' }] }));

  expect(text).toContain('own-passphrase');
  const steps = await stepsOf(gateway.owner, await latestRun(gateway.owner, agent));
  expect(steps[1]).toMatchObject({
    arguments: JSON.stringify({ steps: [type('Note', 'plain words'), type('Key', '[redacted]')] }),
  });
  expect(steps[2]).toMatchObject({ text: expect.stringContaining('Got plain words [redacted]') });
  expect(JSON.stringify(steps)).not.toMatch(/pw9|§/);
  expect(await everythingKept(gateway)).not.toMatch(/own-passphrase|never-typed|misshapen/);
  expect(steps.some(({ hasPicture }) => hasPicture)).toBe(false);
});

test("an outside agent's screenshot is kept as it got it", async () => {
  const site = await startForm();
  const { agent, tool } = await gateway.connect({ url: site.url }, { access: 'act' });
  await tool('browser_open', { url: site.url });
  const { image } = await tool('browser_screenshot');
  const run = await latestRun(gateway.owner, agent);
  expect((await stepsOf(gateway.owner, run)).map(({ hasPicture }) => hasPicture)).toEqual([false, true]);
  expect((await pictureOf(gateway.owner, run, 2)).bytes.toString('base64')).toBe(image?.data);
  expect(gateway.storedText()).not.toContain(image?.data.slice(100, 200));
  expect(await codeOf(pictureOf(gateway.owner, run, 1))).toBe('not_found');
});

test('a built-in run is pictured after each browser step, with its details and typed passwords covered', async () => {
  const { url } = await startForm();
  const site = await gateway.owner.call('POST /api/v1/sites', { body: { url } });
  const { agent, model, run } = await scriptedAgent(gateway, [], { connections: [site.id] });
  await grant(gateway.owner, agent, site, 'act');
  async function picturesWith(password: string, note?: string) {
    model.play([
      call('browser_open', { url }),
      call('get_email_address'),
      ({ last }) =>
        call('browser_act', {
          steps: [type('Note', note ?? /[\w.-]+@[\w.-]*\w/.exec(last)?.[0] ?? ''), type('Key', password), SEND],
        }),
      call('browser_screenshot'),
    ]);
    const ended = await run();
    const pictured = (await stepsOf(gateway.owner, ended)).filter(({ hasPicture }) => hasPicture);
    expect(pictured).toMatchObject([{ tool: 'browser_open' }, { tool: 'browser_act' }, { tool: 'browser_screenshot' }]);
    const pictures = await Promise.all(
      pictured.slice(1).map(({ position }) => pictureOf(gateway.owner, ended, position)),
    );
    return pictures.map(({ bytes }) => bytes.toString('base64'));
  }
  const first = await picturesWith('first-password');
  expect(await picturesWith('other-password')).toEqual(first);
  expect(await picturesWith('first-password', 'no detail')).not.toEqual(first);
});
