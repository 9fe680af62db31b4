import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import type { Block } from '../../engines/readable/document.ts';
import { foundBlocks } from '../../engines/readable/find.ts';
import { queryPages } from '../../engines/readable/read.ts';
import { joinTables } from '../../engines/readable/series/join-tables.ts';
import { partialPage } from '../../engines/session/problems.ts';
import { leasedBy, type Paging, PRUNED } from '../page-copies.ts';
import { failureOf, type ToolContext, ToolFailure, type ToolOutput } from '../tool.ts';
import { type Changes, changesIn, isNone } from './changes.ts';
import { readSeries, type Series, type SeriesPage, type Wanted } from './read-series.ts';
import { writeSections } from './sections.ts';
import { changeNotes, type Numbered, seriesNotes } from './series-notes.ts';

export interface ManyInput extends Wanted, Paging {
  sql?: string | undefined;
  changes?: boolean | undefined;
}

interface Body {
  blocks: Block[];
  notes: string[];
  changes: Changes[];
}

/** Reads several pages for one result: joined, queried, or compared with the last time. */
export async function readMany(context: ToolContext, input: ManyInput): Promise<ToolOutput> {
  const all = numbered(await readSeries(context, input));
  context.signal.throwIfAborted();
  const { sql } = input;
  if (sql)
    ensureRead(
      all,
      all.some(({ failure }) => failure),
      'The query was not run, since it would have missed rows.',
    );
  const body = await (sql ? queried(context, input, sql, all) : listed(context, input, all));
  const pages = all.flatMap((series) => series.pages);
  ensureRead(all, pages.length === 0);

  const notes = [...seriesNotes(all, input), ...body.notes];
  if (!sql && !input.changes && pages.some(({ pruned }) => pruned)) notes.push(PRUNED);
  const remember = (changes: Changes[]) => async (): Promise<void> => {
    await Promise.all(changes.map((each) => each.remember()));
  };
  // A difference stays new until the agent has been given all of the result.
  const whenGiven = remember(body.changes.filter(({ whole }) => whole !== 'first'));
  const copy = { ...placeOf(pages), title: '', blocks: body.blocks, notes, whenGiven };
  const paging = { max_tokens: input.max_tokens, find: input.changes ? undefined : input.find };
  const result = context.pages.first(context, copy, paging, pages.flatMap(leasedBy));
  context.signal.throwIfAborted();
  await remember(body.changes.filter(({ whole }) => whole === 'first' || !result.next))();
  const failures = all.flatMap(({ asked: url, failure }) => (failure ? { url, error: failureOf(failure.error) } : []));
  const isUnchanged = body.changes.length > 0 && body.changes.every(isNone);
  const isPartial = pages.some((page) => page.isPartial);
  return {
    ...result,
    failures,
    isUnchanged,
    isPartial,
    missesRows: !!sql && all.some(({ pages }) => pages.at(-1)?.next),
  };
}

/** A page that failed has a number too, so that without `follow` the numbers are those of `urls`. */
function numbered(all: Series[]): Numbered[] {
  let count = 1;
  return all.map((series) => {
    const first = count;
    count += Math.max(1, series.pages.length);
    const { pages, repeatedRows } =
      series.pages.length > 1
        ? joinTables(series.pages.map(({ blocks }) => blocks))
        : { pages: series.pages.map(({ blocks }) => blocks), repeatedRows: 0 };
    return { ...series, first, joined: pages, repeatedRows };
  });
}

function ensureRead(all: Numbered[], hasFailed: boolean, consequence?: string): void {
  const failures = all.flatMap(({ failure }) => failure ?? []);
  const [first] = failures;
  if (!hasFailed || !first) return;
  const isAlone = all.length === 1 && all[0]?.pages.length === 0;
  const lines = isAlone
    ? [first.error.message]
    : [consequence ?? 'No page was read.', ...failures.map(({ url, error }) => `${url}: ${error.message}`)];
  throw new ToolFailure(
    first.error.code,
    lines.join('\n'),
    { ...failureOf(first.error).about, isAudited: true },
    first.error.closedHost,
  );
}

/** Only where all pages have one origin does a path in the next call mean a place on it. */
function placeOf(pages: SeriesPage[]): { siteId: string | undefined; url: string } {
  const [first] = pages;
  const places = new Set(pages.map(({ url, lease }) => `${lease?.site.id} ${URL.parse(url)?.origin}`));
  const origin = places.size === 1 ? URL.parse(first?.url ?? '')?.origin : undefined;
  return { siteId: first?.lease?.site.id, url: (pages.length === 1 ? first?.url : origin) ?? `${pages.length} pages` };
}

async function queried(context: ToolContext, input: ManyInput, sql: string, all: Numbered[]): Promise<Body> {
  const { table, about } = await queryPages({ sql, series: all.map(({ joined }) => joined) }, context.signal);
  if (!input.changes) return { blocks: [table, ...about], notes: [], changes: [] };
  const changes = await compare(context, input, all, [table]);
  const blocks = changes.blocks.length > 0 ? [...changes.blocks, ...about] : [];
  return { blocks, notes: changeNotes([{ changes }]), changes: [changes] };
}

async function listed(context: ToolContext, input: ManyInput, all: Numbered[]): Promise<Body> {
  if (!input.changes) {
    const sections = all.flatMap(({ first, pages, joined }) =>
      pages.map((page, at) => ({ number: first + at, page, blocks: joined[at] ?? [] })),
    );
    return { ...writeSections(context, sections, all, input), changes: [] };
  }
  const compared = await Promise.all(
    all.map(async (series) => {
      // Part of a series would call the rest gone.
      const changes = series.failure
        ? series.failure.error
        : await compare(context, input, [series], series.joined.flat()).catch(asRefusal);
      if (!(changes instanceof KeyporterError))
        return [{ number: series.first, page: series.pages[0] as SeriesPage, blocks: changes.blocks, changes }];
      Object.assign(series, { pages: [], failure: series.failure ?? { url: series.asked, error: changes } });
      return [];
    }),
  ).then((each) => each.flat());
  const { blocks, notes } = writeSections(
    context,
    compared.filter(({ blocks }) => blocks.length > 0),
    all,
    input,
  );
  const named = all.length > 1 ? compared : compared.map(({ changes }) => ({ changes }));
  return { blocks, notes: [...changeNotes(named), ...notes], changes: compared.map(({ changes }) => changes) };
}

async function compare(
  context: ToolContext,
  { mode, follow, find, sql }: ManyInput,
  all: Numbered[],
  blocks: Block[],
): Promise<Changes> {
  if (all.some(({ pages }) => pages.some(({ isOpaque }) => isOpaque)))
    throw new KeyporterError('unsupported_content', '`changes` compares text, and this has none. Fetch it without.');
  // What is missing would be called gone.
  if (all.some(({ pages }) => pages.some(({ isPartial }) => isPartial))) throw partialPage();
  const firsts = all.map(({ pages }) => pages[0] as SeriesPage);
  const urls = firsts.map((page) => leasedBy(page)[0]?.url ?? page.url);
  const [leases, read] = [firsts.map(({ lease }) => lease), { urls, mode, follow, find, sql }];
  return changesIn(context, leases, read, find?.trim() ? foundBlocks(blocks, find.trim()) : blocks);
}
