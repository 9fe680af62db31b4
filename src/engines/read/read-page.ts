import { asRefusal, type ErrorCode, isNetworkFailure, KeyporterError } from '../../contract/errors.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { Dropped } from '../../core/net/http.ts';
import type { Engines } from '../engines.ts';
import { type Fetched, templateIn } from '../fetch/fetch-page.ts';
import { asDropped, mayBeFilter } from '../fetch/filters.ts';
import { fileIn } from '../fetch/sent-file.ts';
import type { ReadMode } from '../readable/document.ts';
import { screenFile } from '../readable/read.ts';
import { confirmationAsked } from '../session/confirm.ts';
import { SitePage } from '../session/site-page.ts';
import type { RunFile } from '../view/run-files.ts';
import { suspicionOf } from '../walls/judge.ts';
import { isActionLink } from '../writes/links.ts';
import { arrive } from './arrive.ts';
import { readChangeable } from './compare.ts';
import { findSource } from './data-sources.ts';
import { ensureContent, type Found, fileOf, isEmpty, type PageRead, pageOf } from './page-read.ts';
import { readByGet } from './read-by-get.ts';
import { readData } from './read-data.ts';
import { readInBrowser } from './read-in-browser.ts';
import { ensureReadOnly } from './read-only.ts';

const WITHOUT_BROWSER = new Set<ErrorCode>([
  'browser_missing',
  'browser_busy',
  'browser_crashed',
  'browser_timeout',
  'page_too_complex',
]);

/** Reads the lease's URL with the engine that the site, or under `auto` the page, calls for. */
export async function readPage(engines: Engines, lease: Lease, mode: ReadMode): Promise<Found> {
  await ensureReadOnly(engines, lease);
  const page = await readWithEngine(engines, lease, mode);
  await ensureNotWithheld(engines, lease, URL.parse(page.url));
  if ('signals' in page.reading && page.reading.signals.teaser)
    return { ...page, notes: [...page.notes, teaserNote(lease)] };
  if (!isEmpty(page.reading)) return page;
  const way = 'template' in page.reading ? ' If it should, use browser_open and browser_screenshot.' : '';
  return { ...page, notes: [...page.notes, `There is no text at this address.${way}`] };
}

/** It goes by where the redirects ended, since any address may lead there. */
async function ensureNotWithheld(engines: Engines, lease: Lease, url: URL | null): Promise<void> {
  const withheld = await engines.confirmations.judgePage(lease, url ?? lease.url);
  if (withheld) throw withheld;
}

function asksAgain(lease: Lease, { signs, url }: Fetched): boolean {
  return confirmationAsked(lease, signs, url) !== undefined;
}

/** A GET that must stay one. Like a sign-in, a confirmation on its way takes a browser all the same. */
async function confirmedGet(engines: Engines, lease: Lease, mode: ReadMode): Promise<Fetched> {
  const fetched = await readByGet(engines, lease, { mode });
  if (!asksAgain(lease, fetched)) return fetched;
  const pass = (page: SitePage): Promise<unknown> => arrive(engines, page, lease.url, () => page.capture());
  await SitePage.during(SitePage.open(engines, lease, 'read'), pass);
  const again = await readByGet(engines, lease, { mode });
  if (!asksAgain(lease, again)) return again;
  const detail = 'To a plain GET this page asks for the password again, so only the browser can read it.';
  throw new KeyporterError('needs_browser', `${detail} Use browser_open, which takes the auto or advanced engine.`);
}

function teaserNote({ signedIn }: Lease): string {
  const why = signedIn ? 'The session is fine, so the account may not cover it.' : 'This run is signed out.';
  return `The page asks to subscribe or sign in to read on, so this may be only its opening. ${why}`;
}

