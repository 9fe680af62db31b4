import { setTimeout as sleep } from 'node:timers/promises';
import { startAgentBrowser } from './contenders/agent-browser.ts';
import type { Account, Contender } from './contenders/contender.ts';
import { startKeyporter } from './contenders/keyporter.ts';
import { startShopAccount, withContenders } from './contenders/race.ts';
import { markedMemory, printTable, type Row } from './measure.ts';

const MOST = 25;
const COUNTS = [1, 5, MOST];

/** What isolated browsers on one site cost. agent-browser's further ones show the sign-in page, and ours the table. */
export async function run(): Promise<void> {
  const shop = await startShopAccount(200);
  const rows: Row[] = [];
  for (const start of [startKeyporter, startAgentBrowser]) {
    await withContenders([start], async (contenders) => {
      for (const contender of contenders) rows.push(await measure(contender, shop.account));
    });
  }
  printTable(['Tool', ...COUNTS.map((count) => `${count} open, MB (PSS)`), 'Each further one'], rows);
  await shop.close();
}

async function measure(contender: Contender, account: Account): Promise<Row> {
  await contender.use(account);
  const sizes: number[] = [];
  for (let count = 1; count <= MOST; count++) {
    await contender.open(account.url, count === 1 ? undefined : `further${count}`);
    if (COUNTS.includes(count)) sizes.push(await sleep(3000).then(() => markedMemory(contender.mark)));
  }
  return [contender.name, ...sizes, ((sizes.at(-1) ?? 0) - (sizes[0] ?? 0)) / (MOST - 1)];
}
