import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { KeyporterError } from '../contract/errors.ts';
import { bareHost } from '../core/policy/url.ts';
import { forwardedFor } from '../features/http/forwarded.ts';

/**
 * Keeps web pages away from the gateway (promise 2). A page on a name that has been rebound to this machine fails the
 * Host check, and any other page, another port of localhost included, fails the Origin check.
 */
export function ensureOwnHost(host: string | undefined, publicUrl: URL): void {
  const name = bareHost(URL.parse(`http://${host}`)?.hostname ?? '');
  if (name === 'localhost' || isIP(name) || name === bareHost(publicUrl.hostname)) return;
  throw new KeyporterError(
    'bad_host',
    'The gateway does not answer to that host name. Start it with `--public-url` set to the address that people use.',
  );
}

export function ensureOwnOrigin({ origin, host }: IncomingHttpHeaders, publicUrl: URL): void {
  if (origin === undefined || origin === publicUrl.origin || origin === `http://${host}`) return;
  throw new KeyporterError(
    'bad_origin',
    `Pages of other origins may not call the gateway. Use it at ${publicUrl.origin}.`,
  );
}

/**
 * Where a request comes from, for rate limits and never for authority. The gateway speaks plain HTTP, so an HTTPS
 * public URL means that a proxy stands in front, and the last entry of X-Forwarded-For is the one that it wrote.
 */
export function remoteAddressOf({ headers, socket }: IncomingMessage, publicUrl: URL): string {
  const last = (publicUrl.protocol === 'https:' && forwardedFor(headers['x-forwarded-for']).at(-1)) || '';
  return isIP(last) ? last : (socket.remoteAddress ?? '');
}
