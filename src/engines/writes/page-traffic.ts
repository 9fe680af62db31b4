import type { KeyporterError } from '../../contract/errors.ts';
import type { Effect, RequestJudge, WireRequest } from '../../contract/traffic.ts';
import { isActionLink } from '../../core/policy/action-link.ts';
import { signsOut } from '../../core/policy/sign-out.ts';
import type { Pressed } from './pressed.ts';

/** Tells what the requests of one window do, from each request and from what led up to it. */
export class PageTraffic {
  readonly #drawn = new Set<string>();
  #isTouched = false;
  #isConfirmed = false;

  /** Call it once for each request, hop and message, under every grant: it learns how the page draws itself. */
  effectOf({ method, url, type }: WireRequest): Effect {
    const kind = `${method} ${url.pathname}`;
    if (type !== 'asset' && signsOut(url.href)) return { is: 'account', kind, reason: 'it signs out' };
    if (method === 'GET' || method === 'HEAD' || method === 'OPTIONS') {
      const acts = type !== 'asset' && (this.#isConfirmed || (type === 'document' && isActionLink(url)));
      return acts ? { is: 'write', kind, reason: 'a link that acts' } : { is: 'read', kind, reason: `a ${method}` };
    }
    if (type === 'beacon') return { is: 'noise', kind, reason: 'a beacon' };
    if (!this.#isTouched && type !== 'document' && /^(?:POST|SEND)$/.test(method)) this.#drawn.add(kind);
    return this.#drawn.has(kind)
      ? { is: 'read', kind, reason: 'the page draws itself with it' }
      : { is: 'write', kind, reason: `a ${method}` };
  }

  /** Holds a script's request to the path limits in `rules`, unless the page draws itself with it. Call it first. */
  judgeData(request: WireRequest, rules: RequestJudge): KeyporterError | undefined {
    const isPrompted = request.type === 'data' && this.#isTouched;
    return isPrompted ? rules({ ...request, kind: 'frame' }) : undefined;
  }

  /** A top document has committed. */
  noteDocument(_url: string): void {
    this.#isTouched = false;
    this.#isConfirmed = false;
  }

  /** Input is about to be delivered. `pressedOf` in chromium/page/pressed.ts describes its target. */
  noteGesture(pressed?: Pressed): void {
    this.#isTouched = true;
    this.#isConfirmed = pressed?.confirms ?? false;
  }

  /** A `confirm()` or `prompt()` dialog is about to be accepted. */
  noteConfirmation(): void {
    this.#isConfirmed = true;
  }

  /** The page has settled after a load or a step. */
  noteAtRest(): void {
    this.#isConfirmed = false;
  }
}
