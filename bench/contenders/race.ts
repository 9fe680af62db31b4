import { setTimeout as sleep } from 'node:timers/promises';
import { encode } from 'gpt-tokenizer';
import { type Shop, startShop } from '../../src/main/demo/shop.ts';
import { inTurns, printTable, ratio, timed } from '../measure.ts';
import { startAgentBrowser } from './agent-browser.ts';
import { type Account, type Contender, lookUntil } from './contender.ts';
import { startKeyporter } from './keyporter.ts';
import { startPlaywright } from './playwright.ts';

export interface Task {
  name: string;
  rounds: number;
  /** Not timed. */
  prepare?(contender: Contender): Promise<unknown>;
  /** Returns the last thing that the agent saw. */
  perform(contender: Contender): Promise<string>;
  /** What that must contain, or the run is void. */
  proof: string | (() => string);
}

/** Lets the last turn's browser finish what it does in the background, so that it does not slow the next one's. */
const REST_MS = 700;

/** Keyporter and both peers, in that order. */
export async function withContenders(work: (contenders: Contender[]) => Promise<void>): Promise<void> {
  const contenders = [await startKeyporter(), await startAgentBrowser(), await startPlaywright()];
  try {
    await work(contenders);
  } finally {
    for (const contender of contenders) await contender.close();
  }
}

export async function startShopAccount(rows: number): Promise<Shop & { account: Account }> {
  const shop = await startShop({ rows });
  const form = { username: 'Username', password: 'Password', submit: 'Sign in' };
  return { ...shop, account: { url: `${shop.url}/orders`, signInUrl: `${shop.url}/login`, login: shop.login, form } };
}

/** Has the contenders do a task in turns, and gives each one's row: median time, calls and tokens returned. */
export async function race(contenders: Contender[], task: Task): Promise<(string | number)[][]> {
  const turn = (contender: Contender) => async (): Promise<number> => {
    await task.prepare?.(contender);
    await sleep(REST_MS);
    contender.mcp.replies = [];
    let seen = '';
    const ms = await timed(async () => {
      seen = await task.perform(contender);
      // Keyporter, which comes first, must have the proof in its first answer.
      if (contender !== contenders[0]) seen = await lookUntil(seen, [proofOf(task)], contender.snapshot);
    });
    const proof = proofOf(task);
    if (!seen.includes(proof)) throw new Error(`${contender.name} did not get to "${proof}":\n${seen.slice(0, 3000)}`);
    return ms;
  };
  const times = await inTurns(contenders.map(turn), task.rounds);
  return contenders.map(({ name, mcp: { replies } }, index) => [
    index === 0 ? task.name : '',
    name,
    times[index] ?? 0,
    index === 0 ? '' : ratio(times[0], times[index]),
    replies.length,
    encode(replies.join('\n')).length,
  ]);
}

function proofOf({ proof }: Task): string {
  return typeof proof === 'string' ? proof : proof();
}

export function printRaces(rows: (string | number)[][]): void {
  printTable(['Task', 'Tool', 'ms', 'Our lead', 'Calls', 'Tokens'], rows);
}
