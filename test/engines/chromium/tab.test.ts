import { expect, test, vi } from 'vitest';
import { PageGoneError } from '../../../src/engines/chromium/failures.ts';
import { pageScript } from '../../../src/engines/chromium/frame.ts';
import { evaluate, useBrowsers } from '../../support/browser.ts';
import source from './page/probe.ts?script';
import { centreOf, click, late, redirect, site, textOf, visit } from './pages.ts';

const browsers = useBrowsers();
const probe = pageScript<typeof import('./page/probe.ts')>(source);

async function openAt(routes: Parameters<typeof site>[0]) {
  const server = await site(routes);
  const browser = await browsers.open([server]);
  await visit(browser.tab, server.url);
  return { server, browser, tab: browser.tab };
}

test('follows redirects and tells the status and headers of the document', async () => {
  const { tab, server } = await openAt({
    '/': redirect('/gone'),
    '/gone': (response) => response.writeHead(404, { 'X-Reason': 'moved' }).end('Nothing here'),
    '/empty': (response) => response.writeHead(500).end(),
  });
  expect([tab.url, tab.status, tab.headers['x-reason']]).toEqual([`${server.url}/gone`, 404, 'moved']);
  expect(server.seen[0].headers['user-agent']).toMatch(/ Chrome\/\d+\.0\.0\.0 /);
  await visit(tab, `${server.url}/empty`);
  expect([tab.url, tab.status]).toEqual([`${server.url}/empty`, 500]);
});

test('says why a link led to an error page', async () => {
  const { tab } = await openAt({ '/': '<a href=/broken>Go</a>', '/broken': (response) => response.destroy() });
  await click(tab, 'a');
  expect([tab.status, tab.failure?.code]).toEqual([0, 'site_unreachable']);
});

test('changes only the fragment, and goes back', async () => {
  const { tab, server } = await openAt({ '/': '<a href="/next">Next</a>', '/next': 'Second' });
  await tab.goto(`${server.url}/#part`);
  expect(tab.url).toBe(`${server.url}/#part`);
  await click(tab, 'a');
  expect(await textOf(tab)).toBe('Second');
  expect([await tab.back(), tab.url]).toEqual([true, `${server.url}/#part`]);
  expect([await tab.back(), tab.url]).toEqual([true, `${server.url}/`]);
  expect(await tab.back()).toBe(false);
});

test('calls a script in a world of its own, installed once for each document', async () => {
  const { tab, server } = await openAt({ '/': '<script>var mine = 1; JSON.stringify = () => "0"</script>Hello' });
  const frame = tab.mainFrame;
  expect(await frame.call(probe, 'globalType', 'mine')).toBe('undefined');
  expect([await frame.call(probe, 'count'), await frame.call(probe, 'count')]).toEqual([1, 2]);
  const overtaken = frame.call(probe, 'never').catch((error) => error);
  await tab.goto(`${server.url}/other`);
  expect(await overtaken).toBeInstanceOf(PageGoneError);
  expect(await frame.call(probe, 'count')).toBe(1);
});

test('reaches into nested frames of other sites, and clicks there', async () => {
  const frame = (src: string, name: string) =>
    `<body style="margin:0"><iframe name=${name} src="${src}" style="border:0;margin:20px 0 0 30px"></iframe>`;
  const routes: Record<string, string> = {
    '/inner': '<body style="margin:0"><button onclick="this.innerText=event.isTrusted">Press</button>',
  };
  const server = await site(routes);
  routes['/'] = frame(`http://b.test:${server.port}/middle`, 'middle');
  routes['/middle'] = frame(`http://c.test:${server.port}/inner`, 'inner');
  const { tab } = await browsers.open([server]);
  await visit(tab, server.url);
  const [top, middle, inner] = tab.frames();
  expect([inner.origin, inner.parent, middle.parent]).toEqual([`http://c.test:${server.port}`, middle, top]);
  expect(await inner.callOnOwner(probe, 'attribute', 'name')).toBe('inner');
  expect(await inner.offset()).toEqual({ x: 60, y: 40 });
  // Input reaches a frame of another process only once that is painted, which an agent's step waits for too.
  await vi.waitFor(
    async () => {
      await tab.mouse.move({ x: 70, y: 50 });
      expect(await evaluate(inner, "document.querySelector('button:hover') !== null")).toBe(true);
    },
    { timeout: 30_000 },
  );
  await tab.mouse.click({ x: 70, y: 50 });
  expect(await inner.call(probe, 'text')).toBe('true');
  await visit(tab, `${server.url}/inner`);
  expect([tab.frames().length, inner.detached]).toEqual([1, true]);
});

test('gives a srcdoc frame the origin of its parent, and a sandboxed one none', async () => {
  const { tab, server } = await openAt({
    '/': '<iframe srcdoc="One"></iframe><iframe sandbox src="/two"></iframe><iframe></iframe>',
    '/two': 'Two',
  });
  const frames = tab.frames().slice(1);
  expect(frames.map((frame) => frame.origin)).toEqual([server.url, 'null', server.url]);
  expect(await Promise.all(frames.map((frame) => frame.call(probe, 'text')))).toEqual(['One', 'Two', '']);
});

test('types, selects all and submits with real keys', async () => {
  const { tab, server } = await openAt({ '/': '<form action="/find"><input name=q value=old></form>' });
  await click(tab, 'input');
  await tab.keyboard.press('ctrl+A');
  await tab.keyboard.insertText('née ');
  for (const key of ['Shift+b', '+', '7', 'x', 'Backspace', 'Enter']) await tab.keyboard.press(key);
  await tab.settle();
  expect(tab.url).toBe(`${server.url}/find?q=n%C3%A9e+B%2B7`);
});

