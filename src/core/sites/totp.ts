import { setTimeout as sleep } from 'node:timers/promises';
import { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';

/** A code with less time left than this could expire on its way to the site. */
const SHORTEST_LIFE_MS = 3000;
const LONGEST_PERIOD_S = 300;
/** Forty bits: nothing shorter is a seed, and a six-digit code pasted by mistake is. */
const BASE32_SEED = /^[A-Z2-7]{8,1024}$/;
const ALGORITHMS = ['SHA1', 'SHA224', 'SHA256', 'SHA384', 'SHA512'];

export interface TotpSettings {
  /** Upper-case base32 without padding. */
  seed: Secret;
  digits: number;
  /** In seconds. */
  period: number;
  algorithm: string;
}

/**
 * Reads a TOTP seed as people paste it (any case, spaces, dashes, padding), or an `otpauth://totp/` URI.
 *
 * @throws KeyporterError `invalid_totp_secret`
 */
export function parseTotp(seedOrUri: Secret): TotpSettings {
  const text = seedOrUri.reveal().trim();
  const fields = /^otpauth/i.test(text) && text.includes(':') ? uriFields(text) : new Map([['secret', text]]);
  const seed = (fields.get('secret') ?? '').replace(/[\s=-]/g, '').toUpperCase();
  const digits = Number(fields.get('digits') ?? 6);
  const period = Number(fields.get('period') ?? 30);
  const algorithm = (fields.get('algorithm') ?? 'SHA1').replace('-', '').toUpperCase();
  if (!BASE32_SEED.test(seed)) throw invalid('it is not base32 (8 or more of the letters A to Z and digits 2 to 7)');
  if (!isBetween(digits, 4, 10)) throw invalid('its digits are not between 4 and 10');
  if (!isBetween(period, 1, LONGEST_PERIOD_S)) throw invalid(`its period is not 1 to ${LONGEST_PERIOD_S} seconds`);
  if (!ALGORITHMS.includes(algorithm)) throw invalid(`its algorithm is none of ${ALGORITHMS.join(', ')}`);
  return { seed: new Secret(seed), digits, period, algorithm };
}

/**
 * Makes a code that has not been used and is not about to expire, waiting for the next time step if need be.
 *
 * Store `step` and pass it back as `lastUsedStep`: sites refuse a code that they have seen.
 */
export async function nextTotp(
  seedOrUri: Secret,
  lastUsedStep: number | undefined,
  signal: AbortSignal,
): Promise<{ code: Secret; step: number }> {
  const { seed, digits, period, algorithm } = parseTotp(seedOrUri);
  const otpauth = await import('otpauth');
  const periodMs = period * 1000;
  const now = Date.now();
  const earliest = Math.floor((now + Math.min(SHORTEST_LIFE_MS, periodMs / 4)) / periodMs);
  // A used step far ahead comes from a clock that was set back, or another period. Waiting for it would never end.
  const used = lastUsedStep !== undefined && lastUsedStep <= earliest + 1 ? lastUsedStep : -1;
  const step = Math.max(earliest, used + 1);
  while (Date.now() < step * periodMs) await sleep(step * periodMs - Date.now(), undefined, { signal });
  const secret = otpauth.Secret.fromBase32(seed.reveal());
  return { code: new Secret(otpauth.HOTP.generate({ secret, algorithm, digits, counter: step })), step };
}

function uriFields(uri: string): Map<string, string> {
  if (!/^otpauth:\/\/totp[/?]/i.test(uri)) throw invalid('only otpauth://totp/ URIs are supported');
  // Labels are often left unescaped, so the URI as a whole may not parse. Its query does.
  const query = new URLSearchParams(uri.slice(uri.lastIndexOf('?', uri.search(/[?&]secret=/i)) + 1));
  return new Map([...query].filter(([, value]) => value).map(([name, value]) => [name.toLowerCase(), value]));
}

function isBetween(value: number, least: number, most: number): boolean {
  return Number.isInteger(value) && value >= least && value <= most;
}

function invalid(reason: string): KeyporterError {
  return new KeyporterError(
    'invalid_totp_secret',
    `The TOTP secret cannot be used: ${reason}. Give the setup key, or the otpauth:// URI in the QR code, that the site shows when an authenticator app is added.`,
  );
}
