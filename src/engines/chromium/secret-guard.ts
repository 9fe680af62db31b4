import { unescape as percentDecode } from 'node:querystring';
import type { Protocol } from 'devtools-protocol';
import { KeyporterError } from '../../contract/errors.ts';

/** Says what a password looks like and where it may go. A WebSocket's URL is given as `http(s):`. */
export interface SecretGuard {
  carries(text: string): boolean;
  allowed(url: URL): boolean;
  /** It is being typed key by key, so any request may hold a piece of it that is too short to know. */
  inPieces?: boolean;
}

type Request = Pick<Protocol.Network.Request, 'url' | 'headers' | 'hasPostData' | 'postDataEntries'>;

/** Looks in the URL, the headers and the body. A body that Chromium does not show (a stream) counts as carrying it. */
export function carriesSecret(secret: SecretGuard, request: Request): boolean {
  const { url, headers, hasPostData, postDataEntries: parts = [] } = request;
  if (secret.inPieces && !secret.allowed(new URL(url))) return true;
  if (hasPostData && (parts.length === 0 || parts.some((part) => part.bytes === undefined))) return true;
  const body = Buffer.concat(parts.map((part) => Buffer.from(part.bytes ?? '', 'base64'))).toString();
  return [url, ...Object.entries(headers).flat(), body].some(
    (text) => secret.carries(text) || secret.carries(percentDecode(text.replaceAll('+', ' '))),
  );
}

export function secretBlocked(origin: string): KeyporterError {
  return new KeyporterError(
    'unapproved_origin',
    `The page tried to send the password to ${origin}, which was blocked. If the site signs in there, its owner can ` +
      `approve it with \`keyporter site edit --sign-in-origins ${origin}\`.`,
  );
}
