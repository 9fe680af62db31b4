import { randomInt } from 'node:crypto';
import type { Secret } from '../../contract/secret.ts';
import type { SessionState } from '../../contract/session.ts';
import { isMaskedByFieldOnly } from '../../core/redact/needle.ts';
import { type ExportedRedactor, MASK, Redactor, type SecretKind } from '../../core/redact/redactor.ts';
import { joinSpans, replaceSpans, type Span } from '../../core/redact/span.ts';
import type { Credentials } from './credentials/credentials.ts';
import { maskOwnText } from './own-words.ts';

/** An address that was written with a part masked. */
export interface MaskedLink {
  /** What the written address ends in. */
  tag: string;
  /** As it was written, but as a whole URL and without the tag. */
  masked: string;
  real: string;
  /** What the masks stand for. */
  secrets: string[];
}

/** What a run's redactor must know of its lease, in any thread. */
export interface RunSetting {
  /** The site's own. An agent knows it, so masking a password in it would only give that away. */
  origin: string;
  /** Empty unless several nodes serve. */
  nodeId: string;
  /** The grant lets the agent read the credentials that pages show. */
  showsCredentials: boolean;
}

/** What a run has met on its way, which the session that it shares with other grants is not told. */
export interface RunSecrets {
  /** Knows what was masked in the links that the run has followed. */
  followed: Redactor;
  credentials: Credentials;
}

/** Is told what a redactor has masked. */
export interface MaskWatcher {
  noteMask(): void;
  keep(link: MaskedLink): void;
}

/** The end of an address with a masked part: the id of the node that knows it, if any, and twelve random digits. */
export const LINK_TAG = /#m([\da-f]{8})?\d{12}/;

const WEB_ADDRESS = /^https?:\/\/\S+$/i;
const ANY_ADDRESS = /^(?:\S*$|[a-z]+:\S|\/)/;

/**
 * A site's redactor as one run uses it. It tells of what it masks, tags each address that has a masked part so that
 * the run can follow it, and masks that part from then on. It also masks the credentials that pages show: `text`, `field`
 * and `urlSpans` look for new ones, and `spans` finds only what is known.
 */
export class RunRedactor extends Redactor {
  readonly setting: RunSetting;
  readonly watcher: MaskWatcher;
  readonly followed: Redactor;
  readonly credentials: Credentials;
  readonly #site: Redactor;

  constructor(site: Redactor, { followed, credentials }: RunSecrets, setting: RunSetting, watcher: MaskWatcher) {
    super();
    this.#site = site;
    this.followed = followed;
    this.credentials = credentials;
    this.setting = setting;
    this.watcher = watcher;
  }

  override add(secret: Secret, kind: SecretKind): void {
    this.#site.add(secret, kind);
  }

  override addSession(state: SessionState): void {
    this.#site.addSession(state);
  }

  override export(): ExportedRedactor {
    return this.#site.export();
  }

  override spans(text: string): Span[] {
    const held = this.#site.spans(text);
    // An agent can choose what a link holds. If that could overlap a secret, the mask's length would test a guess.
    const rest = replaceSpans(text, held, ({ start, end }) => '\0'.repeat(end - start));
    const spans = held.concat(this.followed.spans(rest), this.#unlessShown(this.credentials.spans(rest)));
    if (spans.length === 0) return spans;
    const { origin } = this.setting;
    const isInOrigin = ({ start, end }: Span): boolean =>
      end - start < origin.length &&
      text.slice(Math.max(0, end - origin.length), start + origin.length).includes(origin);
    return this.#noted(joinSpans(spans).filter((span) => !isInOrigin(span)));
  }

  override text(text: string): string {
    return this.#mask(text, this.credentials.learn(text));
  }

  override urlSpans(url: string): Span[] {
    this.credentials.learnAddress(url);
    return this.#noted(super.urlSpans(url));
  }

  override field(name: string, value: string): string {
    const found = this.credentials.learnField(name, value);
    const isHeld = isMaskedByFieldOnly(value.trim()) && this.#site.field(name, value) === MASK;
    if (isHeld) this.watcher.noteMask();
    return isHeld ? MASK : this.#mask(value, found);
  }

  /** A whole web address comes back followable. Anything that is no address is a message of the gateway's own. */
  override url(url: string): string {
    if (!ANY_ADDRESS.test(url)) return maskOwnText(url, this.urlSpans(url));
    const masked = maskHref(this, url);
    return masked !== url && WEB_ADDRESS.test(url) ? this.link(masked, URL.parse(url)) : masked;
  }

  /** Adds the tag that leads from an address, as `maskHref` left it, to the real one. */
  link(written: string, real: URL | null | undefined): string {
    if (!real?.protocol.startsWith('http') || real.href.includes(MASK)) return written;
    // Refusals quote a host before any redactor is at hand, so an address with a secret there leads nowhere.
    const masked = URL.parse(written, real.href);
    if (masked?.origin !== real.origin) return written;
    const secrets = this.urlSpans(real.href).map(({ start, end }) => real.href.slice(start, end));
    // Parsing may rewrite a secret so that it is no longer recognised. It would then show as the page's address.
    if (secrets.length < written.split(MASK).length - 1) return written;
    // A tag that depended on the address would tell whether a guess, echoed as a link, equals it.
    const tag = `#m${this.setting.nodeId}${randomInt(1e11, 1e12)}`;
    this.watcher.keep({ tag, masked: masked.href, real: real.href, secrets });
    return written + tag;
  }

  /** @param found A text may have more credentials than are remembered. */
  #mask(text: string, found: Span[]): string {
    const known = this.spans(text);
    const spans = found.length > 0 ? joinSpans([...known, ...this.#noted(this.#unlessShown(found))]) : known;
    return replaceSpans(text, spans, () => MASK);
  }

  #unlessShown(credentials: Span[]): Span[] {
    return this.setting.showsCredentials ? [] : credentials;
  }

  #noted(spans: Span[]): Span[] {
    if (spans.length > 0) this.watcher.noteMask();
    return spans;
  }
}

/** Those of a redactor's run. Outside a run, pages are read by people and by the gateway, who may see them. */
export function credentialsOf(redactor: Pick<Redactor, 'spans'>): Credentials | undefined {
  return redactor instanceof RunRedactor ? redactor.credentials : undefined;
}

/** Whether a redactor's grant lets its agent read them. */
export function showsCredentials(redactor: Pick<Redactor, 'spans'>): boolean {
  return redactor instanceof RunRedactor && redactor.setting.showsCredentials;
}

/** The same as `credentialsOf`, unless they are shown. */
export function maskedCredentials(redactor: Redactor): Credentials | undefined {
  return showsCredentials(redactor) ? undefined : credentialsOf(redactor);
}

/** Masks an address or a part of one, and adds no tag. */
export function maskHref(redactor: Redactor, href: string): string {
  return replaceSpans(href, redactor.urlSpans(href), () => MASK);
}

/** How to write a masked address. Outside a run there is nobody to follow it. */
export function followable(redactor: Redactor, written: string, real: URL | undefined): string {
  return redactor instanceof RunRedactor ? redactor.link(written, real) : written;
}
