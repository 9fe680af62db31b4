import ipaddr from 'ipaddr.js';
import { bareHost } from '../../core/policy/url.ts';
import { forwardedFor } from '../http/forwarded.ts';

const PRIVATE = new Set(['private', 'uniqueLocal', 'carrierGradeNat', 'linkLocal']);

/** What tells one machine from another. */
export interface CallerNetwork {
  /** Every address on its way. A caller can add to them, but cannot leave its own out. */
  name: string;
  /** None of them is public, so they may all be those of the proxies in front. */
  isPrivate: boolean;
}

/** Where a request comes from. Null if a proxy hides that, and every caller would look the same. */
export function callerNetwork(publicUrl: URL, remoteAddress: string, header: string | null): CallerNetwork | null {
  const hops = [...forwardedFor(header), ...(publicUrl.protocol === 'https:' ? [] : [remoteAddress])];
  const addresses = hops.filter((hop) => ipaddr.isValid(hop)).map((hop) => ipaddr.process(hop));
  const remote = addresses.filter((address) => address.range() !== 'loopback');
  if (remote.length === 0)
    return addresses.length > 0 && isLocal(publicUrl) ? { name: 'loopback', isPrivate: false } : null;
  return {
    // A machine changes the second half of its IPv6 address daily.
    name: remote.map((address) => address.toByteArray().slice(0, 8).join('.')).join(' '),
    isPrivate: remote.every((address) => PRIVATE.has(address.range())),
  };
}

function isLocal({ hostname }: URL): boolean {
  return /^(?:127\.[\d.]+|::1|(?:.+\.)?localhost)$/.test(bareHost(hostname));
}
