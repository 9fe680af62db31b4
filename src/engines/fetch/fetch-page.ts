import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import { EMPTY_SESSION, type PageSigns, type SessionState, type StoredCookie } from '../../contract/session.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { type HttpClient, type HttpReply, headerOf } from '../../core/net/http.ts';
import { judgeRequest, type Reach } from '../../core/policy/reach.ts';
import { basicLoginFor } from '../../core/sites/logins.ts';
import { ownPart } from '../../core/sites/reach.ts';
import { navigationHeaders } from '../chromium/user-agent.ts';
import { noSignals, type ReadInput, type Reading, type ReadMode, type Template } from '../readable/document.ts';
import { readDocument } from '../readable/read.ts';
import { placeOf } from '../walls/judge.ts';
import { applySetCookies, cookieHeader, type Jar, LooseJar } from './jar.ts';
import { askedToPause, LONGEST_WAIT_MS, type Pace } from './pace.ts';
import { fileNameIn } from './sent-file.ts';

export interface FetchParts {
  http: HttpClient;
  pace: Pace;
}

export interface FetchOptions {
  /** Null asks as a stranger would, without the session or a Basic login. */
  jar: Jar | null;
  reach: Reach;
  mode: ReadMode;
  styles?: ReadInput['styles'];
  /** The headers with which a page's script asked for such an address. They go to that origin alone. */
  asPage?: { origin: string; headers: Record<string, string> };
  /** Why a hop that the reach allows is not followed all the same. */
  judgeLink?: (url: URL) => Promise<KeyporterError | undefined>;
}

/** A GET that has been followed to its end. */
export interface Fetched {
  url: URL;
  reply: HttpReply;
  /** The jar's cookies as the first request met them, and as these replies alone would have left them. */
  cookies: { before: StoredCookie[]; after: StoredCookie[] };
  signs: PageSigns;
  /** The page as an agent would get it, or why there is none: a redirect was refused, or the body is unreadable. */
  reading: Reading | KeyporterError;
}

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** For a session that has had no browser yet. */
const OWN_HEADERS = {
  accept: 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8',
  'accept-language': 'en-US,en;q=0.9',
  'user-agent': 'Mozilla/5.0 (compatible; Keyporter)',
};

/** The basic engine: one GET with the session's cookies, every hop judged before it is sent (promise 3). */
export async function fetchPage(parts: FetchParts, lease: Lease, asked: URL, options: FetchOptions): Promise<Fetched> {
  const userAgent = lease.session.current?.state.userAgent;
  const jar = options.jar ?? new LooseJar({ ...EMPTY_SESSION, ...(userAgent && { userAgent }) });
  const before = jar.state.cookies;
  let own = jar.state;
  let url = asked;
  for (let hops = 0; ; hops++) {
    const from = url;
    const usual = headersFor(lease, url, jar.state, options.jar !== null);
    const headers = url.origin === options.asPage?.origin ? { ...asScript(usual), ...options.asPage.headers } : usual;
    const reply = await getPolitely(parts, lease, url, headers);
    const setCookie = [reply.headers['set-cookie'] ?? []].flat();
    if (setCookie.length > 0) {
      own = applySetCookies(own, from, setCookie);
      // A page may echo the very cookie that it sets.
      if (options.jar) lease.redactor.addSession(own);
      await jar.update((state) => ownPart(lease.site, applySetCookies(state, from, setCookie)).state);
    }
    const cookies = { before, after: own.cookies };
    const location = REDIRECTS.has(reply.status) ? locationOf(reply) : undefined;
    const reading = location === undefined ? await read(lease, url, reply, options) : undefined;
    const target = location ?? (reading && 'signals' in reading ? reading.signals.refresh : undefined);
    const next = target === undefined ? undefined : URL.parse(target, url.href);
    if (reading && (!next || next.href === url.href)) {
      return { url, reply, cookies, reading, signs: signsOf(asked, url, reply, reading) };
    }
    const refusal = judgeHop(options.reach, next, hops) ?? (next && (await options.judgeLink?.(next)));
    if (refusal || !next) {
      const signs = { ...signsOf(asked, next ?? url, reply), blocked: true };
      return { url: next ?? url, reply, cookies, reading: refusal || badRedirect(), signs };
    }
    url = next;
  }
}

