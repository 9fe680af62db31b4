import { expect, test } from 'vitest';
import { useGateway } from '../support/fixtures.ts';
import { APP_NAMES, startApp } from './app.ts';

const gateway = useGateway();

test.each(APP_NAMES)('%s gives its marker from a URL and a login, and again after its session ends', async (name) => {
  const app = await startApp(name);
  const { site, agent } = await gateway.connect({
    url: app.protectedUrl,
    login: app.login,
    signInOrigins: app.signInOrigins,
  });
  const mcp = await gateway.mcp(agent.token);
  const read = async () =>
    JSON.stringify(await mcp.callTool({ name: 'authenticated_fetch', arguments: { url: app.protectedUrl } }));
  const signIns = async () =>
    (await gateway.owner.call('GET /api/v1/audit', { query: { site: site.id, action: 'site.sign-in' } })).length;

  expect(await read()).toContain(app.marker);
  expect(await read()).toContain(app.marker);
  expect(await signIns()).toBe(1);

  await app.endSessions();
  expect(await read()).toContain(app.marker);
  // Syncthing takes the login by HTTP Basic with every request, so it needs no second sign-in.
  expect(await signIns()).toBe(name === 'syncthing' ? 1 : 2);
  expect(gateway.storedText()).not.toContain(app.password);
});
