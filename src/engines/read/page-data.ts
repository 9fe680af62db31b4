import { hash } from 'node:crypto';
import type { Lease } from '../../core/lease/lease.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import type { DataRead } from '../chromium/data-read.ts';
import type { Engines } from '../engines.ts';
import { visit } from '../session/visit.ts';
import { isActionLink } from '../writes/links.ts';
import type { SeenData, SeenReply } from './page-kind.ts';

/** A page that reads more than this is drawn every time. */
const MOST_REPEATED = 3;
const PAGE = '{page}';

async function digestAt(engines: Engines, lease: Lease, url: URL, bytes?: number): Promise<string | undefined> {
  const { reply } = await visit(engines, lease, url).catch(() => ({ reply: undefined }));
  const fits = reply?.status === 200 && (bytes === undefined || reply.body.length === bytes);
  return fits ? hash('sha256', reply.body, 'base64url') : undefined;
}

/**
 * A page that read data and stayed as it was may only have been given an empty list. So its GET is enough for as long as
 * that data stays the same. Gives nothing if that cannot be checked with a few GETs.
 */
export async function noteData(
  engines: Engines,
  lease: Lease,
  page: URL,
  read: DataRead[],
): Promise<SeenData | undefined> {
  const sizes = new Map(read.map(({ url, bytes }) => [url, bytes]));
  const canRepeat = ({ url, bytes }: DataRead): boolean =>
    bytes !== undefined && insideBoundary(lease.site.domains, new URL(url)) && !isActionLink(new URL(url));
  if (sizes.size > MOST_REPEATED || !read.every(canRepeat)) return undefined;
  const note = async ([url, bytes]: [string, number | undefined]): Promise<SeenReply | undefined> => {
    const digest = await digestAt(engines, lease, new URL(url), bytes);
    const own = page.origin + page.pathname;
    const address = page.pathname !== '/' && url.startsWith(own) ? PAGE + url.slice(own.length) : url;
    const rest = address.replace(/^\w+:\/\/[^/]+/, '').replace(/\/v\d\//, '/');
    const words = `${page.pathname}/${page.search}`.split(/[/?&=]/).slice(-6);
    const isOwn = /\d/.test(rest) || words.some((word) => word !== '' && rest.split(/[/?&=]/).includes(word));
    return digest ? { address, digest, ...(isOwn && { onlyFor: page.href }) } : undefined;
  };
  const seen = await Promise.all([...sizes].map(note));
  return seen.every((reply) => reply !== undefined) ? seen : undefined;
}

/** Whether the page would be given the data with which its kind was seen to show nothing more. */
export async function isSameData(engines: Engines, lease: Lease, page: URL, data: SeenData): Promise<boolean> {
  const own = data.filter(({ onlyFor = page.href }) => onlyFor === page.href);
  const isForOthers = own.length < data.length && own.every(({ onlyFor }) => !onlyFor);
  if (isForOthers || own.length > MOST_REPEATED) return false;
  const isSame = async ({ address, digest }: SeenReply): Promise<boolean> =>
    digest === (await digestAt(engines, lease, new URL(address.replace(PAGE, () => page.origin + page.pathname))));
  return (await Promise.all(own.map(isSame))).every(Boolean);
}
