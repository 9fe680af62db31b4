import type { Protocol } from 'devtools-protocol';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { type HttpClient, type HttpReply, headerOf } from '../../core/net/http.ts';
import { type Boundary, insideBoundary } from '../../core/policy/boundary.ts';
import { headersOf } from '../chromium/freshness.ts';
import type { KeptReply } from '../chromium/guard.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';

interface KeptFile extends KeptReply {
  /** The headers that ask whether it has changed. None for a file whose name is a hash of its content. */
  condition: Record<string, string> | undefined;
}

const KEPT_BYTES = 24 * 2 ** 20;
/** Handing a larger file to Chromium takes longer than Chromium's own question about it. */
const LARGEST_ASKED_BYTES = 128 * 2 ** 10;
const AT_ONCE = 16;
/** A site that refuses strangers this many files keeps them all behind its sign-in. */
const MOST_REFUSALS = 3;
const HASHED_NAME = /[.-](?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{8,}(?:\.\w+)?\.(?:js|css)$/;
const OF_THE_TRANSFER = /^(?:content-(?:encoding|length)|transfer-encoding|connection|keep-alive|set-cookie)$/;

/**
 * The public files of one site that a browser would ask about one after the other on every load: scripts, styles and
 * templates. A load gets them at once, and the site is asked about them meanwhile, with no cookie. If one has changed,
 * the page is loaded again, so no result rests on an old file.
 */
export class KeptFiles {
  readonly #http: HttpClient;
  readonly #domains: Boundary;
  readonly #files = new LRUCache<string, KeptFile>({
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ body = '' }) => body.length + 1000,
  });
  readonly #tried = new LRUCache<string, true>({ max: 5000 });
  readonly #limit = pLimit(AT_ONCE);
  #refusals = 0;

  constructor(http: HttpClient, domains: Boundary) {
    this.#http = http;
    this.#domains = domains;
  }

  /** @param load Loads a page in the window and lets it settle. It is run again if it was given a file that has changed. */
  async during(window: SiteBrowser, load: (again: boolean) => Promise<void>): Promise<void> {
    const headers = { 'user-agent': window.targets.userAgent };
    const checks = new Map<string, Promise<boolean>>();
    const seen: Protocol.Network.Response[] = [];
    window.guard.standIn = (url) => {
      const { condition, ...file } = this.#files.get(url) ?? {};
      if (condition && !checks.has(url)) checks.set(url, this.#isUnchanged(url, { ...headers, ...condition }));
      return 'responseCode' in file ? file : undefined;
    };
    const stopListening = window.tab.session.on(
      'Network.responseReceived',
      (event) => isWorthKeeping(event) && seen.push(event.response),
    );
    try {
      await load(false);
    } finally {
      window.guard.standIn = undefined;
      stopListening();
    }
    if ((await Promise.all(checks.values())).includes(false)) await load(true);
    for (const response of seen) void this.#limit(() => this.#keep(response, headers)).catch(() => undefined);
  }

  /** One that has changed is not kept again: it may change on every load. */
  async #isUnchanged(url: string, headers: Record<string, string>): Promise<boolean> {
    const reply = await this.#limit(() => this.#http.get(new URL(url), headers)).catch(() => undefined);
    const isSame = reply?.status === 304 || (reply?.status === 200 && base64Of(reply) === this.#files.get(url)?.body);
    if (!isSame) this.#files.delete(url);
    return isSame;
  }

  /** It is kept only if a stranger is given the very version that the page was. */
  async #keep(response: Protocol.Network.Response, headers: Record<string, string>): Promise<void> {
    const url = new URL(response.url);
    if (this.#tried.has(url.href) || this.#refusals >= MOST_REFUSALS || !insideBoundary(this.#domains, url)) return;
    this.#tried.set(url.href, true);
    const reply = await this.#http.get(url, headers);
    if (reply.status !== 200) return void this.#refusals++;
    const given = headersOf(response);
    const [etag, modified] = [given.get('etag'), given.get('last-modified')];
    const isSame = ['etag', 'last-modified', 'content-type'].every(
      (name) => headerOf(reply.headers, name) === given.get(name),
    );
    if (!isSame || /cookie|authorization|\*/i.test(given.get('vary') ?? '')) return;
    const question = etag ? 'if-none-match' : 'if-modified-since';
    const version = etag ?? modified;
    if (version && reply.body.length > LARGEST_ASKED_BYTES) return;
    const condition = version ? { [question]: version } : undefined;
    this.#files.set(url.href, { ...answerOf(reply), condition });
  }
}

/** Whether it is a file, and one that Chromium's own cache would not give out unasked. */
function isWorthKeeping({ type, response }: Protocol.Network.ResponseReceivedEvent): boolean {
  const headers = headersOf(response);
  const control = headers.get('cache-control') ?? '';
  if (response.status !== 200 || /no-store/i.test(control)) return false;
  const isCode = type === 'Script' || type === 'Stylesheet';
  const isDated = headers.has('last-modified');
  if (!isDated && !headers.has('etag')) return isCode && control === '' && HASHED_NAME.test(response.url);
  const isTemplate =
    (type === 'XHR' || type === 'Fetch') && isDated && /^[^?]+\.(?:html?|ejs|hbs|tpl)$/.test(response.url);
  const isAskedAbout =
    /no-cache|max-age=0|^(?!.*max-age).*must-revalidate/i.test(control) || (control === '' && !isDated);
  return isTemplate || (isCode && isAskedAbout);
}

function base64Of({ body }: HttpReply): string {
  return Buffer.from(body).toString('base64');
}

/** A reply that the gateway got, as a browser is given it. Its cookies are in the jar already. */
export function answerOf(reply: HttpReply): KeptReply {
  const responseHeaders = Object.entries(reply.headers).flatMap(([name, values]) =>
    OF_THE_TRANSFER.test(name) ? [] : [values ?? []].flat().map((value) => ({ name, value })),
  );
  return { responseCode: reply.status, responseHeaders, body: base64Of(reply) };
}
