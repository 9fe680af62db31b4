import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';

/** The proxy's answer to one CONNECT. */
export interface TunnelAnswer {
  status: number;
  /** Its `Proxy-Authenticate`. */
  challenge?: string | undefined;
  /** The tunnel, if it made one. */
  socket?: Socket;
}

export type AskProxy = (authority: string, withLogin: boolean) => Promise<TunnelAnswer>;

/** For this long after the login was taken, connections do not wait for each other. */
const TRUSTED_MS = 10_000;
/** A rejection comes at once. A longer silence is the site's, and must not hold up the others. */
const TURN_MS = 3000;
const CLOSED_HOST_MS = 10 * 60_000;
const MOST_REJECTIONS = 2;
const MOST_WITNESSES = 5;

/** Tinyproxy rejects a login with 401. */
export function wantsLogin({ status }: TunnelAnswer): boolean {
  return status === 407 || status === 401;
}

/**
 * Keeps a rejected password from being sent again and again, which locks a company's account (promise 6).
 *
 * One rejection does not settle it, since Squid also answers 407 where a good login may not go. So the login is then
 * tried where it has worked, and given up if it fails there too, or at a second host.
 */
export class ProxyLogin {
  readonly #ask: AskProxy;
  readonly #inTurn = pLimit(1);
  readonly #judging = pLimit(1);
  /** The hosts that it has lately opened. */
  readonly #witnesses = new LRUCache<string, true>({ max: MOST_WITNESSES });
  readonly #closedHosts = new LRUCache<string, TunnelAnswer>({ max: 1000, ttl: CLOSED_HOST_MS });
  /** Since it was last known to be good, the latest first. */
  #rejections: { authority: string; answer: TunnelAnswer }[] = [];
  #trustedUntil = 0;

  constructor(ask: AskProxy) {
    this.#ask = ask;
  }

  /** False while a 407 may mean that the password is wrong. */
  get isGood(): boolean {
    return this.#rejections.length === 0;
  }

  /** The proxy's answer, or the rejection that it gave earlier. */
  open(authority: string): Promise<TunnelAnswer> {
    return new Promise((resolve) => {
      void this.#inTurn(async () => {
        await this.#judging(() => undefined);
        const answer = this.#try(authority);
        resolve(answer);
        if (performance.now() < this.#trustedUntil) return;
        await Promise.race([answer.catch(() => undefined), sleep(TURN_MS, undefined, { ref: false })]);
      });
    });
  }

  /** Sends a rejected login once more, for a person who asks. Gives the answer if it is still rejected. */
  recheck(): Promise<TunnelAnswer | undefined> {
    return this.#judging(async () => {
      const [likeliest] = [...this.#witnesses.keys(), this.#rejections.at(-1)?.authority];
      const answer = !this.isGood && likeliest && (await this.#peek(likeliest, true));
      if (answer && wantsLogin(answer)) return answer;
      this.#rejections = [];
      this.#closedHosts.clear();
      return undefined;
    });
  }

  async #try(authority: string): Promise<TunnelAnswer> {
    const known = this.#isGivenUp ? this.#rejections[0]?.answer : this.#closedHosts.get(authority);
    if (known) return known;
    const answer = await this.#ask(authority, true);
    if (wantsLogin(answer)) {
      this.#trustedUntil = 0;
      await this.#judging(() => this.#judge(authority, answer));
    } else if (answer.socket) {
      this.#witnesses.set(authority, true);
      if (!this.isGood && (await this.#needsLogin(authority))) this.#rejections = [];
      if (this.isGood) this.#trustedUntil = performance.now() + TRUSTED_MS;
    }
    return answer;
  }

  get #isGivenUp(): boolean {
    return this.#rejections.length >= MOST_REJECTIONS;
  }

  async #judge(authority: string, answer: TunnelAnswer): Promise<void> {
    if (this.#isGivenUp) return;
    this.#closedHosts.set(authority, answer);
    const second = await this.#askWitness(authority).catch(() => undefined);
    if (second?.answer.socket) this.#rejections = [];
    else this.#rejections.unshift(...(second && wantsLogin(second.answer) ? [second] : []), { authority, answer });
  }

  async #askWitness(except: string): Promise<{ authority: string; answer: TunnelAnswer } | undefined> {
    for (const authority of [...this.#witnesses.keys()].filter((each) => each !== except)) {
      if (await this.#needsLogin(authority)) return { authority, answer: await this.#peek(authority, true) };
    }
    return undefined;
  }

  /** A host that is open without a login says nothing of the login. */
  #needsLogin(authority: string): Promise<boolean> {
    return this.#peek(authority, false).then(wantsLogin, () => false);
  }

  async #peek(authority: string, withLogin: boolean): Promise<TunnelAnswer> {
    const answer = await this.#ask(authority, withLogin);
    answer.socket?.destroy();
    return answer;
  }
}
