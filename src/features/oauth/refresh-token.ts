import { createHmac } from 'node:crypto';
import { Secret } from '../../contract/secret.ts';

export interface TokenPair {
  accessToken: Secret;
  refreshToken: Secret;
}

/** The part that all refresh tokens of one authorization share, by which an old one is known without being stored. */
export function familyOf(refreshToken: Secret): Secret {
  return new Secret(refreshToken.reveal().split('.', 1).join());
}

/** It takes both the client's secret and the stored salt, which is random and new at each refresh. */
export function nextRefreshToken(last: Secret, salt: string): Secret {
  return new Secret(`${familyOf(last).reveal()}.${derive(last, `refresh ${salt}`)}`);
}

/** A refresh token with the access token that goes with it. */
export function pairOf(refreshToken: Secret, salt: string): TokenPair {
  return { refreshToken, accessToken: new Secret(`kp_${derive(refreshToken, `access ${salt}`)}`) };
}

function derive(secret: Secret, label: string): string {
  return createHmac('sha256', secret.reveal()).update(label).digest('base64url');
}
