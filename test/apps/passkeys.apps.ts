import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually } from '../features/live-view/support.ts';
import { evaluate } from '../support/browser.ts';
import { useGateway, using } from '../support/fixtures.ts';
import { bringUp } from './app.ts';

const gateway = useGateway();

/** A Gitea apart, since a key changes how its account signs in, and WebAuthn needs a host name. */
const APART = {
  APPS_HOME: join(process.env.APPS_HOME ?? '/tmp/real-apps', 'passkeys'),
  GITEA_PORT: '18917',
  GITEA_TOTP: '0',
  URL_HOST: 'localhost',
};

test('gitea takes a passkey, which signs in alone and as the second factor, until it is deleted there', async () => {
  const app = await using(bringUp('gitea', APART));
  const { owner } = gateway;
  const { site, read, status } = await gateway.connect({ url: app.protectedUrl, signInUrl: app.loginUrl });
  const { id } = site;
  const { member } = await owner.call('GET /api/v1/me');
  const openView = async () => {
    const view = gateway.parts.live.find(
      member as never,
      (await owner.call('POST /api/v1/sites/{id}/live-view', { id })).id,
    );
    const { tab } = view.page.browser;
    const fill = (selector: string, text: string) =>
      evaluate(tab.mainFrame, `document.querySelector('${selector}').focus()`).then(() =>
        view.input([{ type: 'text', text }]),
      );
    const press = (selector: string) =>
      evaluate(tab.mainFrame, `void document.querySelector('${selector}').click()`).then(() => tab.settle());
    const go = (url: string) => view.input([{ type: 'open', url }]).then(() => tab.settle());
    return { view, fill, press, go };
  };
  const signsInAnew = async () => {
    await owner.call('POST /api/v1/sites/{id}/reset', { id });
    expect(await read(app.protectedUrl)).toContain(app.marker);
  };

  const first = await openView();
  await first.go(app.loginUrl);
  await first.fill('[name=user_name]', app.username);
  await first.fill('[name=password]', app.password);
  await first.press('form .primary.button');
  await first.go(`${app.url}/user/settings/security`);
  await owner.call('POST /api/v1/live-views/{id}/passkey', { id: first.view.id });
  await first.fill('#nickname', 'Keyporter');
  await first.press('#register-webauthn');
  await eventually(() => expect(first.view.state().passkey).toBe('stored'));
  await owner.call('POST /api/v1/live-views/{id}/save', { id: first.view.id });
  await signsInAnew();
  await signsInAnew();
  expect(await status()).toMatchObject({ username: app.username, passkey: { workedAt: expect.any(String) } });

  const body = { password: app.password };
  expect(await owner.call('PUT /api/v1/sites/{id}/login', { id, body })).toMatchObject({ signedIn: true });

  const second = await openView();
  await owner.call('POST /api/v1/live-views/{id}/stored-login', { id: second.view.id });
  await second.go(`${app.url}/user/settings/security`);
  await second.press('[data-modal-id=delete-registration]');
  await second.press('#delete-registration .ok.button');
  await gateway.parts.live.end(second.view);
  await signsInAnew();
  expect((await status()).passkey).toMatchObject({ refused: true });
});
