import { expect, test } from 'vitest';
import type { Step } from '../../../src/contract/steps.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';

const gateway = useGateway();

const openTab = (text: string): Step => ({ action: 'open_tab', text });

/** An agent that may act on the first portal and read the second. The third is not granted. */
async function threePortals() {
  const [other, foreign] = [await using(startPortal()), await using(startPortal())];
  const own = await using(
    startPortal({
      pages: {
        '/form': ({ headers }, response) =>
          response.end(
            signedInPage(`<input aria-label="Note"><a href="/state?sid=${headers.cookie?.slice(4)}">State</a>
              <a href="${other.url}/news">News</a><script>sessionStorage.desk = 'seven'</script>`),
          ),
        '/state': (_, response) => response.end(signedInPage('<script>document.write(sessionStorage.desk)</script>')),
      },
    }),
  );
  const { tool, agent } = await gateway.connect({ url: own.url, login: LOGIN }, { access: 'act' });
  const site = await gateway.owner.call('POST /api/v1/sites', { body: { url: other.url, login: LOGIN } });
  await gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id, body: {} });
  const act = async (...steps: Step[]) => (await tool('browser_act', { steps })).text;
  return { own, other, foreign, act };
}

test('open_tab takes a URL, a path or a link, each under the grant of its site, and leaves other tabs alone', async () => {
  const { own, other, foreign, act } = await threePortals();
  await act(openTab(`${own.url}/form`), { action: 'type', ref: 'Note', text: 'draft' });
  const state = await act({ action: 'open_tab', ref: 'State' });
  expect(state).toMatch(/2 \(this one\).*seven/s);
  expect(state).not.toContain([...own.sessions][0]);
  expect(await act({ action: 'tab', text: '1' }, { action: 'open_tab', ref: 'News' })).toContain('text of /news');
  expect(await act(openTab('/more'))).toContain(`from ${other.url}/more`);
  expect(await codeOf(act({ action: 'click', ref: 'Sign out' }))).toMatch(/read_only_grant|action_link/);

  for (const url of [foreign.url, `${other.url}/logout`, 'javascript:alert(1)', ''])
    await expect(act(openTab(url))).rejects.toThrow();
  expect([foreign.seen, other.seen.filter(({ url }) => url === '/logout')]).toEqual([[], []]);
  expect(await act({ action: 'wait' })).toContain('4 (this one).');
  expect(await act({ action: 'tab', text: '1' })).toContain('"draft"');
});
