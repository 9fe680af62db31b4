import { unescape as percentDecoded } from 'node:querystring';
import ipaddr from 'ipaddr.js';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { bareHost, type Target, targetOf } from '../../core/policy/url.ts';

const SOURCES = ['KEYPORTER_PROXY', 'https_proxy', 'HTTPS_PROXY'] as const;
const NEVER_READ = ['all_proxy', 'ALL_PROXY', 'http_proxy', 'HTTP_PROXY'];
const FORM =
  'an http:// or https:// proxy, such as http://user:password@proxy.example.com:3128, with any / ? # in the password ' +
  'written as %2F %3F %23';

export interface ProxySetting {
  /** The variable that named it, for messages. */
  source: (typeof SOURCES)[number];
  /** Where the proxy listens, and whether it speaks TLS. */
  at: Target;
  /** `user:password`. */
  login: Secret | undefined;
  /** The entries of `NO_PROXY`, when that applies. */
  exceptions: string[];
}

/**
 * Reads `KEYPORTER_PROXY`, or else the variables that other programs read. Those may hold what only other programs can
 * use, which is no reason not to start. No error quotes them.
 */
export function readProxySetting(env: NodeJS.ProcessEnv): ProxySetting | undefined {
  const source = SOURCES.find((name) => env[name]?.trim());
  const given = source && env[source]?.trim();
  if (!source || !given || given.toLowerCase() === 'none') return undefined;
  const url = URL.parse(given.includes('://') ? given : `http://${given}`);
  // A `/`, `?` or `#` in a password would make its first part the port, and the user the host.
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname + url.search + url.hash !== '/') {
    if (source !== 'KEYPORTER_PROXY') return undefined;
    throw new KeyporterError('invalid_setting', `${source} must be ${FORM}. Correct it, or set it to none.`);
  }
  const login = `${percentDecoded(url.username)}:${percentDecoded(url.password)}`;
  const exceptions = source === 'KEYPORTER_PROXY' ? undefined : env.no_proxy || env.NO_PROXY;
  return {
    source,
    at: targetOf(url),
    login: login === ':' ? undefined : new Secret(login),
    exceptions: exceptions?.toLowerCase().match(/[^,;\s]+/g) ?? [],
  };
}

/** What to tell an operator whose other programs go through a proxy, while the gateway does not. */
export function unusedProxyNotice(env: NodeJS.ProcessEnv): string | undefined {
  const unused = [...SOURCES, ...NEVER_READ].find((name) => env[name]?.trim());
  if (!unused || env[unused]?.trim().toLowerCase() === 'none' || readProxySetting(env)) return undefined;
  return `Keyporter connects directly, and not through the proxy in ${unused}. Set KEYPORTER_PROXY to ${FORM}, or to none.`;
}

/** Whether a connection goes through the proxy. */
export function isProxied({ source, at, exceptions }: ProxySetting, target: Target, addresses: string[]): boolean {
  const places = [target.host, ...addresses];
  // To a proxy on another machine, loopback is that machine.
  if (places.some(isLoopback)) return source === 'KEYPORTER_PROXY' && isLoopback(at.host);
  if (source === 'KEYPORTER_PROXY') return true;
  return target.secure && !exceptions.some((entry) => places.some((place) => covers(entry, place, target.port)));
}

function isLoopback(host: string): boolean {
  return ipaddr.isValid(host) ? ipaddr.process(host).range() === 'loopback' : /(?:^|\.)localhost$/.test(host);
}

/** An entry is `*`, a range, or an address or a domain with its subdomains, on one port or on all. */
function covers(entry: string, place: string, port: number): boolean {
  if (entry === '*') return true;
  const address = ipaddr.isValid(place) ? ipaddr.process(place) : undefined;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, written = entry, only] = (!ipaddr.IPv6.isValid(entry) && /^(.*):(\d+)$/.exec(entry)) || [];
  if (only && Number(only) !== port) return false;
  const host = bareHost(written).replace(/^\*?\./, '');
  if (!address) return place === host || place.endsWith(`.${host}`);
  return ipaddr.isValid(host) && ipaddr.process(host).toString() === address.toString();
}
