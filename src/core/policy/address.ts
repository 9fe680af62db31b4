import ipaddr from 'ipaddr.js';
import { parse as parseDomain } from 'tldts';
import { KeyporterError } from '../../contract/errors.ts';
import { authorityOf, bareHost, type Target } from './url.ts';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** A private host that the operator has opened: a name or a range, on one port or on all. */
export type Opening = ({ host: string } | { range: [Address, number] }) & { port?: number };

export interface NetworkRules {
  openings: readonly Opening[];
  /** Ports that this gateway listens on. A page must not be able to call the gateway that is showing it. */
  ownPorts: ReadonlySet<number>;
  /** This machine's addresses, other than loopback. */
  ownAddresses: readonly string[];
  /** The other gateways of the installation, which are no more open to a page than this one. */
  otherNodes?: readonly Listening[];
}

export interface Listening {
  ports: number[];
  addresses: string[];
}

/** Cloud metadata services outside the link-local ranges: AWS and Google over IPv6, Alibaba, Azure and Oracle. */
const METADATA = new Set(['fd00:ec2::254', 'fd20:ce::254', '100.100.100.200', '168.63.129.16', '192.0.0.192']);
const NEVER_OPEN = new Set(['linkLocal', 'unspecified', 'multicast', 'broadcast']);

/** Reads `host`, `host:port`, an address or a CIDR range. */
export function parseOpening(entry: string): Opening {
  if (ipaddr.isValidCIDR(entry)) return { range: ipaddr.parseCIDR(entry) };
  const authority = ipaddr.IPv6.isValid(entry) ? `[${entry}]` : entry.replace(/^https?:\/\/|\/$/g, '');
  const url = URL.parse(`http://${authority}`);
  if (url?.pathname !== '/' || url.username || url.password || /[*?#,]/.test(authority)) {
    const detail = 'That is not a private host. Give host:port, a host, or a range such as 10.0.0.0/8.';
    throw new KeyporterError('invalid_request', detail);
  }
  const host = bareHost(url.hostname);
  const port = authority === `[${entry}]` ? undefined : /:(\d+)$/.exec(authority)?.[1];
  const limit = port === undefined ? {} : { port: Number(port) };
  if (!ipaddr.isValid(host)) return { host, ...limit };
  const address = ipaddr.process(host);
  return { range: [address, address.kind() === 'ipv4' ? 32 : 128], ...limit };
}

/**
 * Decides whether one resolved address may be dialled.
 *
 * @param named Whether the site's own boundary or sign-in origins name the target. Without that an opened host stays
 *   shut, so a public page cannot reach the intranet through its assets.
 */
export function judgeAddress(
  rules: NetworkRules,
  target: Target,
  resolved: string,
  named: boolean,
): KeyporterError | undefined {
  const address = effectiveAddress(resolved);
  const range = address.range();
  const where = authorityOf(target);
  if (NEVER_OPEN.has(range) || METADATA.has(address.toString())) {
    return new KeyporterError(
      'blocked_address',
      `${where} is a link-local, metadata or unroutable address, which no setting opens. Use the site's real address.`,
    );
  }
  const isAt = (addresses: readonly string[]): boolean =>
    range === 'loopback' || addresses.includes(address.toString());
  const isOtherNode = rules.otherNodes?.some(({ ports, addresses }) => ports.includes(target.port) && isAt(addresses));
  if (isOtherNode || (rules.ownPorts.has(target.port) && isAt(rules.ownAddresses))) {
    return new KeyporterError('blocked_address', `${where} is Keyporter itself, which no site may reach.`);
  }
  if (named && isOpened(rules, target, resolved)) return undefined;
  if (range !== 'unicast') return privateAddress(target, named, 'is a private or loopback address');
  return target.secure ? undefined : httpsRequired(target, false);
}

/**
 * Decides whether a name that does not resolve here may be left to the proxy. Only TLS may, as a certificate then
 * stands in for the address, and a name that no public registry gives out is private wherever it leads.
 */
export function judgeName(rules: NetworkRules, target: Target, named: boolean): KeyporterError | undefined {
  if (parseDomain(target.host).isIcann && target.host.includes('.') && !target.host.endsWith('.arpa')) return undefined;
  return named && isOpened(rules, target, target.host) ? undefined : privateAddress(target, named, 'is no public name');
}

/** The refusals that need no DNS lookup, so that a site which can never be reached is refused when it is added. */
export function judgeUnresolved(rules: NetworkRules, target: Target, named: boolean): KeyporterError | undefined {
  if (ipaddr.isValid(target.host)) return judgeAddress(rules, target, target.host, named);
  if (/(?:^|\.)localhost$/.test(target.host)) {
    return judgeAddress(rules, target, '::1', named) && judgeAddress(rules, target, '127.0.0.1', named);
  }
  const mayOpen = (opening: Opening): boolean => opens(opening, target);
  return target.secure || (named && rules.openings.some(mayOpen)) ? undefined : httpsRequired(target, named);
}

/** @param resolved The target's address, or its name again if that is not known. */
export function isOpened(rules: NetworkRules, target: Target, resolved: string): boolean {
  const address = ipaddr.isValid(resolved) ? effectiveAddress(resolved) : undefined;
  return rules.openings.some((opening) => (address || 'host' in opening) && opens(opening, target, address));
}

/** Without an address, a range is taken to match, as the name may yet resolve into it. */
function opens(opening: Opening, target: Target, address?: Address): boolean {
  if (opening.port !== undefined && opening.port !== target.port) return false;
  if ('host' in opening) return opening.host === target.host;
  return !address || (address.kind() === opening.range[0].kind() && address.match(opening.range));
}

/** Mapped and NAT64 addresses end up at the IPv4 address inside them, so that is the one to judge. */
function effectiveAddress(text: string): Address {
  const address = ipaddr.process(text.replace(/%.*/, ''));
  const translated = address instanceof ipaddr.IPv6 && address.range() === 'rfc6052';
  return translated ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

function privateAddress(target: Target, named: boolean, what: string): KeyporterError {
  const where = authorityOf(target);
  const step = named
    ? `If it is yours, ${howToOpen(where)}`
    : "It must be among the site's approved domains, and opened as a private host.";
  return new KeyporterError('private_address', `${where} ${what}. ${step}`, named ? { closedHost: where } : {});
}

function httpsRequired(target: Target, mayBePrivate: boolean): KeyporterError {
  const where = authorityOf(target);
  const detail = `Plain HTTP to ${target.host} would expose the session. Use https://, or if it is on your own network, `;
  return new KeyporterError('https_required', detail + howToOpen(where), mayBePrivate ? { closedHost: where } : {});
}

function howToOpen(where: string): string {
  return `the gateway's owner can open it with \`keyporter private-host open ${where}\`, or in the console under Installation.`;
}
