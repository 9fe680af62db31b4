import { encode } from 'gpt-tokenizer';
import type { Contender, Move } from './contenders/contender.ts';
import { printRaces, race, startShopAccount, withContenders } from './contenders/race.ts';
import { printTable } from './measure.ts';

const OPEN_ORDER: Move[] = [{ action: 'click', role: 'link', name: '#1100' }];

/** Browser work in the bundled shop, beside both peers. */
export async function run(): Promise<void> {
  const [shop, largeShop] = [await startShopAccount(200), await startShopAccount(2000)];
  await withContenders(async (contenders) => {
    for (const contender of contenders) await contender.use(shop.account);
    const task = await race(contenders, {
      name: 'Sign in, open an order from 200 rows, read it',
      rounds: 15,
      prepare: (contender) => contender.signOut(),
      perform: (contender) => contender.signInAndOpen(shop.account.url).then(() => contender.act(OPEN_ORDER)),
      proof: 'Order #1100',
    });
    const click = await race(contenders, {
      name: 'A click with its result',
      rounds: 15,
      prepare: (contender) => contender.open(shop.account.url),
      perform: (contender) => contender.act(OPEN_ORDER),
      proof: 'Order #1100',
    });
    for (const contender of contenders) {
      await contender.use(largeShop.account);
      await contender.signOut();
      await contender.signInAndOpen(largeShop.account.url);
    }
    const snapshot = await race(contenders, {
      name: 'A snapshot of 2,000 rows',
      rounds: 5,
      perform: (contender) => contender.snapshot(),
      proof: '#2000',
    });
    printRaces([...task, ...click, ...snapshot]);
    printTable(['Tool', 'Tools listed', 'Tokens of the list'], await Promise.all(contenders.slice(0, 1).map(toolList)));
  });
  await Promise.all([shop.close(), largeShop.close()]);
}

async function toolList({ name, mcp }: Contender): Promise<(string | number)[]> {
  const { tools } = await mcp.client.listTools();
  return [name, tools.length, encode(JSON.stringify(tools)).length];
}
