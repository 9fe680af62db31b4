import type { Shop } from '../src/main/demo/shop.ts';
import { type Keyporter, startKeyporter } from './contenders/keyporter.ts';
import { startShopAccount, withContenders } from './contenders/race.ts';
import { type Call, type Way, withWays } from './contenders/ways.ts';
import { inTurns, printTable, type Row, timed } from './measure.ts';
import type { Options } from './options.ts';

interface Job {
  name: string;
  /** Not timed. Gives the next call, with what its result must hold. */
  next(): Call & { proof: string };
}

const SIZES = [
  { rows: 200, pages: 5 },
  { rows: 20_000, pages: 50 },
];

/** Bulk reads and procedures through each interface, on a small and a large shop on loopback. */
export async function run({ rounds = 7 }: Options): Promise<void> {
  await withContenders([startKeyporter], ([ours]) =>
    withWays(ours as Keyporter, async (ways) => {
      const table: Row[] = [];
      for (const { rows, pages } of SIZES) {
        const shop = await startShopAccount(rows);
        await ours?.use(shop.account);
        await teach(ours as Keyporter, shop);
        for (const job of jobsOn(shop, pages)) table.push([job.name, ...(await time(job, ways, rounds))]);
        await shop.close();
      }
      printTable(['ms', ...ways.map(({ name }) => name)], table);
    }),
  );
}

async function teach(ours: Keyporter, { url }: Shop): Promise<void> {
  await ours.open(`${url}/orders/1002`);
  await ours.act([
    { action: 'select', role: 'combobox', name: 'Status', text: 'shipped' },
    { action: 'click', role: 'button', name: 'Save' },
  ]);
  await ours.mcp.call('save_procedure', { name: 'ship', parameters: { order: 1002 } });
}

function jobsOn({ url: origin, orders }: Shop, pages: number): Job[] {
  const url = `${origin}/orders`;
  const urls = orders.slice(0, pages).map(({ id }) => `${url}/${id}`);
  const sql = 'select count(*), sum(Total) from t1';
  const rows = `${orders.length.toLocaleString('en')} rows`;
  const read = (input: Call['input'], flags: string[], proof: string): ReturnType<Job['next']> => ({
    tool: 'authenticated_fetch',
    input,
    command: ['read', ...flags],
    proof,
  });
  let turn = 0;
  return [
    { name: `\`urls\`, ${pages} pages`, next: () => read({ urls }, urls, `# ${pages}. `) },
    { name: `\`sql\`, ${rows}`, next: () => read({ url, sql }, [url, '--sql', sql], `| ${orders.length} |`) },
    {
      name: `\`changes\`, ${rows}`,
      next() {
        const customer = `Renamed ${++turn}`;
        Object.assign(orders[7] ?? {}, { customer });
        return read({ url, changes: true }, [url, '--changes'], customer);
      },
    },
    {
      name: `A procedure of 3 steps, ${rows}`,
      next() {
        const order = 1010 + (++turn % 150);
        const input = { name: 'ship', arguments: { order } };
        const command = ['procedure', 'run', 'ship', `order=${order}`];
        return { tool: 'run_procedure', input, command, proof: `POST /orders/${order} → 303` };
      },
    },
  ];
}

function time({ name, next }: Job, ways: Way[], rounds: number): Promise<number[]> {
  const turns = ways.map(({ send }) => async (): Promise<number> => {
    const { proof, ...call } = next();
    let text = '';
    const ms = await timed(async () => {
      text = await send(call);
    });
    if (!text.includes(proof)) throw new Error(`${name}: "${proof}" is not in:\n${text.slice(0, 2000)}`);
    return ms;
  });
  return inTurns(turns, rounds);
}
