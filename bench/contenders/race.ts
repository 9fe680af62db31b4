import { setTimeout as sleep } from 'node:timers/promises';
import { encode } from 'gpt-tokenizer';
import { type Shop, startShop } from '../../src/main/demo/shop.ts';
import { LINES, type Line, type LineName, type Traffic } from '../line.ts';
import { median, printTable, type Row, ratio, takeTurns, timed } from '../measure.ts';
import type { Options } from '../options.ts';
import { startAgentBrowser } from './agent-browser.ts';
import type { Account, Contender } from './contender.ts';
import { startKeyporter } from './keyporter.ts';
import { startPlaywright } from './playwright.ts';

/** A contender with a line of its own, so that no other's traffic is counted, and the account at its end. */
export interface Entrant<Tool extends Contender = Contender> {
  contender: Tool;
  line: Line;
  account: Account;
}

export interface Task<Tool extends Contender> {
  name: string;
  rounds: number;
  /** Not timed. */
  prepare?(contender: Tool, account: Account): Promise<unknown>;
  /** Returns the last thing that the agent saw. */
  perform(contender: Tool, account: Account): Promise<string>;
  /** What that must contain, or the contender's row is void. */
  proof(): string;
  /** Not timed. */
  finish?(contender: Tool): Promise<unknown>;
}

export interface Lap {
  ms: number;
  traffic: Traffic | undefined;
}

interface Turn extends Lap {
  replies: string[];
}

/** Lets the last turn's browser finish what it does in the background, so that it does not slow the next one's. */
const REST_MS = 400;

export const TRAFFIC_COLUMNS = ['KB received', 'Requests'];

/** Keyporter comes first. */
export function browserTools({ playwright }: Options): (() => Promise<Contender>)[] {
  return [startKeyporter, startAgentBrowser, ...(playwright ? [startPlaywright] : [])];
}

/** Each contender keeps its processes and its profile, and so its cache, until the work is done. */
export async function withContenders<Tool extends Contender, Result>(
  starts: (() => Promise<Tool>)[],
  work: (contenders: Tool[]) => Promise<Result>,
): Promise<Result> {
  const contenders: Tool[] = [];
  try {
    for (const start of starts) contenders.push(await start());
    return await work(contenders);
  } finally {
    for (const contender of contenders) await contender.close();
  }
}

/** Gives the contenders the account over each kind of line in turn, and joins the rows that are measured there. */
export async function onEachLine<Tool extends Contender>(
  contenders: Tool[],
  { url, signInUrl, ...rest }: Account,
  lines: LineName[],
  measure: (entrants: Entrant<Tool>[]) => Promise<Row[]>,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const name of lines) {
    const entrants: Entrant<Tool>[] = [];
    try {
      for (const contender of contenders) {
        const line = await LINES[name](url);
        const account = { ...rest, url: line.reach(url), signInUrl: line.reach(signInUrl) };
        entrants.push({ contender, line, account });
        await contender.use(account);
      }
      rows.push(...(await measure(entrants)));
    } finally {
      for (const { line } of entrants) line.close();
    }
  }
  return rows;
}

export async function startShopAccount(rows: number): Promise<Shop & { account: Account }> {
  const shop = await startShop({ rows });
  const form = { username: 'Username', password: 'Password', submit: 'Sign in' };
  return { ...shop, account: { url: `${shop.url}/orders`, signInUrl: `${shop.url}/login`, login: shop.login, form } };
}

/** Times the work and counts its traffic. Throws unless what it returns holds every proof. */
export async function runLap(line: Line, work: () => Promise<string>, proofs: () => string[]): Promise<Lap> {
  let seen = '';
  line.takeTraffic();
  const ms = await timed(async () => {
    seen = await work();
  });
  const missing = proofs().find((proof) => !seen.includes(proof));
  if (missing) throw new Error(`"${missing}" is not in:\n${seen.slice(0, 3000)}`);
  return { ms, traffic: line.takeTraffic() };
}

export function medianMs(laps: Lap[] = []): number {
  return median(laps.map(({ ms }) => ms));
}

export function trafficCells(laps: Lap[]): Row {
  const counted = laps.flatMap(({ traffic }) => traffic ?? []);
  if (counted.length === 0) return ['', ''];
  return [median(counted.map(({ bytes }) => bytes / 1000)), median(counted.map(({ requests }) => requests))];
}

/** Has the entrants do a task in turns, and gives each one's row. One failed turn voids the row and fails the run. */
export async function race<Tool extends Contender>(entrants: Entrant<Tool>[], task: Task<Tool>): Promise<Row[]> {
  const failed = new Set<Entrant<Tool>>();
  const turn = (entrant: Entrant<Tool>) => async (): Promise<Turn[]> => {
    try {
      return failed.has(entrant) ? [] : [await takeTurn(entrant, task)];
    } catch (error) {
      console.error(`${entrant.contender.name} failed at "${task.name}" (${entrant.line.label}). ${error}\n`);
      failed.add(entrant);
      process.exitCode = 1;
      return [];
    }
  };
  const results = await takeTurns(entrants.map(turn), task.rounds);
  const turnsOf = entrants.map((entrant, index) => (failed.has(entrant) ? [] : (results[index]?.flat() ?? [])));
  const [ours = []] = turnsOf;
  return entrants.map(({ contender, line }, index) => {
    const turns = turnsOf[index] ?? [];
    const heading = index === 0 ? [task.name, line.label, contender.name] : ['', '', contender.name];
    const replies = turns.at(-1)?.replies;
    if (!replies) return [...heading, 'failed'];
    const lead = index > 0 && ours.length > 0 ? ratio(medianMs(ours), medianMs(turns)) : '';
    return [
      ...heading,
      medianMs(turns),
      lead,
      replies.length,
      encode(replies.join('\n')).length,
      ...trafficCells(turns),
    ];
  });
}

async function takeTurn<Tool extends Contender>(
  { contender, line, account }: Entrant<Tool>,
  task: Task<Tool>,
): Promise<Turn> {
  await task.prepare?.(contender, account);
  await sleep(REST_MS);
  contender.mcp.replies = [];
  const perform = (): Promise<string> =>
    task.perform(contender, account).then((seen) => contender.lookFor(task.proof(), seen));
  const turn = { ...(await runLap(line, perform, () => [task.proof()])), replies: [...contender.mcp.replies] };
  await task.finish?.(contender);
  return turn;
}

export function printRaces(rows: Row[]): void {
  printTable(['Task', 'Line', 'Tool', 'ms', 'Our lead', 'Calls', 'Tokens', ...TRAFFIC_COLUMNS], rows);
}
