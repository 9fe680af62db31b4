import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { encode } from 'gpt-tokenizer';
import { Redactor } from '../src/core/redact/redactor.ts';
import type { Tab } from '../src/engines/chromium/tab.ts';
import { paginate } from '../src/engines/readable/paging.ts';
import { render } from '../src/engines/view/render.ts';
import { printTable } from './measure.ts';
import type { Options } from './options.ts';
import { openOneSite } from './sandbox.ts';

const { pageScript } = await import('../src/engines/chromium/frame.ts');
const { default: source } = await import('./page/targets.ts?script');
const inPage = pageScript<typeof import('./page/targets.ts')>(source);

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

/** Clicks the elements of one page, each as if it were the first. */
class Trial {
  readonly #tab: Tab;
  readonly #url: URL;
  readonly #outcomes = new Map<number, string | undefined>();
  #isFresh = false;

  constructor(tab: Tab, url: URL) {
    this.#tab = tab;
    this.#url = url;
  }

  async load(): Promise<void> {
    if (this.#isFresh) return;
    await this.#tab.mouse.move({ x: 0, y: 0 });
    await this.#tab.goto(this.#url);
    await this.#tab.settle();
    this.#isFresh = true;
  }

  /** The page after a click on an element, unless nothing came of it. */
  async outcomeOf(place: number): Promise<string | undefined> {
    if (this.#outcomes.has(place)) return this.#outcomes.get(place);
    await this.load();
    const { mainFrame, mouse } = this.#tab;
    const point = await mainFrame.call(inPage, 'pointOn', place);
    if (!point) return undefined;
    // What the pointer changes by being there is not the click's doing.
    await mouse.move(point);
    const before = await mainFrame.call(inPage, 'state');
    await mouse.click(point, { count: 1 });
    await this.#tab.settle();
    const after = await mainFrame.call(inPage, 'state');
    this.#isFresh = after === before;
    this.#outcomes.set(place, this.#isFresh ? undefined : after);
    return this.#outcomes.get(place);
  }
}

interface Target {
  places: number[];
  outcome: string;
}

/** The things that do something when clicked. Parts that follow each other and do the same are one thing. */
async function targetsOf(tab: Tab, trial: Trial): Promise<Target[]> {
  await trial.load();
  const places = await tab.mainFrame.call(inPage, 'spots');
  const targets: Target[] = [];
  for (const place of places) {
    const outcome = await trial.outcomeOf(place);
    if (outcome === undefined) continue;
    await trial.load();
    const last = targets.at(-1);
    const isPart =
      last?.outcome === outcome && !(await tab.mainFrame.call(inPage, 'areTwins', last.places[0] ?? 0, place));
    if (isPart) last.places.push(place);
    else targets.push({ places: [place], outcome });
  }
  return targets;
}

interface Score {
  targets: number;
  named: number;
  tokens: number;
  missed: string[];
  text: string;
}

/** A target has a named ref if a click on some named control in or around it does just what a click on it does. */
async function score(tab: Tab, url: URL): Promise<Score> {
  const trial = new Trial(tab, url);
  await trial.load();
  const { items, places } = await tab.mainFrame.call(inPage, 'snapshot');
  const { blocks, controls } = render(items, {
    redactor: new Redactor(),
    refOf: (id) => `e${id}`,
    blocksOfFrame: () => [],
  });
  const named = controls.filter(({ name }) => name !== '').map(({ control }) => places[control.id] ?? -1);
  const reaches = async (place: number, { places, outcome }: Target): Promise<boolean> => {
    await trial.load();
    const near = await Promise.all(places.map((part) => tab.mainFrame.call(inPage, 'isPartOf', place, part)));
    return near.includes(true) && (await trial.outcomeOf(place)) === outcome;
  };
  const targets = await targetsOf(tab, trial);
  const missed: string[] = [];
  for (const target of targets) {
    let isReached = false;
    for (const place of named) isReached ||= place >= 0 && (await reaches(place, target));
    await trial.load();
    if (!isReached) missed.push(await tab.mainFrame.call(inPage, 'tagAt', target.places[0] ?? 0));
  }
  const { text } = paginate(blocks, { maxTokens: Number.MAX_SAFE_INTEGER });
  return { targets: targets.length, named: targets.length - missed.length, tokens: encode(text).length, missed, text };
}

/**
 * Measures the share of click targets that have a named ref. What is a target is found by clicking everything.
 * `data` is a folder of pages, each of which must draw the same at every load and then hold still.
 */
export async function run({ data, verbose }: Options): Promise<void> {
  if (!data) return console.log('Give a folder of pages with --data.');
  const { browser, url, close } = await openOneSite(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, 'http://site').pathname);
    const body = await readFile(join(data, join('/', path))).catch(() => undefined);
    const headers = { 'content-type': TYPES[extname(path)] ?? '', 'cache-control': 'max-age=3600' };
    response.writeHead(body ? 200 : 404, headers).end(body);
  });
  const scores = new Map<string, Score>();
  try {
    for (const page of readdirSync(data).filter((name) => name.endsWith('.html'))) {
      scores.set(page, await score(browser.tab, new URL(encodeURIComponent(page), url)));
      if (verbose) console.log(`### ${page}\n\n${scores.get(page)?.text}\n`);
    }
  } finally {
    await close();
  }
  const sum = (part: 'targets' | 'named' | 'tokens'): number =>
    [...scores.values()].reduce((total, each) => total + each[part], 0);
  printTable(
    ['Page', 'Targets', 'With a named ref', 'Tokens', 'Missed'],
    [
      ...Array.from(scores, ([page, { targets, named, tokens, missed }]) => [
        page,
        targets,
        named,
        tokens,
        [...new Set(missed)].join(' '),
      ]),
      [
        'All',
        sum('targets'),
        `${sum('named')} (${Math.round((100 * sum('named')) / sum('targets'))}%)`,
        sum('tokens'),
        '',
      ],
    ],
  );
}
