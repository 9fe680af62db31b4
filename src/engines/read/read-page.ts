import { isUtf8 } from 'node:buffer';
import { KeyporterError } from '../../contract/errors.ts';
import { LACKS_RECORDS } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { rememberBrowserPage } from '../../core/sites/change.ts';
import type { Engines } from '../engines.ts';
import { type Fetched, isScriptDrawn } from '../fetch/fetch-page.ts';
import type { Reading, ReadMode } from '../readable/document.ts';
import { readDocument } from '../readable/read.ts';
import { pageProblem } from '../session/problems.ts';
import { SitePage } from '../session/site-page.ts';
import { isWall, suspicionOf } from '../walls/judge.ts';
import { AgentPage } from './agent-page.ts';
import { arrive } from './arrive.ts';
import { readByGet } from './read-by-get.ts';

export interface PageRead {
  /** Where the redirects ended, masked. */
  url: string;
  reading: Reading;
  notes?: string[];
}

/** With less text than this, a page that a script must draw has nothing to give without the browser. */
const EMPTY_SHELL_LENGTH = 200;
/** The browser wraps these files in a page of its own, which holds nothing of them. */
const SHOWN_IN_A_VIEWER = /^(?:image\/|application\/pdf)/i;

/** Reads the lease's URL with the engine that the site, or under `auto` the page, calls for. */
export async function readPage(engines: Engines, lease: Lease, mode: ReadMode): Promise<PageRead> {
  const { site, session } = lease;
  const kind = kindOf(lease.url);
  if (site.engine === 'advanced' || (site.engine === 'auto' && site.browserPages.includes(kind))) {
    return readInBrowser(engines, lease, mode);
  }
  const wantsBrowser = (fetched: Fetched): boolean => site.engine === 'auto' && needsBrowser(lease, fetched);
  const fetched = await readByGet(engines, lease, mode, wantsBrowser);
  if (!wantsBrowser(fetched)) return pageOf(lease, fetched);

  const generation = session.current?.generation;
  const drawn = await readInBrowser(engines, lease, mode);
  // A GET that failed only because the session had ended says nothing against GETs.
  const hasSameSession = session.current?.generation === generation;
  const gained = isWall(fetched.signs) || fetched.signs.blocked || lengthOf(drawn.reading) !== fetched.signs.textLength;
  if (hasSameSession && gained) await rememberBrowserPage(engines.db, site, kind);
  return drawn;
}

/** Throws unless a GET brought a page that can be given to the caller. */
export function ensureContent(lease: Lease, { signs, reading }: Fetched): void {
  const problem = signs.blocked && reading instanceof KeyporterError ? reading : pageProblem(lease, signs);
  if (problem) throw problem;
}

function pageOf(lease: Lease, fetched: Fetched): PageRead {
  return { url: lease.redactor.url(fetched.url.href), reading: contentOf(lease, fetched) };
}

function contentOf(lease: Lease, fetched: Fetched): Reading {
  ensureContent(lease, fetched);
  const { reading, signs } = fetched;
  if (reading instanceof KeyporterError) throw reading;
  if (!isScriptDrawn(fetched) || signs.textLength >= EMPTY_SHELL_LENGTH) return reading;
  throw new KeyporterError(
    'needs_browser',
    `A script draws this page, and ${lease.site.name} is set to the basic engine. Its owner can run ` +
      `\`keyporter site edit ${lease.site.id} --engine auto\`.`,
  );
}

function needsBrowser(lease: Lease, fetched: Fetched): boolean {
  const { signs } = fetched;
  if (signs.challenge || (signs.status < 300 && !signs.blocked && isScriptDrawn(fetched))) return true;
  // Nobody has chosen an engine for a provisional site, and some servers turn away all but browsers.
  if (lease.site.addedIn && !lease.signedIn && (signs.status === 403 || signs.status >= 500)) return true;
  // Where only the browser can tell signed in from signed out, the login lives in storage that a GET does not carry.
  const probe = lease.session.current?.probe;
  return probe?.by === 'browser' && suspicionOf(signs, probe) === 'strong';
}

function readInBrowser(engines: Engines, lease: Lease, mode: ReadMode): Promise<PageRead> {
  return SitePage.during(SitePage.open(engines, lease, 'read'), async (page) => {
    const view = new AgentPage(page);
    const { signs, value: html } = await arrive(engines, page, lease.url, () => view.take((agent) => agent.html()));
    const [download] = page.browser.takeDownloads();
    const problem = download ? download.error : (view.offLimits() ?? pageProblem(lease, signs));
    if (problem) throw problem;
    if (!download && SHOWN_IN_A_VIEWER.test(page.browser.tab.headers['content-type'] ?? '')) {
      return pageOf(lease, await readByGet(engines, lease, mode, () => false));
    }
    const url = download?.url ?? page.browser.tab.url;
    const body = download?.bytes
      ? { bytes: download.bytes, contentType: undefined, fileName: download.name }
      : { bytes: Buffer.from(html), contentType: 'text/html; charset=utf-8' };
    const reading = await readDocument({ ...body, url, mode, redactor: lease.redactor });
    // A page that did nothing but try to leave is a redirect by another name.
    if (page.blocked && !download && lengthOf(reading) < EMPTY_SHELL_LENGTH) throw page.blocked.refusal;
    return { url: lease.redactor.url(url), reading, notes: page.lacksRecords ? [LACKS_RECORDS] : [] };
  });
}

/** Pages that differ only in their ids are one kind, and need the same engine. */
function kindOf(url: URL): string {
  return (url.host + url.pathname.replace(/\/[^/.]*\d[^/.]*/g, '/*')).slice(0, 200);
}

function lengthOf(reading: Reading): number {
  return reading.kind === 'text' ? reading.signals.textLength : 0;
}

/** The bytes behind the lease's URL, for a member to save. Secrets that they spell out are masked even so. */
export async function readFile(engines: Engines, lease: Lease): Promise<Buffer> {
  const fetched = await readByGet(engines, lease, 'full', () => false);
  ensureContent(lease, fetched);
  const file = Buffer.from(fetched.reply.body);
  const encoding = isUtf8(file) ? 'utf8' : 'latin1';
  return Buffer.from(lease.redactor.text(file.toString(encoding)), encoding);
}
