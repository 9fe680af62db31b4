import {
  Client,
  fetchTransport,
  type Input,
  KeyporterError,
  type Operation,
  type Reply,
} from '../../src/client/client.ts';
import { clearSession, sessionToken } from './session.ts';

/** The rest of a call's arguments: the input may be left out when nothing in it is required. */
export type Arguments<Key extends Operation, Rest extends unknown[] = []> =
  object extends Input<Key> ? [input?: Input<Key>, ...Rest] : [input: Input<Key>, ...Rest];

/** Calls the gateway as the signed-in member. A token that is no longer good ends the session. */
export async function call<Key extends Operation>(operation: Key, ...input: Arguments<Key>): Promise<Reply<Key>> {
  const token = sessionToken();
  try {
    return await new Client({ url: location.origin, token }).call(operation, ...(input as [never]));
  } catch (error) {
    const ended = error instanceof KeyporterError && error.code === 'unauthenticated';
    if (ended && token && token === sessionToken()) clearSession();
    throw error;
  }
}

/** A call that arrives even if the page is closed or reloaded meanwhile. Nobody is left to hear of its failure. */
export async function callOnLeaving<Key extends Operation>(operation: Key, ...input: Arguments<Key>): Promise<void> {
  const client = new Client({
    url: location.origin,
    token: sessionToken(),
    transport: (url, request) => fetchTransport(url, { ...request, keepalive: true }),
  });
  await client.call(operation, ...(input as [never])).catch(() => undefined);
}
