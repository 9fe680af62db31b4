import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';

/**
 * Where a request comes from, for rate limits and never for authority. The gateway speaks plain HTTP, so an HTTPS
 * public URL means that a proxy stands in front, and the last entry of X-Forwarded-For is the one that it wrote.
 */
export function remoteAddressOf({ headers, socket }: IncomingMessage, publicUrl: URL): string {
  const hops = publicUrl.protocol === 'https:' ? String(headers['x-forwarded-for']) : '';
  const last = hops.slice(hops.lastIndexOf(',') + 1).trim();
  return isIP(last) ? last : (socket.remoteAddress ?? '');
}
