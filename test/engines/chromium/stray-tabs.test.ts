import { expect, test } from 'vitest';
import { KeyporterError } from '../../../src/contract/errors.ts';
import { findChromiums } from '../../../src/engines/chromium/find-chromium.ts';
import { useBrowsers } from '../../support/browser.ts';
import { centreOf, site, visit } from './pages.ts';

const browsers = useBrowsers({ executablePath: findChromiums({ visible: true })[0] });

test('in the full browser, Control and a click on a link get no request past the guard', async () => {
  const server = await site({
    '/': '<a id="no" href="/refused">No</a> <a id="yes" href="/allowed">Yes</a>',
    '/allowed': 'Yes',
  });
  const browser = await browsers.open([server], {
    judge: ({ url }) => (url.pathname === '/refused' ? new KeyporterError('path_not_granted', 'No.') : undefined),
  });
  const { tab } = browser;
  await visit(tab, server.url);
  for (const link of ['#no', '#yes']) {
    await tab.mouse.click(await centreOf(tab, link), { modifiers: ['Control'] });
    await tab.settle();
  }
  expect(server.seen.map(({ url }) => url).filter((url) => url !== '/favicon.ico')).toEqual(['/', '/allowed']);
});
