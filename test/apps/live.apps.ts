import { TOTP } from 'otpauth';
import { beforeEach, expect, test } from 'vitest';
import { closeViewsAfter, connectByHand, eventually, refusalOf } from '../features/live-view/support.ts';
import { useConsole } from '../support/console.ts';
import { useGateway } from '../support/fixtures.ts';
import { startApp } from './app.ts';

const gateway = useGateway();
const open = useConsole(gateway);
beforeEach(() => closeViewsAfter(gateway));

/** Gitea refuses a code that it has seen, so this waits for one that no earlier test can have used. */
async function nextCode(secret: string | undefined) {
  const totp = new TOTP({ secret });
  await new Promise((resolve) => setTimeout(resolve, totp.remaining()));
  return totp.generate();
}

test.each([
  ['django-admin', 'username'],
  ['gitea', 'user_name'],
] as const)('a person signs in to %s in the live view', async (name, userField) => {
  const app = await startApp(name);
  const { site, read } = await gateway.connect({ url: app.protectedUrl, signInUrl: app.loginUrl });
  const page = await open(`/sites/${site.id}`);
  const person = await connectByHand(page, gateway, site.id);
  await person.type(`[name=${userField}]`, app.username);
  await person.type('[name=password]', `${app.password}\n`);
  if (app.totpSecret) await person.type('[name=passcode]', `${await nextCode(app.totpSecret)}\n`);
  await eventually(async () => expect(await person.see('location.pathname')).not.toMatch(/login|two_factor/));
  await person.save();
  await page.getByText('the site accepted it').waitFor();
  expect(await read(app.protectedUrl)).toContain(app.marker);
  expect(gateway.storedText()).not.toContain(app.password);
});

test('gitea without a stored seed asks its owner for the code, and goes on', async () => {
  const { protectedUrl: url, username, password, totpSecret, marker } = await startApp('gitea');
  const { read } = await gateway.connect({ url, login: { username, password } });
  const page = await open(`/requests/${(await refusalOf(read(url))).id}`);
  await page.getByRole('textbox', { name: 'One-time code' }).fill(await nextCode(totpSecret));
  await page.getByRole('button', { name: 'Send the code' }).click();
  await page.getByText('The agent can go on').waitFor({ timeout: 90_000 });
  expect(await read(url)).toContain(marker);
});
