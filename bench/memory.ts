import { setTimeout as sleep } from 'node:timers/promises';
import { startAgentBrowser } from './contenders/agent-browser.ts';
import { startKeyporter } from './contenders/keyporter.ts';
import { startShopAccount } from './contenders/race.ts';
import { markedMemory, printTable } from './measure.ts';

const FURTHER = 4;

/** What each further isolated browser costs. agent-browser's show the sign-in page, and ours the 200-row table. */
export async function run(): Promise<void> {
  const shop = await startShopAccount(200);
  const rows = [];
  for (const start of [startKeyporter, startAgentBrowser]) {
    const contender = await start();
    const atRest = (): Promise<number> => sleep(3000).then(() => markedMemory(contender.mark));
    await contender.use(shop.account);
    await contender.open(shop.account.url);
    const one = await atRest();
    for (let count = 0; count < FURTHER; count++) await contender.open(shop.account.url, `further${count}`);
    const all = await atRest();
    rows.push([contender.name, one, all, (all - one) / FURTHER]);
    await contender.close();
  }
  printTable(['Tool', '1 browser, MB (PSS)', `${FURTHER + 1} browsers`, 'Each further one'], rows);
  await shop.close();
}
