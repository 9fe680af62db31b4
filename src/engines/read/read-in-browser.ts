import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import { LACKS_RECORDS } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import type { DataRead } from '../chromium/data-read.ts';
import { type FailedPart, FailedParts } from '../chromium/failed-parts.ts';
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
import { type Found, fileOf, pageOf } from './page-read.ts';
import { readByGet } from './read-by-get.ts';

/** A page that tried to leave and shows less text than this is a redirect by another name. */
const SHORTEST_PAGE = 200;
/** The browser wraps these files in a page of its own, which holds nothing of them. */
const SHOWN_IN_A_VIEWER = /^(?:image\/|audio\/|video\/|application\/pdf)/i;
/** Any other type is a file of text, which the browser shows but does not hand over. */
const WEB_PAGE = /^$|html/i;
const NOT_KEPT = 'Only the browser is given this file, so it has no handle.';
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
    const type = download ? '' : (browser.tab.headers['content-type'] ?? '');
    if (SHOWN_IN_A_VIEWER.test(type)) {
      const again = await readByGet(engines, lease, { mode });
      return fileOf(lease, again) ?? pageOf(lease, again);
    }
    const textFile = WEB_PAGE.test(type) ? undefined : await fileByGet(engines, lease, mode);
    if (textFile) return textFile;

    const { redactor } = lease;
    if (download?.bytes) {
      const { bytes, url, name: fileName } = download;
      const reading = await readDocument({ bytes, contentType: undefined, fileName, url, mode, redactor }).catch(
        asRefusal,
      );
      return { url: redactor.url(url), reading, notes: [], file: { name: fileName, bytes } };
    }

    const { url } = browser.tab;
    const gaps = gapsIn(page, failed.passing);
    const lacking = failureNotes(lease, failed.lasting);
    const isCompared = compared !== undefined;
    const isEvidence =
      isCompared && gaps.length === 0 && !failed.isUnanswered && page.generation === generation && !signs.dataRefused;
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
    const notes = [...gaps, ...whole.gaps, ...lacking, ...(WEB_PAGE.test(type) ? [] : [NOT_KEPT])];
    return { url: redactor.url(url), reading, notes, evidence };
  });
}

/** The file that the browser has just been shown, unless the site turns a GET away. That says nothing of the session. */
async function fileByGet(engines: Engines, lease: Lease, mode: ReadMode): Promise<Found | undefined> {
  if (engines.templates.of(lease.site).filters.stallsGets(lease.url)) return undefined;
  const found = await readByGet(engines, lease, { mode, isForBrowser: () => true })
    .then((fetched) => fileOf(lease, fetched))
    .catch(asRefusal);
  return found instanceof KeyporterError ? undefined : found;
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
  const gaps = page.lacksRecords ? [LACKS_RECORDS] : [];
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
