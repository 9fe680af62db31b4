import { Secret } from '../../contract/secret.ts';
import type { Database } from '../../core/store/database.ts';
import { hashToken } from '../../core/vault/token.ts';
import { type Asker, redeemCode, refresh, revoke, type TokenPair } from './authorizations.ts';
import { callerNetwork } from './caller-network.ts';
import { isDocumentUrl } from './client-document.ts';
import { findOAuthClient } from './clients.ts';
import { isForThisGateway, OAuthError, repeatsParameter } from './protocol.ts';

interface Posted {
  body: Uint8Array;
  request: Request;
  remoteAddress: string;
}

export async function exchangeToken(db: Database, publicUrl: URL, posted: Posted): Promise<object> {
  const { form, clientId } = await readForm(db, posted);
  if (!isForThisGateway(form, publicUrl)) {
    throw new OAuthError('invalid_target', `The only resource here is ${publicUrl.origin}/mcp.`);
  }
  const network = callerNetwork(publicUrl, posted.remoteAddress, posted.request.headers.get('x-forwarded-for'));
  const pair = await exchange(db, { clientId, network }, form);
  if (!pair) throw new OAuthError('invalid_grant', 'That is wrong, used up or expired. Ask for authorization again.');
  return {
    token_type: 'Bearer',
    access_token: pair.accessToken.reveal(),
    expires_in: Math.ceil((Date.parse(pair.renewAt) - Date.now()) / 1000),
    refresh_token: pair.refreshToken.reveal(),
  };
}

/** The answer is the same whether or not the token existed (RFC 7009). */
export async function revokeToken(db: Database, posted: Posted): Promise<object> {
  const { form, clientId } = await readForm(db, posted);
  await revoke(db, clientId, required(form, 'token'));
  return {};
}

function exchange(db: Database, asker: Asker, form: URLSearchParams): Promise<TokenPair | undefined> {
  const grantType = required(form, 'grant_type').reveal();
  if (grantType === 'refresh_token') return refresh(db, asker, required(form, 'refresh_token'));
  if (grantType !== 'authorization_code') {
    throw new OAuthError('unsupported_grant_type', 'Use authorization_code or refresh_token.');
  }
  const proof = { verifier: required(form, 'code_verifier'), redirectUri: form.get('redirect_uri') };
  return redeemCode(db, required(form, 'code'), asker, proof);
}

/** Reads the form and finds out which client sent it. One that was given a secret must show it. */
async function readForm(db: Database, { body, request }: Posted): Promise<{ form: URLSearchParams; clientId: string }> {
  const form = new URLSearchParams(new TextDecoder().decode(body));
  if (repeatsParameter(form)) throw new OAuthError('invalid_request', 'Send each parameter once.');
  const basic = /^basic +(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
  const [clientId, secret] = basic
    ? Buffer.from(basic, 'base64').toString().split(':')
    : [form.get('client_id'), form.get('client_secret')];
  if (clientId && isDocumentUrl(clientId)) return { form, clientId };
  const client = await findOAuthClient(db, clientId ?? '');
  if (!client || (client.secretHash !== null && client.secretHash !== hashToken(new Secret(secret ?? '')))) {
    throw new OAuthError('invalid_client', 'The client is unknown, or its secret is wrong. Register again.');
  }
  return { form, clientId: client.id };
}

function required(form: URLSearchParams, name: string): Secret {
  const value = form.get(name);
  if (!value) throw new OAuthError('invalid_request', `The form lacks ${name}.`);
  return new Secret(value);
}
