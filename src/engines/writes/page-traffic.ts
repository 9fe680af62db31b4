import { LRUCache } from 'lru-cache';
import { getDomain } from 'tldts';
import type { KeyporterError } from '../../contract/errors.ts';
import type { Effect, RequestJudge, WireRequest } from '../../contract/traffic.ts';
import { accountChangeOf, isSignOut, labelSignsOut } from './account.ts';
import { type Call, callOf, kindOf, SAFE_METHOD, verbIn } from './call.ts';
import { pagesOfData, routeOf } from './data-places.ts';
import { Drawing, keyOf } from './drawing.ts';
import { carriesNonce, labelDestroys, labelSaves, saysItActs } from './links.ts';
import { echoesAddress, isUpkeep } from './messages.ts';
import { isNoise } from './noise.ts';
import { type Pressed, SEARCH_FIELD } from './pressed.ts';
import { renewsSession } from './renewal.ts';
import { signsOut } from './sign-out.ts';
import { asksForList, chooses, isId, isStaticFile, verbOf, wordsOf } from './words.ts';

type Verdict = Omit<Effect, 'kind'>;

const read = (reason: string): Verdict => ({ is: 'read', reason });
const write = (reason: string): Verdict => ({ is: 'write', reason });
const DRAWS = read('the page draws itself with it');
const SIGNS_OUT: Verdict = { is: 'account', reason: 'it signs out' };

const CHANGING_SQL =
  /(?:^|;)\s*(?:insert\s+into|replace\s+into|update\s+\S+\s+set|delete\s+from|truncate\s|(?:drop|alter|create)\s+(?:table|database|schema|user|index|view))/i;
const REMEMBERED = { max: 1000 };

/** Tells what the requests of one window do, from each request and from what led up to it. */
export class PageTraffic {
  readonly #drawing = new Drawing();
  /** The exact endpoints that granted pages have drawn themselves from. */
  readonly #sources = new LRUCache<string, true>(REMEMBERED);
  /** What a gesture has tried to write. A page that keeps it and tries again as it loads is not drawing itself. */
  readonly #written = new LRUCache<string, true>(REMEMBERED);
  /** Links that ask first. Their own dialog may follow them a gesture later, and the agent may open them directly. */
  readonly #asking = new LRUCache<string, true>(REMEMBERED);
  readonly #calls = new WeakMap<WireRequest, Call>();
  #page: URL | undefined;
  #pressed: Pressed | undefined;
  /** `loading` lasts from a new document until it rests or is touched, and `routing` as long from a new route. */
  #phase: 'loading' | 'routing' | 'stepping' | 'resting' = 'loading';
  #isTouched = false;
  #isConfirmed = false;
  #isOffLimits = false;