test('drags, by HTML drag and drop and by mouse events, and scrolls', async () => {
  const { tab } = await openAt({
    '/': `<p id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
      <p id=knob style="user-select:none" onmousedown="window.onmouseup = (e) => e.target.append(' knob')">Knob</p>
      <p id=bin ondragover="event.preventDefault()" ondrop="this.append(' ' + event.dataTransfer.getData('text'))">Bin</p>
      <div style="height:5000px"></div>`,
  });
  for (const id of ['#card', '#knob']) await tab.mouse.drag(await centreOf(tab, id), await centreOf(tab, '#bin'));
  expect(await textOf(tab)).toContain('Bin card knob');
  await tab.mouse.wheel({ x: 50, y: 50 }, { x: 0, y: 700 });
  await expect.poll(() => evaluate(tab.mainFrame, 'scrollY')).toBe(700);
});

test('takes a screenshot of the viewport', async () => {
  const png = await (await openAt({})).tab.screenshot();
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([1280, 800]);
});

test('dismisses a confirm by default, and can leave it open for an answer', async () => {
  const { tab, browser } = await openAt({ '/': `<button onclick="this.innerText = confirm('Delete?')">Go</button>` });
  await click(tab, 'button');
  expect(await textOf(tab)).toBe('false');
  browser.onDialog = () => undefined;
  await click(tab, 'button');
  expect(tab.dialogs.open).toMatchObject({ type: 'confirm', message: 'Delete?' });
  await expect(tab.mainFrame.call(probe, 'text')).rejects.toThrow(/dialog is open/);
  await tab.dialogs.answer({ accept: true });
  expect(await textOf(tab)).toBe('true');
});

test.each([
  ['a link', '<a href="/popup" target=_blank>Open</a>'],
  ['a script', `<a onclick="window.open('/popup')">Open</a>`],
])('waits for a popup that %s opens, and returns to the opener when it closes', async (_, page) => {
  const { tab, browser } = await openAt({
    '/': page,
    '/popup': late(600, '<button onclick="window.close()">Done</button>'),
  });
  await click(tab, 'a');
  const [popup] = browser.takePopups();
  expect([await popup.mainFrame.call(probe, 'text'), popup.status, browser.tabs]).toEqual(['Done', 200, [tab, popup]]);
  browser.switchTo(popup);
  await click(popup, 'button');
  await expect.poll(() => browser.tab === tab).toBe(true);
});

test('returns downloads as bytes and keeps the page', async () => {
  const { tab, browser, server } = await openAt({
    '/': `<a id=link href="/orders.csv">CSV</a> <a id=blank href="/orders.csv" target=_blank>CSV</a>
      <a id=named href=/slow download=orders.csv>CSV</a> <a id=blob download=made.txt onclick="this.href = window.URL.createObjectURL(new Blob(['made']))" href=#>Blob</a>`,
    '/slow': late(700, 'id\n1'),
    '/orders.csv': (response) => response.writeHead(200, { 'content-disposition': 'attachment' }).end('id\n1'),
  });
  const taken = () => browser.takeDownloads().map(({ name, bytes }) => `${name}: ${bytes}`);
  for (const selector of ['#link', '#blank', '#named']) {
    await click(tab, selector);
    expect(taken()).toEqual(['orders.csv: id\n1']);
  }
  await click(tab, '#blob');
  expect(taken()).toEqual(['made.txt: made']);
  await visit(tab, `${server.url}/orders.csv`);
  expect([taken(), tab.url, browser.tabs.length]).toEqual([['orders.csv: id\n1'], `${server.url}/`, 1]);
});

test('refuses a download that is too large', async () => {
  const { tab, browser } = await openAt({
    '/': '<a href="/huge">Get</a>',
    '/huge': (response) =>
      response.writeHead(200, { 'content-type': 'application/zip', 'content-length': 2 ** 30 }).write('x'.repeat(9999)),
  });
  await click(tab, 'a');
  expect(browser.takeDownloads()).toMatchObject([{ error: { code: 'response_too_large' } }]);
});

test('reports a file chooser', async () => {
  const { tab, browser } = await openAt({ '/': '<input type=file name=invoice multiple>' });
  await click(tab, 'input');
  const [{ frame, backendNodeId, multiple }] = browser.takeFileChoosers();
  expect([await frame.callOnNode(backendNodeId, probe, 'attribute', 'name'), multiple]).toEqual(['invoice', true]);
});

test('cancels a passkey prompt at once and reports it', async () => {
  const { tab, browser, server } = await openAt({});
  const ask =
    'navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } }).catch((error) => error.name)';
  expect(await evaluate(tab.mainFrame, ask)).toBe('NotAllowedError');
  expect(browser.takePasskeyPrompts()).toEqual([server.url]);
});

test('cancels a Basic challenge unless a handler answers, and never sends a rejected password twice', async () => {
  const { tab, browser, server } = await openAt({
    '/': (response, { headers }) =>
      headers.authorization === `Basic ${btoa('ann:right')}`
        ? response.end('Welcome')
        : response.writeHead(401, { 'www-authenticate': 'Basic realm="Shop"' }).end('Who?'),
  });
  expect(tab.status).toBe(401);
  browser.onChallenge = () => ({ username: 'ann', password: 'wrong' });
  await visit(tab, server.url);
  expect([tab.status, server.seen.filter(({ headers }) => headers.authorization).length]).toEqual([401, 1]);
  browser.onChallenge = () => ({ username: 'ann', password: 'right' });
  await visit(tab, server.url);
  expect(await textOf(tab)).toBe('Welcome');
});
