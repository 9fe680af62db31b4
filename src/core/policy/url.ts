import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';

/** A scheme, as opposed to the host of `example.com:8443/orders`. */
const HAS_SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;

/**
 * Reads a web address as a person or an agent typed it. A bare `example.com/orders` means HTTPS.
 *
 * Errors never quote the text, which may hold a password.
 */
export function parseWebUrl(text: string): URL {
  const typed = text.trim();
  if (typed.length > LIMITS.urlLength) {
    throw new KeyporterError('invalid_url', `The URL is longer than ${LIMITS.urlLength} characters. Shorten it.`);
  }
  if (isPath(typed)) {
    throw new KeyporterError('invalid_url', 'That is only a path. Give the full address, or pass `site` with it.');
  }
  const url = typed.startsWith('/') ? null : URL.parse(HAS_SCHEME.test(typed) ? typed : `https://${typed}`);
  if (!url) {
    throw new KeyporterError('invalid_url', 'That is not a URL. Give a full address, such as https://example.com/a.');
  }
  const refusal = judgeUrlShape(url);
  if (refusal) throw refusal;
  return url;
}

/** Whether an address is a path on some site, as results give links within one origin. */
export function isPath(text: string): boolean {
  return /^\/(?![/\\])/.test(text);
}

/** Refuses what is not plain web traffic: `file:`, `javascript:` and the like, and `user:password@`. */
export function judgeUrlShape(url: URL): KeyporterError | undefined {
  if (url.protocol !== 'https:' && url.protocol !== 'http:') {
    return new KeyporterError('scheme_not_allowed', 'Only web addresses can be opened. Use an https:// URL.');
  }
  if (url.port === '0') return new KeyporterError('invalid_url', 'Port 0 is no port. Name the right one, or none.');
  if (url.protocol === 'https:' && url.port === '80') {
    return new KeyporterError('invalid_url', 'Port 80 serves plain HTTP, not HTTPS. Leave the port out.');
  }
  if (url.username || url.password) {
    return new KeyporterError(
      'credentials_in_url',
      'The URL holds a user name or password. Take them out, and store them with `keyporter site set-login`.',
    );
  }
  return undefined;
}

/** Where a URL's connection goes. */
export interface Target {
  /** A lower-case name, or an IP address without brackets. */
  host: string;
  port: number;
  secure: boolean;
}

export function targetOf(url: { protocol: string; hostname: string; port: string }): Target {
  const secure = url.protocol === 'https:' || url.protocol === 'wss:';
  return { host: bareHost(url.hostname), port: Number(url.port) || (secure ? 443 : 80), secure };
}

/** Drops the brackets of an IPv6 literal and the root dot of a name, so that equal hosts compare equal. */
export function bareHost(hostname: string): string {
  return hostname.replace(/^\[|\]$|\.$/g, '').toLowerCase();
}

/** `host:port` as a person would type it. */
export function authorityOf({ host, port }: Target): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}
