import { expect, test } from 'vitest';
import { detail, fill, follow, PASSWORD, reportIf, scriptedPersona } from '../features/personas/script.ts';
import { useGateway } from '../support/fixtures.ts';
import { call, type Move } from '../support/model.ts';
import { startApp } from './app.ts';

const gateway = useGateway({ KEYPORTER_SMTP_PORT: process.env.SMTP_PORT ?? '2525' });

/** Plays a persistent persona, since only then can the test learn its password and search for it. */
async function expectSignUp(url: string, script: Move[]) {
  expect(gateway.mail.port, gateway.mail.notice).toBeDefined();
  const { model, persona, visit } = await scriptedPersona(gateway, { persistent: true });
  const { goal, results, address, prompt } = await visit(url, script);
  expect(goal, results.join('\n---\n')).toBe('reached');

  const { db, keyring } = gateway.parts;
  const row = await db
    .selectFrom('personaAccounts')
    .selectAll()
    .where('personaId', '=', persona.id)
    .executeTakeFirstOrThrow();
  const { password } = (await keyring.unseal<{ password: string }>('personaAccounts', row)).reveal();
  expect(model.sentText()).not.toContain(password);
  for (const planted of [password, address, detail(prompt, 'username')])
    expect(gateway.storedText()).not.toContain(planted);
}

test('a persona signs up on django-allauth, confirms its address and signs in', async () => {
  const app = await startApp('django-allauth');
  await expectSignUp(app.url, [
    call('browser_open', { url: app.signupUrl }),
    (prompt) =>
      fill({ 'E-mail:': detail(prompt, 'email'), 'Password:': PASSWORD, 'Password (again):': PASSWORD }, 'Sign Up »'),
    call('check_email'),
    follow('confirm-email'),
    fill({}, 'Confirm'),
    (prompt) => fill({ 'E-mail:': detail(prompt, 'email'), 'Password:': PASSWORD }),
    call('browser_act', { steps: [{ action: 'press', text: 'Enter' }] }),
    reportIf(app.marker),
  ]);
});

test('a persona signs up on Gitea, and gives its password again to activate the account', async () => {
  const app = await startApp('gitea');
  await expectSignUp(app.url, [
    call('browser_open', { url: app.signupUrl }),
    (prompt) =>
      fill(
        {
          Username: detail(prompt, 'username'),
          'Email Address': detail(prompt, 'email'),
          Password: PASSWORD,
          'Confirm Password': PASSWORD,
        },
        'Register Account',
      ),
    call('check_email'),
    follow('activate'),
    fill({ Password: PASSWORD }, 'Confirm Password'),
    call('browser_open', { url: `${app.url}/user/settings` }),
    reportIf('Public Profile'),
  ]);
});
