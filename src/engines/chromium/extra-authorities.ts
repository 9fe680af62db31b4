import { createHash, generateKeyPairSync, type KeyPairKeyObjectResult } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { isIP, type Socket } from 'node:net';
import { connect, createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { LIMITS } from '../../contract/limits.ts';
import type { Dial } from '../../core/net/dialer.ts';
import { authorityOf } from '../../core/policy/url.ts';
import type { Identity } from './dial-proxy.ts';

/**
 * Makes Chromium honour a file of private certificate authorities, for which it has no setting.
 *
 * Naming the authorities in `--ignore-certificate-errors-spki-list` would accept any forged chain that merely includes
 * one. So Node makes and checks the TLS connection to a site that they signed, and the proxy meets Chromium with a key
 * made for this launch, which alone is on that list. Every other site keeps Chromium's own TLS and checks.
 */
export interface ExtraAuthorities {
  flag: string;
  /** What the proxy presents to Chromium. */
  identity: Identity;
  /** The result gives a verified `TLSSocket` for a site that these authorities signed. */
  around(dial: Dial): Dial;
}

/** Nothing, when the file is unreadable (Node has warned of that) or adds no authority to the public ones. */
export async function loadExtraAuthorities(file: string): Promise<ExtraAuthorities | undefined> {
  const bundle = await readFile(file, 'utf8').catch(() => '');
  const compact = (pem: string): string => pem.replace(/\s/g, '');
  const publicOnes = new Set(rootCertificates.map(compact));
  const all = bundle.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  const ca = all.filter((pem) => !publicOnes.has(compact(pem)));
  if (ca.length === 0) return undefined;
  const keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const publicKey = keys.publicKey.export({ type: 'spki', format: 'der' });
  // A tunnel through an https:// proxy is a `TLSSocket` too, and says nothing of the site.
  const verified = new WeakSet<Socket>();
  let trust: SecureContext | undefined;
  let identity: Promise<SecureContext> | undefined;
  return {
    flag: `--ignore-certificate-errors-spki-list=${createHash('sha256').update(publicKey).digest('base64')}`,
    identity(site) {
      if (!verified.has(site)) return undefined;
      identity ??= certify(keys);
      return identity;
    },
    around: (dial) => verifying(dial, verified, () => (trust ??= createSecureContext({ ca }))),
  };
}

async function certify(keys: KeyPairKeyObjectResult): Promise<SecureContext> {
  const { generate } = await import('selfsigned');
  const keyPair = {
    privateKey: String(keys.privateKey.export({ type: 'pkcs8', format: 'pem' })),
    publicKey: String(keys.publicKey.export({ type: 'spki', format: 'pem' })),
  };
  const { cert } = await generate(undefined, { keyType: 'ec', algorithm: 'sha256', keyPair });
  return createSecureContext({ cert, key: keyPair.privateKey });
}

function verifying(dial: Dial, known: WeakSet<Socket>, trust: () => SecureContext): Dial {
  const signedByOthers = new Set<string>();
  return async (target) => {
    const socket = await dial(target);
    if (!target.secure || signedByOthers.has(authorityOf(target))) return socket;
    const { host } = target;
    const verified = connect({ socket, host, servername: isIP(host) ? undefined : host, secureContext: trust() });
    try {
      await once(verified, 'secureConnect', { signal: AbortSignal.timeout(LIMITS.connectMs) });
      known.add(verified);
      return verified;
    } catch {
      if (verified.authorizationError) signedByOthers.add(authorityOf(target));
      verified.destroy();
      return dial(target);
    }
  };
}
