import type { Browser } from 'playwright-core';
import type { Client } from '../src/client/client.ts';
import { LIMITS } from '../src/contract/limits.ts';
import { type App, READ_APP_NAMES } from '../test/apps/app.ts';
import { launchChromium } from '../test/support/console-browser.ts';
import { Trail } from './fidelity/links.ts';
import { signInAsPerson } from './fidelity/person.ts';
import { tally, without, wordsOf, wordsOfMarkdown } from './fidelity/words.ts';
import { median, printTable, type Row } from './measure.ts';
import { choose, type Options } from './options.ts';
import type { Sight } from './page/visible.ts';
import { withApp } from './real-app.ts';

const PAGES = 12;
const RECALL = 0.9;
const PRECISION = 0.8;
const WORDS_SHOWN = 60;

interface Fetched {
  words: string[];
  /** The gateway's own words about the page, or its error. */
  notes: string;
  ms: number;
}

interface Score extends Fetched {
  recall: number;
  precision: number;
  /** The same if only text counts as visible, and not the names of the icons and pictures that show. */
  textPrecision: number;
  missing: string[];
  extra: string[];
  /** The extra words that are not the name of something visible either, such as an icon's. */
  unseen: string[];
}

type Comparison = Record<'first' | 'repeat', Score>;

/**
 * Follows links through real applications, and compares two fetches of each page with what an ordinary browser draws.
 * A word counts as often as it occurs, so a lost row is missed even when its words are in other rows.
 */
export async function run(options: Options): Promise<void> {
  const names = choose('application', READ_APP_NAMES, options.apps);
  const browser = await launchChromium();
  const rows: Row[] = [];
  const all: Comparison[] = [];
  try {
    for (const name of names) {
      const pages = await withApp(name, (app) => compareApp(app, browser, options)).catch((error: Error) => {
        console.log(`Could not measure ${name}: ${error.message}`);
        process.exitCode = 1;
        return [];
      });
      rows.push(rowOf(name, pages));
      all.push(...pages);
    }
  } finally {
    await browser.close();
  }
  console.log(
    `\nUp to ${options.pages ?? PAGES} pages of each application. A read matches when it has ${percent(RECALL)} of the`,
    `visible words (recall), and ${percent(PRECISION)} of its own words are visible (precision). The name of an icon`,
    'or picture that shows counts as visible, except under "text only".\n',
  );
  const columns = (read: string): string[] => [
    `${read} reads that match`,
    'Recall met',
    'Precision met',
    'Match, text only',
    'Median ms',
  ];
  printTable(['Application', 'Pages', ...columns('First'), ...columns('Repeat')], [...rows, rowOf('All', all)]);
}

async function compareApp(app: App, browser: Browser, { pages = PAGES, verbose }: Options): Promise<Comparison[]> {
  // The tests' gateway resolves no outside name. It can be imported only once person.ts has registered the hooks.
  const { startTestGateway } = await import('../test/support/gateway.ts');
  const person = await signInAsPerson(browser, app);
  const gateway = await startTestGateway();
  try {
    const { agent } = await gateway.connect({
      url: app.protectedUrl,
      login: app.login,
      signInOrigins: app.signInOrigins,
    });
    const trail = new Trail(app.protectedUrl);
    const compared: Comparison[] = [];
    for (let url = trail.next(); url && compared.length < pages; url = trail.next()) {
      const sight = await person.see(url);
      if (!sight || !trail.arrive(sight.url, sight.links)) continue;
      const first = score(await fetchWhole(agent.client, url), sight);
      const repeat = score(await fetchWhole(agent.client, url), sight);
      compared.push({ first, repeat });
      if (verbose) explain(url, { first, repeat });
    }
    return compared;
  } finally {
    await Promise.all([person.close(), gateway.close()]);
  }
}

/** A page through all its cursors. One that is refused has no words. */
async function fetchWhole(agent: Client, url: string): Promise<Fetched> {
  const start = performance.now();
  const parts: string[] = [];
  try {
    let cursor: string | undefined;
    do {
      const result = await agent.tool('authenticated_fetch', {
        url,
        mode: 'full',
        max_tokens: LIMITS.maxTokens,
        cursor,
      });
      cursor = result.next;
      parts.push(cursor ? result.text.slice(0, result.text.lastIndexOf('\n\n')) : result.text);
    } while (cursor);
  } catch (error) {
    return { words: [], notes: String(error), ms: performance.now() - start };
  }
  const ms = performance.now() - start;
  // A result's first paragraph is the gateway's: notes, the address and the title.
  const words = parts.flatMap((part) => wordsOfMarkdown(part.split('\n\n').slice(1).join('\n\n')));
  return { words, notes: parts[0]?.split(/\n\n|Untrusted/)[0]?.trim() ?? '', ms };
}

function score(fetched: Fetched, sight: Sight): Score {
  const visible = wordsOf(sight.text);
  const [missing, extra] = [without(visible, fetched.words), without(fetched.words, visible)];
  const unseen = without(extra, wordsOf(sight.names));
  const shareWithout = (words: string[]): number => 1 - words.length / (fetched.words.length || 1);
  const recall = 1 - missing.length / (visible.length || 1);
  return {
    ...fetched,
    recall,
    precision: shareWithout(unseen),
    textPrecision: shareWithout(extra),
    missing,
    extra,
    unseen,
  };
}

const hasRecall = ({ recall }: Score): boolean => recall >= RECALL;
const hasPrecision = ({ precision }: Score): boolean => precision >= PRECISION;
const matches = (read: Score): boolean => hasRecall(read) && hasPrecision(read);
const matchesText = (read: Score): boolean => hasRecall(read) && read.textPrecision >= PRECISION;
const percent = (share: number): string => `${Math.floor(share * 100 + 1e-9)}%`;

function rowOf(name: string, pages: Comparison[]): Row {
  const figures = (reads: Score[]): Row => [
    ...[matches, hasRecall, hasPrecision, matchesText].map((holds) =>
      percent(reads.filter(holds).length / (reads.length || 1)),
    ),
    median(reads.map(({ ms }) => ms)),
  ];
  return [
    name,
    pages.length,
    ...figures(pages.map(({ first }) => first)),
    ...figures(pages.map(({ repeat }) => repeat)),
  ];
}

function explain(url: string, { first, repeat }: Comparison): void {
  const figures = ({ recall, precision, ms }: Score): string =>
    `recall ${percent(recall)}, precision ${percent(precision)}, ${Math.round(ms)} ms`;
  console.log(`${matches(first) && matches(repeat) ? 'ok  ' : 'MISS'} ${url}`);
  console.log(`     first: ${figures(first)}; repeat: ${figures(repeat)}`);
  const alike = first.words.join() === repeat.words.join();
  for (const [label, read] of Object.entries(alike ? { both: first } : { first, repeat })) {
    if (matches(read)) continue;
    const lines = {
      says: read.notes,
      missing: listOf(read.missing),
      extra: listOf(read.unseen),
      'extra, as the name of something visible': listOf(without(read.extra, read.unseen)),
    };
    for (const [kind, text] of Object.entries(lines)) if (text) console.log(`     ${label}, ${kind}: ${text}`);
  }
}

function listOf(words: string[]): string {
  const counted = [...tally(words)].map(([word, count]) => (count > 1 ? `${word}×${count}` : word));
  const more = counted.length > WORDS_SHOWN ? ` and ${counted.length - WORDS_SHOWN} more` : '';
  return counted.slice(0, WORDS_SHOWN).join(' ') + more;
}
