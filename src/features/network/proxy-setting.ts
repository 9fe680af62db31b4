import { unescape as percentDecoded } from 'node:querystring';
import ipaddr from 'ipaddr.js';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import { bareHost, type Target, targetOf } from '../../core/policy/url.ts';

export interface ProxySetting {
  /** The variable that named it, for messages. */
  source: 'KEYPORTER_PROXY' | 'HTTPS_PROXY';
  /** Where the proxy listens, and whether it speaks TLS. */
  at: Target;
  /** `user:password`. */
  login: Secret | undefined;
  /** The entries of `NO_PROXY`, when that applies. */
  exceptions: string[];
}

/** Reads `KEYPORTER_PROXY`, or else the variables that other programs read. No error quotes them. */
export function readProxySetting(env: NodeJS.ProcessEnv): ProxySetting | undefined {
  const source = env.KEYPORTER_PROXY ? 'KEYPORTER_PROXY' : 'HTTPS_PROXY';
  const given = (env.KEYPORTER_PROXY || env.https_proxy || env.HTTPS_PROXY)?.trim();
  if (!given || given.toLowerCase() === 'none') return undefined;
  const url = URL.parse(given.includes('://') ? given : `http://${given}`);
  // A `/`, `?` or `#` in a password would make its first part the port, and the user the host.
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname + url.search + url.hash !== '/') {
    throw new KeyporterError(
      'invalid_setting',
      `${source} must be an http:// or https:// proxy, such as http://user:password@proxy.example.com:3128, with ` +
        'any / ? # in the password written as %2F %3F %23. Correct it, or set KEYPORTER_PROXY=none to use no proxy.',
    );
  }
  const login = `${percentDecoded(url.username)}:${percentDecoded(url.password)}`;
  const exceptions = source === 'HTTPS_PROXY' ? env.no_proxy || env.NO_PROXY : undefined;
  return {
    source,
    at: targetOf(url),
    login: login === ':' ? undefined : new Secret(login),
    exceptions: exceptions?.toLowerCase().match(/[^,;\s]+/g) ?? [],
  };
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
