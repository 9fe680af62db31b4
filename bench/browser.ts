import { encode } from 'gpt-tokenizer';
import type { Contender, Move } from './contenders/contender.ts';
import {
  browserTools,
  type Entrant,
  onEachLine,
  printRaces,
  race,
  startShopAccount,
  withContenders,
} from './contenders/race.ts';
import { printTable, type Row } from './measure.ts';
import type { Options } from './options.ts';

const OPEN_ORDER: Move[] = [{ action: 'click', role: 'link', name: '#1100' }];

/** Browser work in the bundled shop, beside the peers. */
export async function run(options: Options): Promise<void> {
  const { lines, rounds } = options;
  const [shop, largeShop] = [await startShopAccount(200), await startShopAccount(2000)];
  await withContenders(browserTools(options), async (contenders) => {
    printRaces([
      ...(await onEachLine(contenders, shop.account, lines, (entrants) => openOrder(entrants, rounds))),
      // A snapshot sends nothing, so one line is enough.
      ...(await onEachLine(contenders, largeShop.account, lines.slice(0, 1), (entrants) => snapshot(entrants, rounds))),
    ]);
    printTable(['Tool', 'Tools listed', 'Tokens of the list'], await Promise.all(contenders.slice(0, 1).map(toolList)));
  });
  await Promise.all([shop.close(), largeShop.close()]);
}

async function openOrder(entrants: Entrant[], rounds = 9): Promise<Row[]> {
  const proof = (): string => 'Order #1100';
  const task = await race(entrants, {
    name: 'Sign in, open an order from 200 rows, read it',
    rounds,
    prepare: (contender) => contender.signOut(),
    perform: (contender, { url }) => contender.signInAndOpen(url).then(() => contender.act(OPEN_ORDER)),
    proof,
  });
  const click = await race(entrants, {
    name: 'A click with its result',
    rounds,
    prepare: (contender, { url }) => contender.open(url),
    perform: (contender) => contender.act(OPEN_ORDER),
    proof,
  });
  return [...task, ...click];
}

async function snapshot(entrants: Entrant[], rounds = 3): Promise<Row[]> {
  for (const { contender, account } of entrants) {
    await contender.signOut();
    await contender.signInAndOpen(account.url);
  }
  return race(entrants, {
    name: 'A snapshot of 2,000 rows',
    rounds,
    perform: (contender) => contender.snapshot(),
    proof: () => '#2000',
  });
}

async function toolList({ name, mcp }: Contender): Promise<Row> {
  const { tools } = await mcp.client.listTools();
  return [name, tools.length, encode(JSON.stringify(tools)).length];
}
