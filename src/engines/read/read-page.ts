import { KeyporterError } from '../../contract/errors.ts';
import type { Access } from '../../core/core.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { rememberBrowserPage } from '../../core/sites/status.ts';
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
}

/** With less text than this, a page that a script must draw has nothing to give without the browser. */
const EMPTY_SHELL_LENGTH = 200;
/** The browser wraps these files in a page of its own, which holds nothing of them. */
const SHOWN_IN_A_VIEWER = /^(?:image\/|application\/pdf)/i;

/** Reads the lease's URL with the engine that the site, or under `auto` the page, calls for. */
export async function readPage(access: Access, lease: Lease, mode: ReadMode): Promise<PageRead> {
  const { site, slot } = lease;
  await slot.traffic.choresDone();
  const kind = kindOf(lease.url);
  if (site.engine === 'advanced' || (site.engine === 'auto' && site.browserPages.includes(kind))) {
    return readInBrowser(access, lease, mode);
  }
  const wantsBrowser = (fetched: Fetched): boolean => site.engine === 'auto' && needsBrowser(lease, fetched);
  const fetched = await readByGet(access, lease, mode, wantsBrowser);
  if (!wantsBrowser(fetched)) return pageOf(lease, fetched);

  const generation = slot.current?.generation;
  const drawn = await readInBrowser(access, lease, mode);
  // A GET that failed only because the session had ended says nothing against GETs.
  const hasSameSession = slot.current?.generation === generation;
  const gained = isWall(fetched.look) || fetched.look.blocked || lengthOf(drawn.reading) !== fetched.look.textLength;
  if (hasSameSession && gained) await rememberBrowserPage(access.db, site, kind);
  return drawn;
}

/** Throws unless a GET brought a page that can be given to the caller. */
export function ensureContent(lease: Lease, { look, reading }: Fetched): void {
  const problem = look.blocked && reading instanceof KeyporterError ? reading : pageProblem(lease, look);
  if (problem) throw problem;
}

function pageOf(lease: Lease, fetched: Fetched): PageRead {
  return { url: lease.redactor.url(fetched.url.href), reading: contentOf(lease, fetched) };
}

function contentOf(lease: Lease, fetched: Fetched): Reading {
  ensureContent(lease, fetched);
  const { reading, look } = fetched;
  if (reading instanceof KeyporterError) throw reading;
  if (!isScriptDrawn(fetched) || look.textLength >= EMPTY_SHELL_LENGTH) return reading;
  throw new KeyporterError(
    'needs_browser',
    `A script draws this page, and ${lease.site.name} is set to the basic engine. Its owner can run ` +
      `\`keyporter site edit ${lease.site.id} --engine auto\`.`,
  );
}

function needsBrowser(lease: Lease, fetched: Fetched): boolean {
  const { look } = fetched;
  if (look.challenge || (look.status < 300 && !look.blocked && isScriptDrawn(fetched))) return true;
  // Nobody has chosen an engine for a site that a conversation added, and some servers turn away all but browsers.
  if (lease.site.conversationId && !lease.signedIn && (look.status === 403 || look.status >= 500)) return true;
  // Where only the browser can tell signed in from signed out, the login lives in storage that a GET does not carry.
  const probe = lease.slot.current?.probe;
  return probe?.by === 'browser' && suspicionOf(look, probe) === 'strong';
}

function readInBrowser(access: Access, lease: Lease, mode: ReadMode): Promise<PageRead> {
  return SitePage.during(SitePage.open(access, lease), async (page) => {
    const view = new AgentPage(page);
    const { look, value: html } = await arrive(access, page, lease.url, () => view.take((agent) => agent.html()));
    const [download] = page.browser.takeDownloads();
    const problem = download ? download.error : (view.offLimits() ?? pageProblem(lease, look));
    if (problem) throw problem;
    if (!download && SHOWN_IN_A_VIEWER.test(page.browser.tab.headers['content-type'] ?? '')) {
      await lease.slot.traffic.choresDone();
      return pageOf(lease, await readByGet(access, lease, mode, () => false));
    }
    const url = download?.url ?? page.browser.tab.url;
    const body = download?.bytes
      ? { bytes: download.bytes, contentType: undefined, fileName: download.name }
      : { bytes: Buffer.from(html), contentType: 'text/html; charset=utf-8' };
    const reading = await readDocument({ ...body, url, mode, redactor: lease.redactor });
    // A page that did nothing but try to leave is a redirect by another name.
    if (page.blocked && !download && lengthOf(reading) < EMPTY_SHELL_LENGTH) throw page.blocked.refusal;
    return { url: lease.redactor.url(url), reading };
  });
}

/** Pages that differ only in their ids are one kind, and need the same engine. */
function kindOf(url: URL): string {
  return (url.host + url.pathname.replace(/\/[^/.]*\d[^/.]*/g, '/*')).slice(0, 200);
}

function lengthOf(reading: Reading): number {
  return reading.kind === 'text' ? reading.signals.textLength : 0;
}
