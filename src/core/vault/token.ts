import { createHash, randomBytes } from 'node:crypto';
import { Secret } from '../../contract/secret.ts';

/** 256 random bits, behind a prefix that secret scanners can look for. */
export function generateToken(): Secret {
  return new Secret(`kp_${randomBytes(32).toString('base64url')}`);
}

/** Tokens are stored as this hash only. They are random, so a slow or salted hash would add nothing. */
export function hashToken(token: Secret): string {
  return createHash('sha256').update(token.reveal()).digest('hex');
}