function judgeHop(reach: Reach, next: URL | null | undefined, hops: number): KeyporterError | undefined {
  if (hops >= LIMITS.redirects) {
    return new KeyporterError(
      'redirect_loop',
      `The page redirected ${LIMITS.redirects} times without arriving. Check the URL; if it is right, ` +
        "the site's owner can try `keyporter site reset`.",
    );
  }
  return next ? judgeRequest(reach, { url: next, method: 'GET', kind: 'page', redirected: true }) : undefined;
}

function badRedirect(): KeyporterError {
  return new KeyporterError('site_error', 'The site redirects to something that is not a URL. Try another page.');
}

/** Header bytes arrive one to a character, and browsers read those of a `Location` as UTF-8. */
function locationOf(reply: HttpReply): string | undefined {
  const location = headerOf(reply.headers, 'location');
  return location && Buffer.from(location, 'latin1').toString();
}

function headersFor({ login }: Lease, url: URL, state: SessionState, withLogin: boolean): Record<string, string> {
  const headers: Record<string, string> = state.userAgent
    ? navigationHeaders(state.userAgent, url)
    : { ...OWN_HEADERS };
  const cookie = cookieHeader(state, url);
  if (cookie) headers.cookie = cookie;
  const basic = withLogin && basicLoginFor(login, url);
  if (basic) headers.authorization = `Basic ${Buffer.from(`${basic.username}:${basic.password}`).toString('base64')}`;
  return headers;
}

/** The headers of a navigation, as a script's request has them. */
function asScript(headers: Record<string, string>): Record<string, string> {
  const { 'upgrade-insecure-requests': _upgrade, 'sec-fetch-user': user, ...rest } = headers;
  const fetchMetadata = { 'sec-fetch-site': 'same-origin', 'sec-fetch-mode': 'cors', 'sec-fetch-dest': 'empty' };
  return { ...rest, accept: '*/*', ...(user && fetchMetadata) };
}

/** Keeps to the site's rate, and sits out one short `Retry-After` rather than failing. */
async function getPolitely(
  parts: FetchParts,
  lease: Lease,
  url: URL,
  headers: Record<string, string>,
): Promise<HttpReply> {
  for (let attempt = 0; ; attempt++) {
    await parts.pace.take(lease.site);
    const reply = await parts.http.get(url, headers);
    const pauseMs = parts.pace.heed(lease.site, reply.status, headerOf(reply.headers, 'retry-after'));
    if (pauseMs === undefined) return reply;
    if (attempt > 0 || pauseMs > LONGEST_WAIT_MS) throw askedToPause(lease.site, pauseMs);
  }
}

type Manner = Pick<ReadInput, 'mode' | 'styles' | 'isCompared'>;

/** The same GET, read in another manner. */
export async function readAgain(lease: Lease, fetched: Fetched, manner: Manner): Promise<Fetched> {
  const { url, reply, signs } = fetched;
  const reading = await read(lease, url, reply, manner);
  return { ...fetched, reading, signs: { ...signsOf(url, url, reply, reading), moved: signs.moved } };
}

async function read(
  lease: Lease,
  url: URL,
  reply: HttpReply,
  { mode, styles, isCompared }: Manner,
): Promise<Reading | KeyporterError> {
  const contentType = headerOf(reply.headers, 'content-type');
  const input = {
    bytes: reply.body,
    contentType,
    url: url.href,
    fileName: fileNameIn(headerOf(reply.headers, 'content-disposition')),
    mode,
    styles,
    isCompared,
  };
  return readDocument({ ...input, redactor: lease.redactor }).catch(asRefusal);
}

function signsOf(asked: URL, url: URL, { status, headers }: HttpReply, reading?: Reading | KeyporterError): PageSigns {
  const { loginForm, signInLink, signOutLink, teaser, maintenance, textLength, ...signals } =
    reading && 'signals' in reading ? reading.signals : noSignals(0);
  const challenge = signals.challenge || headers['cf-mitigated'] === 'challenge';
  const place = placeOf(url);
  const moved = place !== placeOf(asked);
  const facts = { loginForm, signInLink, signOutLink, challenge, confirmation: signals.confirmation };
  return { status, place, moved, blocked: false, ...facts, teaser, maintenance, textLength };
}

/** What the page is built with, if a script, a frame or a style sheet could make it other than its HTML says. */
export function templateIn({ reading }: Pick<Fetched, 'reading'>): Template | undefined {
  return 'template' in reading ? reading.template : undefined;
}
