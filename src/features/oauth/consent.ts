import type { Consent } from '../../contract/api/oauth.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Secret } from '../../contract/secret.ts';
import type { Core } from '../../core/core.ts';
import { countAttempt } from '../../core/identity/attempts.ts';
import type { Member } from '../../core/identity/members.ts';
import type { CodeTerms } from './authorizations.ts';
import { fetchClientDocument, isDocumentUrl } from './client-document.ts';
import { findOAuthClient, type OAuthClient } from './clients.ts';
import { isForThisGateway, repeatsParameter } from './protocol.ts';
import { isLoopbackUri, isRegisteredUri } from './redirect-uri.ts';

export interface AuthorizationRequest extends CodeTerms {
  state: string | null;
}

/**
 * Checks an authorization request. A faulty one is shown to the member and never redirected: anyone can register a
 * client, so an error redirect would make the gateway an open redirector.
 */
export async function readAuthorization(core: Core, member: Member, query: string): Promise<AuthorizationRequest> {
  const parameters = new URLSearchParams(query);
  const challenge = parameters.get('code_challenge') ?? '';
  if (repeatsParameter(parameters)) throw faulty('repeats a parameter');
  if (parameters.get('response_type') !== 'code') throw faulty('must have response_type=code');
  if (parameters.get('code_challenge_method') !== 'S256' || !/^[\w-]{43}$/.test(challenge)) {
    throw faulty('must use PKCE with S256');
  }
  if (!isForThisGateway(parameters, core.publicUrl())) {
    throw faulty(`is for a server other than ${core.publicUrl().origin}/mcp`);
  }
  const client = await findClient(core, member, parameters.get('client_id') ?? '');
  const onlyUri = client.redirectUris.length === 1 ? client.redirectUris[0] : undefined;
  const redirectUri = parameters.get('redirect_uri') ?? onlyUri ?? '';
  if (!isRegisteredUri(client.redirectUris, redirectUri)) throw faulty('has a redirect URI that it did not register');
  return { client, redirectUri, challenge, state: parameters.get('state') };
}

export function describeAuthorization({ client, redirectUri }: AuthorizationRequest): Consent {
  const publishedBy = isDocumentUrl(client.id) ? new URL(client.id).host : null;
  return { clientName: client.name, publishedBy, redirectUri, loopback: isLoopbackUri(redirectUri) };
}

/** Where the member's browser takes the answer. `iss` lets the client tell this gateway from another (RFC 9207). */
export function answerUrl({ redirectUri, state }: AuthorizationRequest, publicUrl: URL, code: Secret | null): string {
  const answer: Record<string, string> = code ? { code: code.reveal() } : { error: 'access_denied' };
  const parameters = new URLSearchParams({ ...answer, ...(state !== null && { state }), iss: publicUrl.origin });
  return `${redirectUri}${redirectUri.includes('?') ? '&' : '?'}${parameters}`;
}

async function findClient({ db, dialer }: Core, member: Member, id: string): Promise<OAuthClient> {
  if (isDocumentUrl(id)) {
    await countAttempt(db, [100, 'clientDocuments', member.id]);
    return fetchClientDocument(dialer, id);
  }
  const client = await findOAuthClient(db, id);
  if (!client) throw faulty('comes from a client that is not registered here');
  return client;
}

function faulty(what: string): KeyporterError {
  return new KeyporterError(
    'invalid_request',
    `The client's request ${what}. Remove Keyporter from the client, and add it again.`,
  );
}
