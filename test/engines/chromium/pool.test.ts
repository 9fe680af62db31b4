import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'rolldown';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scriptImport } from '../../../build/script-import.ts';
import { EMPTY_SESSION } from '../../../src/contract/session.ts';
import { BrowserPool, type PoolOptions } from '../../../src/engines/chromium/pool.ts';
import { dialOnly, evaluate, judgeOnly } from '../../support/browser.ts';
import { codeOf } from '../../support/fixtures.ts';
import { click, site, textOf, visit } from './pages.ts';

async function start(options: PoolOptions = {}) {
  const server = await site({ '/never': () => undefined, '/hang': '<button onclick="for (;;);">Hang</button>' });
  const pool = new BrowserPool(options);
  onTestFinished(() => pool.close());
  const rules = { state: EMPTY_SESSION, judge: judgeOnly([server]), dial: dialOnly([server]) };
  return { server, pool, open: (signal?: AbortSignal) => pool.open({ ...rules, signal }) };
}

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'pool-'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  return folder;
}

const livingIn = (group: unknown) =>
  execFileSync('ps', ['-A', '-o', 'pgid=,stat='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => new RegExp(`^ *${group} +[^Z ]`).test(line)).length;

test('serves those who wait in order, and lets them give up', async () => {
  const { pool, open } = await start({ maxBrowsers: 1 });
  const first = await open();
  const impatient = new AbortController();
  const [gaveUp, second, third] = [open(impatient.signal), open(), open()];
  impatient.abort(new Error('Gave up'));
  await expect(gaveUp).rejects.toThrow('Gave up');
  await first.close();
  const next = await second;
  expect(pool.counts).toMatchObject({ open: 1, waiting: 1, launches: 1 });
  await next.close();
  await (await third).close();
  expect(pool.counts).toMatchObject({ open: 0, waiting: 0 });
});

test('says that it is busy when no place comes free', async () => {
  const { open } = await start({ maxBrowsers: 1, queueMs: 10 });
  await open();
  await expect(open()).rejects.toMatchObject({ code: 'browser_busy' });
});

test('a silent server or a hung page costs one call, and the tab works again', async () => {
  const { server, open } = await start({ timeoutMs: 3000 });
  const [{ tab: waiting }, { tab: hung }] = [await open(), await open()];
  await visit(hung, `${server.url}/hang`);
  const calls = await Promise.allSettled([waiting.goto(`${server.url}/never`), click(hung, 'button')]);
  expect(calls).toMatchObject([{ reason: { code: 'browser_timeout' } }, { reason: { code: 'browser_timeout' } }]);
  for (const tab of [waiting, hung]) {
    await visit(tab, server.url);
    expect(await textOf(tab)).toBe('Some page');
  }
});

test('a crashed page fails its call at once, and can be opened again', async () => {
  const { server, open } = await start();
  const { tab } = await open();
  await visit(tab, server.url);
  const call = evaluate(tab.mainFrame, 'new Promise(() => {})');
  tab.session.post('Page.crash');
  await expect(call).rejects.toMatchObject({ code: 'browser_crashed' });
  await expect(tab.screenshot()).rejects.toMatchObject({ code: 'browser_crashed' });
  await visit(tab, server.url);
  expect(await textOf(tab)).toBe('Some page');
});

test('a command that a closing context leaves unanswered fails at once, and only a stuck Chromium is killed', async () => {
  const { pool } = await start({ timeoutMs: 2000 });
  const other = await pool.context();
  const { root } = other.chromium;
  const [raw, reads]: Promise<string>[][] = [[], []];
  for (let round = 0; round < 10; round++) {
    const context = await pool.context();
    raw.push(codeOf(root.send('Storage.getCookies', { browserContextId: context.id })));
    reads.push(codeOf(context.cookies.all()));
    void context.close();
  }
  expect(new Set(await Promise.all(reads))).toEqual(new Set(['browser_not_open']));
  await Promise.all(raw);
  expect([await other.cookies.all(), pool.counts.launches]).toEqual([[], 1]);

  process.kill(-Number(pool.counts.pid), 'SIGSTOP');
  expect(await codeOf(other.cookies.all())).toBe('browser_timeout');
  await other.whenClosed;
});

test('a killed Chromium fails the calls under way, and the next open launches another', async () => {
  const { server, pool, open } = await start({ maxBrowsers: 1 });
  const browser = await open();
  const call = browser.tab.goto(`${server.url}/never`);
  process.kill(-Number(pool.counts.pid), 'SIGKILL');
  await expect(call).rejects.toMatchObject({ code: 'browser_crashed' });
  await expect(browser.state()).rejects.toMatchObject({ code: 'browser_crashed' });
  await expect(browser.tab.settle()).rejects.toMatchObject({ code: 'browser_crashed' });
  await (await open()).tab.goto(server.url);
  expect([browser.closed, pool.counts.launches]).toEqual([true, 2]);
});

test('closing a browser fails its call under way', async () => {
  const { server, open } = await start();
  const browser = await open();
  const call = browser.tab.goto(`${server.url}/never`).catch((error) => error.code);
  await browser.close();
  expect(await call).toBe('browser_not_open');
});

test('closes an idle Chromium, which leaves no file', async () => {
  const folder = temporaryFolder();
  vi.stubEnv('TMPDIR', folder);
  const { pool, open } = await start({ idleMs: 50 });
  const browser = await open();
  const { pid } = pool.counts;
  await browser.close();
  await expect.poll(() => [livingIn(pid), readdirSync(folder)], { timeout: 20_000 }).toEqual([0, []]);
});

test('no Chromium and no file outlives a gateway that is killed', async () => {
  const [folder, temporary] = [temporaryFolder(), temporaryFolder()];
  const file = join(folder, 'gateway.mjs');
  const input = join(import.meta.dirname, 'gateway.ts');
  await build({ input, platform: 'node', external: 'selfsigned', plugins: [scriptImport()], output: { file } });
  const gateway = fork(file, { env: { ...process.env, TMPDIR: temporary } });
  const [group] = await once(gateway, 'message');
  expect(livingIn(group)).toBeGreaterThan(2);
  gateway.kill('SIGKILL');
  await expect.poll(() => [livingIn(group), readdirSync(temporary)], { timeout: 20_000 }).toEqual([0, []]);
});
