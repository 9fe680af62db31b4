import { getDomain, parse } from 'tldts';
import { KeyporterError } from '../../contract/errors.ts';
import { bareHost, parseWebUrl, type Target, targetOf } from './url.ts';

/**
 * A site's approved domains, each `host` or `host:port`. An entry covers its subdomains too, and only the default
 * port unless it names another.
 */
export type Boundary = readonly string[];

const WITH_PRIVATE_SUFFIXES = { allowPrivateDomains: true };

/** The URL's host and its `www.` twin. An entry covers its subdomains, so the shorter twin stands for both. */
export function defaultBoundary(url: URL): string[] {
  const host = bareHost(url.hostname);
  const twin = host.replace(/^www\./, '');
  const useTwin = twin !== host && getDomain(twin, WITH_PRIVATE_SUFFIXES) !== null;
  return [parseDomain(useTwin ? url.host.slice('www.'.length) : url.host)];
}

/** Reads one approved domain as people type it: `Example.com`, `*.example.com`, `https://example.com:8443/`. */
export function parseDomain(text: string): string {
  const typed = text.trim().replace(/^(\w+:\/\/)?(?:\*?\.)?/, '$1');
  const url = URL.parse(typed.includes('://') ? typed : `https://${typed}`);
  const host = url ? bareHost(url.hostname) : '';
  const isHostAndPort = url && !url.username && !url.password && url.pathname === '/' && url.port !== '0';
  if (!isHostAndPort || !/^[\w:-]+(?:\.[\w-]+)*$/.test(host)) {
    throw new KeyporterError(
      'invalid_domain',
      'An approved domain is a host name with an optional port and no path, such as example.com or wiki.corp:8443.',
    );
  }
  if (isPublicSuffix(host)) {
    throw new KeyporterError(
      'public_suffix',
      `${host} is a public suffix, shared by unrelated owners. Approve the site's own name, such as example.${host}.`,
    );
  }
  const hostname = host.includes(':') ? `[${host}]` : host;
  return url.port && url.port !== '80' ? `${hostname}:${url.port}` : hostname;
}

/** Reads an exact origin. Any path is dropped, since people paste the address of the sign-in page. */
export function parseOrigin(text: string): string {
  return parseWebUrl(text).origin;
}

export function insideBoundary(boundary: Boundary, url: URL): boolean {
  return boundaryCovers(boundary, targetOf(url));
}

export function boundaryCovers(boundary: Boundary, target: Target): boolean {
  return boundary.some((entry) => {
    const { host, port } = splitEntry(entry);
    return target.port === (port ?? (target.secure ? 443 : 80)) && hostCovers(host, target.host);
  });
}

/** Whether a browser would send a cookie of this domain to some host inside the boundary. Cookies ignore ports. */
export function cookieInsideBoundary(boundary: Boundary, cookieDomain: string): boolean {
  const domain = bareHost(cookieDomain.replace(/^\./, ''));
  return boundary.some((entry) => {
    const { host } = splitEntry(entry);
    const fromParent = cookieDomain.startsWith('.') && !isPublicSuffix(domain) && hostCovers(domain, host);
    return fromParent || hostCovers(host, domain);
  });
}

/** Whether `next` reaches anywhere that `current` does not. */
export function widens(current: Boundary, next: Boundary): boolean {
  return next.some((entry) => !insideBoundary(current, new URL(`https://${entry}`)));
}

/** How closely the boundary fits a target inside it, for choosing between sites. */
export function boundaryFit(boundary: Boundary, target: Target): number {
  return Math.max(...boundary.map((entry) => (boundaryCovers([entry], target) ? entry.length : 0)));
}

/** Every entry that could cover a URL, for looking sites up by index. `insideBoundary` has the last word. */
export function entriesCovering(url: URL): string[] {
  const labels = url.hostname.replace(/\.$/, '').split('.');
  const port = url.port ? `:${url.port}` : '';
  return labels.map((_, index) => labels.slice(index).join('.') + port);
}

function splitEntry(entry: string): { host: string; port?: number } {
  const port = /:(\d+)$/.exec(entry);
  return port ? { host: bareHost(entry.slice(0, port.index)), port: Number(port[1]) } : { host: bareHost(entry) };
}

function hostCovers(parent: string, host: string): boolean {
  if (host === parent) return true;
  if (!host.endsWith(`.${parent}`)) return false;
  // A public suffix between the two means another owner: amazonaws.com must not cover every S3 bucket.
  const { publicSuffix, isPrivate, isIp } = parse(host, WITH_PRIVATE_SUFFIXES);
  return !isIp && !(isPrivate && publicSuffix !== null && publicSuffix.length >= parent.length);
}

/** Only listed suffixes count, so that a single-label intranet name such as `tickets` can be approved. */
function isPublicSuffix(host: string): boolean {
  const { publicSuffix, isIcann, isPrivate } = parse(host, WITH_PRIVATE_SUFFIXES);
  return publicSuffix === host && Boolean(isIcann || isPrivate);
}
