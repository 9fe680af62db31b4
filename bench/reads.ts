import { encode } from 'gpt-tokenizer';
import { startAgentBrowser } from './contenders/agent-browser.ts';
import type { Contender } from './contenders/contender.ts';
import { startKeyporter } from './contenders/keyporter.ts';
import {
  type Entrant,
  type Lap,
  medianMs,
  onEachLine,
  runLap,
  startShopAccount,
  TRAFFIC_COLUMNS,
  trafficCells,
} from './contenders/race.ts';
import { type Way as Interface, withWays } from './contenders/ways.ts';
import { printTable, type Row, ratio, takeTurns } from './measure.ts';
import type { Options } from './options.ts';

interface Way {
  name: string;
  contender: Contender;
  /** Reads in each turn. */
  repeats: number;
  read(url: string): Promise<string>;
}

const MAX_TOKENS = 50_000;

/** A signed-in read of a whole table through each interface, beside agent-browser's open and read. */
export async function run({ lines, rounds = 9 }: Options): Promise<void> {
  const [ours, peer] = [await startKeyporter(), await startAgentBrowser()];
  try {
    await withWays(ours, async (interfaces) => {
      const ways = [peersWay(peer), ...interfaces.map((each) => ourWay(ours, each))];
      for (const rows of [200, 1000]) {
        const shop = await startShopAccount(rows);
        printTable(
          [`${rows} rows`, 'Line', 'ms', 'Our lead', 'Tokens', ...TRAFFIC_COLUMNS],
          await onEachLine([ours, peer], shop.account, lines, (entrants) => compare(ways, entrants, rows, rounds)),
        );
        await shop.close();
      }
    });
  } finally {
    await peer.close();
    await ours.close();
  }
}

function peersWay(contender: Contender): Way {
  const { mcp } = contender;
  const read = (url: string): Promise<string> =>
    mcp.call('agent_browser_open', { url }).then(() => mcp.call('agent_browser_read'));
  return { name: 'agent-browser, open and read', contender, repeats: 1, read };
}

function ourWay(contender: Contender, { name, repeats, send }: Interface): Way {
  const read = (url: string): Promise<string> =>
    send({
      tool: 'authenticated_fetch',
      input: { url, max_tokens: MAX_TOKENS },
      command: ['read', url, '--max-tokens', `${MAX_TOKENS}`],
    });
  return { name, contender, repeats, read };
}

async function compare(ways: Way[], entrants: Entrant[], rows: number, rounds: number): Promise<Row[]> {
  const pairs = ways.flatMap((way) =>
    entrants
      .filter(({ contender }) => contender === way.contender)
      .map((entrant) => ({ ...way, ...entrant, text: '' })),
  );
  const turns = pairs.map((pair) => async (): Promise<Lap[]> => {
    const read = async (): Promise<string> => {
      pair.text = await pair.read(pair.account.url);
      return pair.text;
    };
    const laps: Lap[] = [];
    while (laps.length < pair.repeats) laps.push(await runLap(pair.line, read, () => ['1001', `${1000 + rows}`]));
    return laps;
  });
  const lapsOf = (await takeTurns(turns, rounds)).map((laps) => laps.flat());
  return pairs.map(({ name, line, text }, index) => {
    const laps = lapsOf[index] ?? [];
    const lead = index === 0 ? '' : ratio(medianMs(laps), medianMs(lapsOf[0]));
    return [name, line.label, medianMs(laps), lead, encode(text).length, ...trafficCells(laps)];
  });
}
