import { afterAll, describe, expect, test } from 'vitest';
import { eventually, refusalOf, show } from '../features/live-view/support.ts';
import { codeOf, useGateway } from '../support/fixtures.ts';
import { bringUp } from './app.ts';

const gateway = useGateway();
const app = await bringUp('okta');
afterAll(() => app.close());
const org = `http://localhost:${Number(new URL(app.url).port) + 1}`;
let accounts = 0;

describe.each(['backbone', 'next'])("Okta's %s widget", (generation) => {
  async function connect(policy: string, changes: Partial<typeof app.login> = {}) {
    const url = `${app.url}/${generation}/${policy}/`;
    // Each test is another account to the gateway, so that none waits for another's time step.
    const login = { username: `${app.username}+${++accounts}`, password: app.password, ...changes };
    const { read } = await gateway.connect({ url, login, signInOrigins: [org] });
    const ask = async (path: string) => (await (await fetch(url + path)).json()) as { number: string };
    return { read: () => read(url), record: () => ask('record'), tap: (what: string) => ask(`phone?tap=${what}`) };
  }

  test.each([
    ['password', { rememberMe: true }],
    ['one-page', { rememberMe: true }],
    ['chooser-first', {}],
    ['totp', { codes: 1 }],
    ['chooser-after', { codes: 1 }],
    ['verify', { codes: 1, keepMeSignedIn: true }],
    ['stay', { keepMeSignedIn: true }],
    ['stay-first', { keepMeSignedIn: true }],
    ['enrol', {}],
  ])('signs in under the policy %s', async (policy, more) => {
    const { read, record } = await connect(policy, { totpSecret: app.totpSecret });
    expect(await read()).toContain(app.marker);
    expect(await record()).toMatchObject({ passwords: 1, codes: 0, pushes: 0, faults: [], ...more });
  });

  test.each(['password', 'one-page'])('is sent a wrong password once under the policy %s', async (policy) => {
    const { read, record } = await connect(policy, { password: 'not the password' });
    expect([await codeOf(read()), await codeOf(read())]).toEqual(['wrong_password', 'wrong_password']);
    expect(await record()).toMatchObject({ passwords: 1, faults: [] });
  });

  test('waits for a push, whose number the agent and the owner are told', async () => {
    const { read, record, tap } = await connect('verify');
    const { id, message } = await refusalOf(read());
    const { number } = await record();
    expect(message).toContain(`the number ${number}`);
    expect(await show(gateway.owner, id)).toMatchObject({ kind: 'push', number });
    await tap(number);
    await eventually(async () => expect((await show(gateway.owner, id)).status).toBe('done'));
    expect(await read()).toContain(app.marker);
    expect(await record()).toMatchObject({ passwords: 1, pushes: 1, keepMeSignedIn: true, faults: [] });
  });

  test.each([
    ['deny', 'declined', 'was denied'],
    ['late', 'expired', 'in time'],
  ])('sends no second push after the answer %s', async (answer, status, words) => {
    const { read, record, tap } = await connect('verify');
    const { id } = await refusalOf(read());
    await tap(answer);
    await eventually(async () => expect((await show(gateway.owner, id)).status).toBe(status));
    await expect(read()).rejects.toThrow(words);
    expect(await record()).toMatchObject({ passwords: 1, pushes: 1, faults: [] });
  });
});
