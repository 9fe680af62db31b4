import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { audit } from '../src/core/audit/audit.ts';
import { openSqlite } from '../src/core/store/sqlite.ts';
import { type Shop, startShop } from '../src/main/demo/shop.ts';
import { type BuiltGateway, startBuiltGateway } from './gateway.ts';
import { inTurns, markedMemory, memoryOf, printTable, ratio, timed } from './measure.ts';

const CALLERS = 100;
const READS = 100_000;
const BROWSER_RUNS = 1500;
const BROWSERS_AT_ONCE = 25;
const SITES = 10_000;
const AUDIT_ROWS = 1_000_000;

export interface Subject {
  gateway: BuiltGateway;
  agentId: string;
  /** Calls a tool over REST, and throws unless the result has the signed-in page. */
  call(tool: string, input?: object): Promise<void>;
  close(): Promise<void>;
}

/** One node under load, with audit and transcripts on. The callers and the site share the machine with it. */
export async function run(): Promise<void> {
  const shop = await startShop();
  await manyReads(shop);
  await manyBrowsers(shop);
  await largeInstallation(shop);
  await shop.close();
}

export async function startSubject(shop: Shop, settings: Record<string, string> = {}): Promise<Subject> {
  const gateway = await startBuiltGateway(settings);
  const url = `${shop.url}/orders`;
  const { id: agentId, token } = await gateway.owner.call('POST /api/v1/agents', { body: { name: `a${Date.now()}` } });
  await gateway.owner.call('POST /api/v1/sites', {
    body: { url, login: shop.login, agents: [agentId], requestsPerMinute: 1e7 },
  });
  const pool = new Pool(gateway.url, { connections: CALLERS });
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  async function call(tool: string, input = {}): Promise<void> {
    const body = JSON.stringify({ url, ...input });
    const text = await (
      await pool.request({ path: `/api/v1/tools/${tool}`, method: 'POST', headers, body })
    ).body.text();
    if (!text.includes(tool === 'browser_close' ? 'Closed' : '#1001')) throw new Error(text);
  }
  await call('authenticated_fetch');
  return { gateway, agentId, call, close: () => pool.close().then(() => gateway.close()) };
}

/** Does the work `count` times, from this many callers at once. */
export async function repeat(count: number, callers: number, work: (index: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const caller = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: callers }, caller));
}

async function manyReads(shop: Shop): Promise<void> {
  const { gateway, call, close } = await startSubject(shop);
  const batch = READS / 5;
  const rows = [];
  for (let done = batch; done <= READS; done += batch) {
    const ms = await timed(() => repeat(batch, CALLERS, () => call('authenticated_fetch')));
    rows.push([done, (batch / ms) * 1000, memoryOf(gateway.pid, 'Rss')]);
  }
  printTable([`Reads by ${CALLERS} callers, none failing`, 'A second', 'Gateway RSS, MB'], rows);
  await close();
}

async function manyBrowsers(shop: Shop): Promise<void> {
  const mark = crypto.randomUUID();
  const { call, close } = await startSubject(shop, { BENCH_MARK: mark });
  const atRest = (): Promise<number> => sleep(2000).then(() => markedMemory(mark));
  const batch = BROWSER_RUNS / 6;
  const rows = [];
  for (let done = batch; done <= BROWSER_RUNS; done += batch) {
    await repeat(batch, 2, async (index) => {
      const label = { run: `${done}-${index}` };
      await call('browser_open', label);
      await call('browser_close', label);
    });
    rows.push([`After ${done} browser runs`, await atRest()]);
  }
  await repeat(BROWSERS_AT_ONCE, BROWSERS_AT_ONCE, (index) => call('browser_open', { run: `open-${index}` }));
  await repeat(BROWSERS_AT_ONCE, BROWSERS_AT_ONCE, (index) => call('browser_read', { run: `open-${index}` }));
  rows.push([`With ${BROWSERS_AT_ONCE} open at once`, await atRest()]);
  printTable(['Browsers', 'Gateway and Chromium, MB (PSS)'], rows);
  await close();
}

async function largeInstallation(shop: Shop): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'keyporter-bench-'));
  const [empty, large] = [await startSubject(shop), await startSubject(shop, { KEYPORTER_HOME: home })];
  await fill(large, home);
  const read =
    ({ call }: Subject) =>
    async (): Promise<number> =>
      (await timed(() => repeat(200, 1, () => call('authenticated_fetch')))) / 200;
  const [emptyMs = 0, largeMs = 0] = await inTurns([read(empty), read(large)], 15, 10);
  printTable(
    ['Installation', 'One read, µs', 'Against the empty one'],
    [
      ['Empty', emptyMs * 1000, ''],
      [`${SITES} granted sites, ${AUDIT_ROWS} audit rows`, largeMs * 1000, ratio(emptyMs, largeMs)],
    ],
  );
  await Promise.all([empty.close(), large.close()]);
  rmSync(home, { recursive: true });
}

async function fill({ gateway: { owner }, agentId }: Subject, home: string): Promise<void> {
  await repeat(SITES, 8, (index) =>
    owner.call('POST /api/v1/sites', { body: { url: `https://shop${index}.example.com`, agents: [agentId] } }),
  );
  const { member, workspace } = await owner.call('GET /api/v1/me');
  const caller = { workspaceId: workspace.id, memberId: member.id, agent: { id: agentId, name: 'bench' }, runId: null };
  const db = openSqlite(join(home, 'keyporter.db'));
  const event = { action: 'authenticated_fetch', detail: 'https://shop1.example.com/orders' };
  await repeat(AUDIT_ROWS / 1000, 1, async () => {
    await db.transaction().execute((tx) => repeat(1000, 1, () => audit(tx, caller, event)));
    // SQLite never yields, and the callers' idle connections must be able to close meanwhile.
    await sleep(0);
  });
  await db.destroy();
}
