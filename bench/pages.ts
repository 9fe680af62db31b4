import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { Readability } from '@mozilla/readability';
import { Parser } from 'htmlparser2';
import { JSDOM, VirtualConsole } from 'jsdom';
import Turndown from 'turndown';
import { Secret } from '../src/contract/secret.ts';
import { Redactor } from '../src/core/redact/redactor.ts';
import { convert } from '../src/engines/readable/convert.ts';
import { paginate } from '../src/engines/readable/paging.ts';
import { median } from './measure.ts';

interface Sample {
  url: string;
  type: string;
  text: string;
  bytes: Buffer;
}

interface Score {
  type: string;
  precision: number;
  recall: number;
}

type Converter = (sample: Pick<Sample, 'url' | 'bytes'>) => unknown;

const ROUNDS = 7;
/** Readability takes a third of a second a page, so it is timed on every eighth. */
const PEER_STEP = 8;

const TARGET = String.raw`\((?:\\.|[^()\\\n]|\([^()\n]*\))*\)`;
const IMAGE = new RegExp(String.raw`!\[(?:\\.|[^\]\\]){0,2000}\]${TARGET}`, 'g');
const LINK_TARGET = new RegExp(String.raw`\]${TARGET}`, 'g');
const TAG =
  /<\/?(?:a|b|br|code|del|details|div|em|figcaption|figure|i|iframe|img|ins|li|mark|ol|p|small|source|span|strong|su[bp]|summary|t[dhr]|table|tbody|thead|u|ul|video|d[ldt])(?:\s[^<>]*)?\/?>/gi;

const noSecrets = new Redactor();
const secrets = new Redactor();
secrets.add(new Secret('c0rrect-horse&battery'), 'password');
for (let n = 0; n < 10; n++)
  secrets.add(new Secret(Buffer.from(`${n * 7919} session cookie ${n}`).toString('base64url')), 'token');

function ours(redactor: Redactor): (sample: Pick<Sample, 'url' | 'bytes'>) => ReturnType<typeof convert> {
  return ({ bytes, url }) => convert({ bytes, url, contentType: 'text/html; charset=utf-8', mode: 'auto', redactor });
}

/** A pass that listens to tags and text, and produces nothing. */
const barePass: Converter = ({ bytes }) =>
  new Parser({ onopentag() {}, ontext() {}, onclosetag() {} }).end(bytes.toString());

const readability: Converter = ({ bytes, url }) => {
  const { window } = new JSDOM(bytes.toString(), { url, virtualConsole: new VirtualConsole() });
  new Turndown().turndown(new Readability(window.document).parse()?.content ?? '');
  window.close();
};

/** CPU milliseconds a page for each converter: the median of rounds in which they take turns. */
async function time(
  converters: Converter[],
  samples: Pick<Sample, 'url' | 'bytes'>[],
  rounds: number,
): Promise<number[]> {
  const times = converters.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, converter] of converters.entries()) {
      const before = process.cpuUsage();
      for (const sample of samples) await converter(sample);
      const { user, system } = process.cpuUsage(before);
      times[index]?.push((user + system) / 1000 / samples.length);
    }
  }
  return times.map(median);
}

function shingles(text: string): Map<string, number> {
  const words = text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const counts = new Map<string, number>();
  for (let at = 0; at < Math.max(Math.min(words.length, 1), words.length - 3); at++) {
    const shingle = words.slice(at, at + 4).join(' ');
    counts.set(shingle, (counts.get(shingle) ?? 0) + 1);
  }
  return counts;
}

function sum(numbers: Iterable<number>): number {
  return [...numbers].reduce((total, number) => total + number, 0);
}