async function readWithEngine(engines: Engines, lease: Lease, mode: ReadMode): Promise<Found> {
  const { site, session } = lease;
  const known = engines.templates.of(site);
  if (site.engine === 'basic') {
    const remedy = `Its owner can run \`keyporter site edit ${site.id} --engine auto\`.`;
    const fetched = await confirmedGet(engines, lease, mode);
    return fileOf(lease, fetched) ?? undrawn(lease, fetched, `${site.name} is set to the basic engine. ${remedy}`);
  }
  const source = known.filters.stopsGets(lease.url) ? undefined : await findSource(engines, lease);
  const data = source && (await readData(engines, lease, source, mode));
  if (data) return data;
  if (site.engine === 'advanced' || known.isBrowserOnly(lease.url)) return readInBrowser(engines, lease, mode);

  const mayTryBrowser = !known.isRefusedToBoth(lease.url) && !isActionLink(lease.url);
  const isFiltered = ({ signs }: Fetched): boolean =>
    mayTryBrowser && !signs.challenge && (mayBeFilter(signs, session.current?.probe) || signs.status === 503);
  // A refusal that has changed cookies is judged first, which gives the session back what it needs.
  const isForBrowser = (fetched: Fetched): boolean =>
    needsBrowser(lease, fetched) || (isFiltered(fetched) && fetched.cookies.after === fetched.cookies.before);
  const fetched = await readByGet(engines, lease, { mode, styles: known.styles, isForBrowser }).catch(asDropped);
  if (fetched instanceof Dropped) return pastFilter(engines, lease, mode, fetched);
  if (isFiltered(fetched)) return pastFilter(engines, lease, mode);
  if (needsBrowser(lease, fetched)) {
    const generation = session.current?.generation;
    const drawn = await readInBrowser(engines, lease, mode);
    // A GET that failed only because the session had ended says nothing against GETs.
    if (session.current?.generation === generation) known.noteBrowserOnly(lease.url);
    return drawn;
  }
  // Only the browser can tell whether the form is shown, and answer it.
  if (asksAgain(lease, fetched)) return readInBrowser(engines, lease, mode, fetched.signs.moved ? {} : { fetched });
  const file = fileOf(lease, fetched);
  if (file) return file;
  const template = templateIn(fetched);
  if (!template || fetched.signs.status >= 300 || fetched.signs.blocked) return pageOf(lease, fetched);
  return readChangeable(engines, lease, { fetched, template, mode }).catch((error: unknown) => {
    if (!(error instanceof KeyporterError) || !WITHOUT_BROWSER.has(error.code)) throw error;
    return undrawn(lease, fetched, `it could not be drawn. ${error.message}`);
  });
}

/** Tries the browser where a GET was dropped or refused. It is what it says it is, and a bot check still stops it. */
async function pastFilter(engines: Engines, lease: Lease, mode: ReadMode, dropped?: Dropped): Promise<Found> {
  const { site, session, url } = lease;
  // A link that does something may have done it.
  if (dropped && isActionLink(url)) throw dropped;
  const known = engines.templates.of(site);
  const generation = session.current?.generation;
  const drawn = await readInBrowser(engines, lease, mode).catch(asRefusal);
  if (!(drawn instanceof KeyporterError)) {
    if (dropped || session.current?.generation === generation) known.filters.note(url);
    return drawn;
  }
  const lacksBrowser = WITHOUT_BROWSER.has(drawn.code);
  if (dropped) throw lacksBrowser || isNetworkFailure(drawn) ? dropped : drawn;
  known.noteRefusedToBoth(url);
  if (lacksBrowser) return readWithEngine(engines, lease, mode);
  throw drawn;
}

/** A GET that may be less or more than a person sees says so, and is refused if all of the page is up to its scripts. */
function undrawn(lease: Lease, fetched: Fetched, cause: string): PageRead {
  const page = pageOf(lease, fetched);
  const template = templateIn(fetched);
  if (template?.hasScripts && isEmpty(page.reading))
    throw new KeyporterError('needs_browser', `A script draws this page, and ${cause}`);
  const note = `This is the page's HTML, without what its scripts and style sheets add or hide: ${cause}`;
  return template ? { ...page, notes: [note] } : page;
}

/** Whether a GET was turned away where a browser may not be. */
function needsBrowser(lease: Lease, { signs }: Fetched): boolean {
  if (signs.challenge) return true;
  // Nobody has chosen an engine for a provisional site, and some servers turn away all but browsers.
  if (lease.site.addedIn && !lease.signedIn && (signs.status === 403 || signs.status >= 500)) return true;
  // Where only the browser can tell signed in from signed out, the login lives in storage that a GET does not carry.
  const probe = lease.session.current?.probe;
  return probe?.by === 'browser' && suspicionOf(signs, probe) === 'strong';
}

/** The bytes behind the lease's URL, for a member to save. Like a run's file, they carry no secret out. */
export async function readFile(engines: Engines, lease: Lease): Promise<{ bytes: Uint8Array; isMasked: boolean }> {
  await ensureReadOnly(engines, lease);
  const { name, bytes } = await bytesAt(engines, lease);
  const masked = await screenFile({ bytes, name, redactor: lease.redactor });
  return { bytes: masked ?? bytes, isMasked: masked !== undefined };
}

/** The browser hands over a file that a filter keeps from a GET, but not the source of a web page. */
async function bytesAt(engines: Engines, lease: Lease): Promise<RunFile> {
  const fetched = await confirmedGet(engines, lease, 'full').catch(asDropped);
  const isDropped = fetched instanceof Dropped;
  const mayTryBrowser = lease.site.engine !== 'basic' && !isActionLink(lease.url);
  if (mayTryBrowser && (isDropped || mayBeFilter(fetched.signs, lease.session.current?.probe))) {
    const { file } = await pastFilter(engines, lease, 'full', isDropped ? fetched : undefined);
    if (file) return file;
    const detail = 'The site gives this page only to the browser, so its source cannot be saved. Read it instead.';
    throw new KeyporterError('needs_browser', detail);
  }
  if (isDropped) throw fetched;
  ensureContent(lease, fetched);
  return { name: fileIn(fetched.url, fetched.reply, lease.redactor)?.name ?? '', bytes: fetched.reply.body };
}