  /** Call it once for each request, hop and message, under every grant: it learns how the page draws itself. */
  effectOf(request: WireRequest): Effect {
    const call = this.#callOf(request);
    const kind = kindOf(call, this.#isThirdParty(request));
    const verdict = this.#judge(call);
    if (verdict.is !== 'write') return { ...verdict, kind };
    if (this.#isTouched && verbIn(call) !== 'read') this.#written.set(keyOf(call), true);
    // What was confirmed has been seen, and the GETs after it only redraw.
    if (!SAFE_METHOD.test(call.method)) this.#isConfirmed = false;
    const change = accountChangeOf(call, this.#pressed, this.#page);
    return change ? { is: 'account', reason: change, kind } : { ...verdict, kind };
  }

  /** Holds a script's request to the path limits in `rules`, unless a granted page draws itself with it. Call it first. */
  judgeData(request: WireRequest, rules: RequestJudge): KeyporterError | undefined {
    if (request.type !== 'data' || isStaticFile(request.url)) return undefined;
    const refusals = pagesOfData(request.url, this.#page).map((url) => rules({ ...request, url, kind: 'frame' }));
    if (refusals.some((refusal) => refusal?.code !== 'path_not_granted')) return undefined;
    const call = this.#callOf(request);
    const source = `${request.url.origin}${request.url.pathname} ${call.operations}`;
    if (this.#drawsGrantedPage(call)) this.#sources.set(source, true);
    return this.#sources.has(source) || renewsSession(call, this.#label) || this.#isNoise(call)
      ? undefined
      : refusals[0];
  }

  /** A gesture may have led to a new route, which draws itself with what the gesture itself could not load or post. */
  turnsOnRoute({ type, method }: WireRequest, hasPathLimits: boolean): boolean {
    return type === 'data' && this.#phase === 'stepping' && (method === 'POST' || (hasPathLimits && method === 'GET'));
  }

  /** A top document has committed. */
  noteDocument(url: string): void {
    this.#page = URL.parse(url) ?? undefined;
    this.#phase = 'loading';
    this.#pressed = undefined;
    this.#isTouched = this.#isConfirmed = this.#isOffLimits = false;
  }

  /** The top document has a new address, as after `pushState`. */
  noteRoute(url: URL, isGranted: boolean): void {
    const isNew = this.#page !== undefined && routeOf(url) !== routeOf(this.#page);
    this.#page = url;
    this.#isOffLimits = !isGranted;
    if (isNew && isGranted && this.#phase !== 'loading') this.#phase = 'routing';
  }

  /** Input is about to be delivered. `pressedOf` in chromium/page/pressed.ts describes its target. */
  noteGesture(pressed?: Pressed): void {
    this.#phase = 'stepping';
    this.#isTouched = true;
    this.#pressed = pressed;
    this.#isConfirmed = pressed?.confirms ?? false;
    const address = pressed?.confirms ? URL.parse(pressed.address ?? '') : null;
    if (address && withoutFragment(address) !== withoutFragment(this.#page))
      this.#asking.set(withoutFragment(address), true);
  }

  /** A `confirm()` or `prompt()` dialog is about to be accepted. */
  noteConfirmation(): void {
    this.#phase = 'stepping';
    this.#isTouched = this.#isConfirmed = true;
  }

  /** The page has settled after a load or a step. */
  noteAtRest(): void {
    this.#phase = 'resting';
  }

  get #label(): string {
    return this.#pressed?.label ?? '';
  }

  #callOf(request: WireRequest): Call {
    const call = this.#calls.get(request) ?? callOf(request);
    this.#calls.set(request, call);
    return call;
  }

  #judge(call: Call): Verdict {
    const { request, method, graphql } = call;
    const isGet = SAFE_METHOD.test(method);
    if (isGet && request.type !== 'document' && isPartOfPage(request)) return read('a file of the page');
    if (method === 'OPTIONS') return read('a preflight');
    if (isSignOut(call)) return SIGNS_OUT;
    if (renewsSession(call, this.#label)) return read('it renews the session');
    if (call.isOverridden) return write(`a ${method} under another method`);
    if (graphql?.some(({ type }) => type === 'mutation')) return write('a GraphQL mutation');
    if (isGet) return this.#judgeGet(call);
    if (request.type === 'document') return write('a posted form');
    if (method !== 'POST' && method !== 'SEND') return write(`a ${method}`);
    const isQuery = graphql?.every(({ type }) => type !== 'unknown');
    if (isQuery && verbIn({ ...call, operations: [] }) !== 'write') return read('a GraphQL query');
    if (this.#isNoise(call)) return { is: 'noise', reason: 'it only measures or reports' };
    return this.#judgeSent(call);
  }

  #judgeGet(call: Call): Verdict {
    const { url, type, redirected } = call.request;
    const isDocument = type === 'document';
    if (saysItActs(url)) return write('its address says that it changes something');
    if (call.fields.some(({ name, value }) => /sql/i.test(name) && CHANGING_SQL.test(value)))
      return write('SQL that changes data');
    if (this.#asking.has(withoutFragment(url)) && !redirected) return write('a link that asks for confirmation');
    if (!isDocument && (!this.#isTouched || this.#drawing.repeats(call))) return this.#draws(call);
    const prompted = this.#judgeByGesture(call);
    if (prompted) return prompted;
    const isExcused = isDocument ? this.#isSearch(call) : type === 'asset' || verbIn(call) === 'read';
    if (carriesNonce(url) && !isExcused) return write('its address carries a nonce');
    if (type === 'data') this.#drawing.learn(call);
    // A frame that a gesture loads draws itself as a new route does.
    const isOwnFrame = call.request.kind === 'frame' && !this.#isThirdParty(call.request);
    if (isOwnFrame && this.#phase === 'stepping') this.#phase = 'routing';
    return read(`a ${call.method}`);
  }

  /** What a GET does that says nothing itself, going by what was pressed. */
  #judgeByGesture(call: Call): Verdict | undefined {
    const { url, type, redirected } = call.request;
    const isDocument = type === 'document';
    if (redirected || call.graphql || (type === 'asset' && url.search === '')) return undefined;
    // A reload only shows, and once the step is over a navigation is the agent's own.
    if (isDocument && (this.#phase === 'resting' || withoutFragment(url) === withoutFragment(this.#page)))
      return undefined;
    if (this.#isConfirmed) {
      if (isDocument) this.#asking.set(withoutFragment(url), true);
      return write('it follows a confirmation');
    }
    if (this.#phase !== 'stepping' || (!isDocument && verbIn(call) === 'read')) return undefined;
    if (labelSignsOut(this.#label)) return SIGNS_OUT;
    return labelDestroys(this.#label) ? write('what was pressed says that it destroys') : undefined;
  }

  /** A script's POST, or a message. */
  #judgeSent(call: Call): Verdict {
    const { request, body, fields } = call;
    const isMessage = request.type === 'message';
    if ((isMessage || request.url.searchParams.has('EIO')) && isUpkeep(call)) return read('a subscription or a ping');
    const verb = verbIn(call);
    if (verb === 'write') return write('its name says that it changes something');
    if (body.hasFile) return write('an upload');
    if (fields.some(({ name, value }) => /sql|query|statement|body/i.test(name) && CHANGING_SQL.test(value)))
      return write('SQL that changes data');
    if (request.type === 'beacon')
      return this.#isTouched ? write('a beacon') : { is: 'noise', reason: 'a beacon that nothing set off' };
    const isSaving = verb !== 'read' && this.#phase === 'stepping' && (this.#isConfirmed || labelSaves(this.#label));
    if (this.#drawing.repeats(call, isSaving)) return DRAWS;
    if (!this.#written.has(keyOf(call)) && this.#isDrawing(call, verb === 'read')) return this.#draws(call);
    return write(
      isMessage
        ? 'a message that the page does not draw itself with'
        : 'a POST that the page does not draw itself with',
    );
  }

  /** The further a call is from a fresh load, the more it must say for itself. */
  #isDrawing(call: Call, isNamedRead: boolean): boolean {
    const isMessage = call.request.type === 'message';
    if (this.#phase === 'loading' || (!this.#isTouched && (isMessage || isNamedRead))) return true;
    if (this.#isConfirmed || verbOf(this.#label) === 'write') return false;
    if (this.#phase !== 'routing') return false;
    const names = call.fields.map(({ name }) => name);
    if (isNamedRead || (asksForList(names) && names.every(chooses))) return true;
    return isMessage && this.#page !== undefined && echoesAddress(call, this.#page);
  }

  #draws(call: Call): Verdict {
    if (call.request.type !== 'asset') this.#drawing.learn(call);
    return DRAWS;
  }

  /** Some search forms send the token that their site puts in every form. */
  #isSearch({ fields, operations }: Call): boolean {
    const isForm =
      this.#phase === 'stepping' && (this.#pressed?.fields ?? []).some(({ name }) => SEARCH_FIELD.test(name));
    return isForm && operations.length === 0 && fields.some(({ name }) => SEARCH_FIELD.test(name));
  }

  #drawsGrantedPage({ segments }: Call): boolean {
    if (this.#isOffLimits) return false;
    // A bare fragment passes for a place on the page, but a script may take it for the name of a tab.
    const fragment = this.#page && routeOf(this.#page) === this.#page.pathname ? wordsOf(this.#page.hash) : [];
    if (segments.some((segment) => wordsOf(segment).some((word) => fragment.includes(word)))) return false;
    return !this.#isTouched || this.#phase === 'routing';
  }

  #isNoise(call: Call): boolean {
    const isThirdParty = this.#isThirdParty(call.request);
    return isNoise(call, { isThirdParty, isLoading: this.#phase === 'loading', label: this.#label });
  }

  #isThirdParty({ url, kind }: WireRequest): boolean {
    const siteOf = ({ hostname }: URL): string => getDomain(hostname, { allowPrivateDomains: true }) ?? hostname;
    return kind !== 'page' && Boolean(this.#page?.hostname) && siteOf(url) !== siteOf(this.#page ?? url);
  }
}

/** What a GET of an address does, with no page around it. */
export function effectOfLink(url: URL): Effect {
  const request = { url, method: 'GET', kind: 'page', type: 'document', redirected: false, headers: {} } as const;
  return new PageTraffic().effectOf({ ...request, body: new Uint8Array() });
}

/** `logout.svg` and the template `deleteDialog.html` are only named after what they show. */
function isPartOfPage({ url }: WireRequest): boolean {
  const isVersioned = [...url.searchParams.keys()].every((name) => /^(?:v|ver|version|t|s|_|[\da-f]+)$/.test(name));
  const isTemplate = url.pathname.endsWith('.html') && !url.pathname.split('/').some(isId) && !signsOut(url.href);
  return isVersioned && (isStaticFile(url) || isTemplate);
}

function withoutFragment(url: URL | undefined): string {
  return url?.href.replace(/#.*/s, '') ?? '';
}