/** Images, link targets, list numbers, fence labels, tags and entities are not words. */
function wordsOf(markdown: string): string {
  return markdown
    .replace(IMAGE, ' ')
    .replace(LINK_TARGET, ']')
    .replace(/<https?:[^\s<>]*>/g, ' ')
    .replace(/^[ \t>]*(?:\d+\. |```.*)/gm, '')
    .replace(TAG, ' ')
    .replace(/&(?:amp|lt|gt|quot|nbsp|#x?[\da-f]+);/gi, ' ');
}

/** Precision and recall over runs of four words. Either is NaN when there are no words to divide by. */
async function score(sample: Sample): Promise<Score> {
  const reading = await ours(noSecrets)(sample);
  const got = shingles(reading.kind === 'text' ? wordsOf(paginate(reading.blocks, { maxTokens: Infinity }).text) : '');
  const wanted = shingles(sample.text);
  const shared = sum([...wanted].map(([shingle, count]) => Math.min(count, got.get(shingle) ?? 0)));
  return { type: sample.type, precision: shared / sum(got.values()), recall: shared / sum(wanted.values()) };
}

function mean(numbers: number[]): number {
  const known = numbers.filter(Number.isFinite);
  return sum(known) / known.length;
}

/** Prints totals only, so that a set of pages can be scored without being seen. */
async function printQuality(title: string, samples: Sample[]): Promise<void> {
  const scores: Score[] = [];
  for (const sample of samples) scores.push(await score(sample));
  console.log(`| ${title} | Count | Precision | Recall | F1 | Lose half of their text |\n|---|---|---|---|---|---|`);
  for (const type of ['all', ...new Set(samples.map((sample) => sample.type).sort())]) {
    const group = scores.filter((page) => type === 'all' || page.type === type);
    const precision = mean(group.map((page) => page.precision));
    const recall = mean(group.map((page) => page.recall));
    const figures = [precision, recall, (2 * precision * recall) / (precision + recall)].map((n) => n.toFixed(3));
    const halved = (100 * group.filter((page) => page.recall < 0.5).length) / group.length;
    console.log(`| ${type} | ${group.length} | ${figures.join(' | ')} | ${halved.toFixed(1)}% |`);
  }
  console.log();
}

async function printSpeed(samples: Sample[]): Promise<void> {
  const [bare = 0, plain = 0, masked = 0] = await time([barePass, ours(noSecrets), ours(secrets)], samples, ROUNDS);
  const some = samples.filter((_, index) => index % PEER_STEP === 0);
  const [[own = 0], [peer = 0]] = [await time([ours(secrets)], some, ROUNDS), await time([readability], some, 1)];
  console.log('| Conversion | CPU ms a page | Ratio |\n|---|---|---|');
  console.log(`| Bare htmlparser2 pass | ${bare.toFixed(2)} | |`);
  console.log(`| Keyporter | ${plain.toFixed(2)} | ${(plain / bare).toFixed(2)}x the bare pass |`);
  console.log(
    `| Keyporter, masking 11 secrets | ${masked.toFixed(2)} | ${((masked / plain - 1) * 100).toFixed(0)}% more |`,
  );
  console.log(`| Readability, jsdom and turndown | ${peer.toFixed(0)} | ${(peer / own).toFixed(0)}x Keyporter |`);
}

function orderTable(rows: number): Pick<Sample, 'url' | 'bytes'> {
  const row = (_: unknown, n: number): string =>
    `<tr><td><input type="checkbox" name="id" value="${n}"></td><th class="field-id"><a href="/orders/${n}/">${n}</a></th>` +
    `<td class="field-customer">Customer ${n % 97}</td><td class="field-status">paid</td><td class="field-total">${n * 3}.50</td></tr>\n`;
  const head = '<thead><tr><th></th><th>Order</th><th>Customer</th><th>Status</th><th>Total</th></tr></thead>';
  const html = `<title>Orders</title><form><table>${head}${Array.from({ length: rows }, row).join('')}</table></form>`;
  return { url: 'https://shop.example/orders/', bytes: Buffer.from(html) };
}

async function printScaling(): Promise<void> {
  console.log('\n| Order table | Size | CPU ms | CPU ms a MB |\n|---|---|---|---|');
  for (const rows of [200, 900, 9000, 90_000]) {
    const table = orderTable(rows);
    const [ms = 0] = await time([ours(secrets)], Array(Math.ceil(20_000 / rows)).fill(table), 3);
    const megabytes = table.bytes.length / 1e6;
    console.log(`| ${rows} rows | ${megabytes.toFixed(2)} MB | ${ms.toFixed(1)} | ${(ms / megabytes).toFixed(0)} |`);
  }
}

/** The labelled pages in a folder, if it has any. */
function loadSamples(folder: string): Sample[] {
  const labels = join(folder, 'truth.json');
  const truth: Record<string, Omit<Sample, 'bytes'>> = existsSync(labels)
    ? JSON.parse(readFileSync(labels, 'utf8'))
    : {};
  return Object.entries(truth)
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([id, label]) => ({ ...label, bytes: gunzipSync(readFileSync(join(folder, `${id}.html.gz`))) }));
}

/**
 * Measures how well and how fast pages are read. `data` holds `pages/truth.json` and the pages that it labels, and may
 * hold more in `check/pages`, to which no rule is tuned.
 */
export async function run({ data }: { data?: string }): Promise<void> {
  const [tuned = [], untuned = []] = data ? ['pages', 'check/pages'].map((set) => loadSamples(join(data, set))) : [];
  if (tuned.length > 0) {
    await printQuality('Pages tuned on', tuned);
    if (untuned.length > 0) await printQuality('Pages not tuned on', untuned);
    await printSpeed(tuned);
  } else console.log('No labelled pages were given, so quality and the comparison with peers are skipped.');
  await printScaling();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await run({ data: process.argv[2] });
