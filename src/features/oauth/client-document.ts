import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { get, type RequestOptions } from 'node:https';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Dialer } from '../../core/net/dialer.ts';
import { targetOf } from '../../core/policy/url.ts';
import { readBytes } from '../http/body.ts';
import { parseClientMetadata } from './client-metadata.ts';
import type { OAuthClient } from './clients.ts';

const DOCUMENT_BYTES = 64 * 1024;

/** Whether a client id is the address of a metadata document: HTTPS, with a path, and already in normal form. */
export function isDocumentUrl(clientId: string): boolean {
  const url = clientId.length <= 1000 ? URL.parse(clientId) : null;
  return url?.protocol === 'https:' && url.pathname !== '/' && clientId === url.origin + url.pathname + url.search;
}

/** Reads the client that a metadata document describes. */
export async function fetchClientDocument(dialer: Dialer, id: string): Promise<OAuthClient> {
  const refuse = (why: string): KeyporterError =>
    new KeyporterError('invalid_request', `The client's metadata document ${why}. Tell the client's maker.`);
  const bytes = await download(dialer, new URL(id)).catch(() => {
    // The cause is left out, as it would tell which names and ports exist on the gateway's network.
    throw refuse('could not be read. It must be on a public host, answer 200 over HTTPS and be under 64 KB');
  });
  const document = parseClientMetadata(bytes);
  if (document?.client_id !== id) throw refuse('is not JSON with redirect_uris and its own address as client_id');
  const methods = [
    document.token_endpoint_auth_method ?? 'none',
    ...(document.token_endpoint_auth_methods_supported ?? []),
  ];
  if (!methods.includes('none')) throw refuse('asks for a kind of client authentication that Keyporter does not offer');
  return { id, name: document.client_name, redirectUris: document.redirect_uris, secretHash: null };
}

/** A stranger chose the address, so no private host is open to it and no redirect is followed. */
async function download(dialer: Dialer, url: URL): Promise<Buffer> {
  const socket = await dialer.dial(targetOf(url), false);
  try {
    const signal = AbortSignal.timeout(LIMITS.connectMs);
    const options = { socket, signal, agent: false, headers: { accept: 'application/json' } };
    const request = get(url, options as RequestOptions).on('error', () => socket.destroy());
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    if (response.statusCode !== 200) throw new Error(`status ${response.statusCode}`);
    return await readBytes(response, DOCUMENT_BYTES);
  } finally {
    socket.destroy();
  }
}
