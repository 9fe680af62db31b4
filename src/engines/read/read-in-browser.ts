import type { Lease } from '../../core/lease/lease.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import type { DataRead } from '../chromium/data-read.ts';
import { type FailedPart, FailedParts } from '../chromium/failed-parts.ts';
import { isWebPage } from '../chromium/saved-page.ts';
import type { Tab } from '../chromium/tab.ts';
import type { Engines } from '../engines.ts';
import type { Fetched } from '../fetch/fetch-page.ts';
import type { ReadMode, Template } from '../readable/document.ts';
import { readDocument } from '../readable/read.ts';
import { pageProblem } from '../session/problems.ts';
import { SitePage } from '../session/site-page.ts';
import { excerpt, firstFew } from '../view/control-text.ts';
import { sheetsIn } from '../view/sheets.ts';
import { AgentPage } from './agent-page.ts';
import { arrive } from './arrive.ts';
import { learnSources, nameSources } from './data-sources.ts';
import type { Found } from './page-read.ts';
import { sessionGaps } from './session-gaps.ts';
import { readDownload, readShownFile } from './shown-file.ts';

/** A page that tried to leave and shows less text than this is a redirect by another name. */
const SHORTEST_PAGE = 200;
const NOT_KEPT = 'The site did not send this file a second time, so it has no handle.';
const FAILURES_SHOWN = 3;

export interface DrawnPage extends Found {
  /** What a comparison with the GET needs. Absent if the page was not seen whole, or was not the one that the GET brought. */
  evidence?: Evidence | undefined;
}

interface Evidence {
  rules: string;
  rootClasses: string;
  data: DataRead[];
  /** Notes on what it lacks every time, which a GET with its styles lacks too. */
  lacking: string[];
}

export interface Drawn {
  /** A GET of the page, which the browser is given in place of a second one. */
  fetched?: Fetched;
  /** That page's template, if the two are to be compared. */
  compared?: Template;
}

/** Reads the lease's URL as the browser shows it. */
export function readInBrowser(
  engines: Engines,
  lease: Lease,
  mode: ReadMode,
  { fetched, compared }: Drawn = {},
): Promise<DrawnPage> {
  const generation = lease.session.current?.generation;
  return SitePage.during(SitePage.open(engines, lease, 'read'), async (page) => {
    const { browser } = page;
    const view = new AgentPage(page);
    const failed = new FailedParts(browser, (url) => insideBoundary(lease.site.domains, url));
    const goto = fetched && (() => page.goto(withFragment(fetched.url, lease.url), fetched.reply));
    const { signs, value: whole } = await arrive(
      engines,
      page,
      lease.url,
      () => view.take((agent) => agent.html()),
      goto,
    );
    const [download] = browser.takeDownloads();
    const problem = download ? download.error : (view.offLimits(signs) ?? pageProblem(lease, signs));
    if (problem) throw problem;
    if (download?.bytes) return readDownload(lease, download.url, download, mode);
    const isFile = !isWebPage(browser.tab.headers['content-type']);
    const { redactor } = lease;
    const { url } = browser.tab;
    const gaps = gapsIn(page, failed.passing);
    const lacking = failureNotes(lease, failed.lasting);
    const file = isFile ? await readShownFile(page, mode) : undefined;
    if (file) return file;
    const requests = await learnSources(page);
    const isCompared = compared !== undefined;
    const isEvidence =
      isCompared &&
      !isFile &&
      gaps.length === 0 &&
      !failed.isUnanswered &&
      page.generation === generation &&
      !signs.dataRefused;
    const [reading, evidence] = await Promise.all([
      readDocument({
        bytes: Buffer.from(whole.reading),
        contentType: 'text/html; charset=utf-8',
        url,
        mode,
        redactor,
        hasSignOut: signs.signOutLink,
        isCompared,
      }),
      isEvidence ? evidenceIn(browser.tab, compared, lacking).catch(() => undefined) : undefined,
    ]);
    if (page.blocked && reading.kind === 'text' && reading.signals.textLength < SHORTEST_PAGE)
      throw page.blocked.refusal;
    const sources = await nameSources(engines, page, requests, reading.kind === 'text' ? reading.blocks : []);
    const notes = [...gaps, ...whole.gaps, ...lacking, ...(isFile ? [NOT_KEPT] : []), ...sources];
    return { url: redactor.url(url), reading, notes, evidence, isPartial: failed.passing.some(({ isData }) => isData) };
  });
}

/** A browser keeps the fragment through a redirect. */
export function withFragment(url: URL, asked: URL): URL {
  return url.hash || !asked.hash ? url : new URL(asked.hash, url);
}

async function evidenceIn(tab: Tab, template: Template, lacking: string[]): Promise<Evidence> {
  const [sheets, data] = await Promise.all([sheetsIn(tab, template), tab.dataRead()]);
  return { ...sheets, data, lacking };
}

/** Why the page may show less than it would on another try. */
function gapsIn(page: SitePage, failed: FailedPart[]): string[] {
  const gaps = sessionGaps(page);
  if (!page.isAtRest)
    gaps.push('The page was still loading, so something may be missing. If it is, use browser_open and wait for it.');
  return [...gaps, ...failureNotes(page.lease, failed)];
}

function failureNotes({ redactor }: Lease, failed: FailedPart[]): string[] {
  const named = failed.map(
    ({ url, isOwn, why }) => `${excerpt(redactor.url(isOwn ? url.pathname : url.host))} (${why})`,
  );
  const some = firstFew([...new Set(named)], FAILURES_SHOWN);
  return some ? [`The page may be incomplete, since it could not load ${some}.`] : [];
}
