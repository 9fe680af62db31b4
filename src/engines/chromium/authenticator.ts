// Chromium's virtual authenticator. It exists for one ceremony, in an empty tab where none of the site's code runs, so
// a page gets no more than the one answer that the gateway hands it.
import type { PasskeyKey } from '../../contract/passkey.ts';
import { pageScript } from './frame.ts';
import ceremonySource from './page/ceremony.ts?script';
import type { CredentialJson } from './page/passkeys.ts';
import { CANCELLED, type PasskeyPrompt } from './passkey-prompts.ts';
import type { SiteBrowser } from './site-browser.ts';
import type { Tab } from './tab.ts';

const ceremony = pageScript<typeof import('./page/ceremony.ts')>(ceremonySource);

/** The least that Chromium takes. It is waited out only if the authenticator cannot do what is asked. */
const TIMEOUT_MS = 10_000;

export interface MadePasskey {
  key: PasskeyKey;
  /** What the site is to be given. */
  credential: CredentialJson;
}

/** Gives the name of the exception if Chromium refuses the page's options. */
export function makePasskey(browser: SiteBrowser, { origin, options }: PasskeyPrompt): Promise<MadePasskey | string> {
  const transport = options.authenticatorSelection?.authenticatorAttachment === 'cross-platform' ? 'usb' : 'internal';
  return withAuthenticator(browser, origin, transport, async (tab, authenticatorId) => {
    // The secrets behind other extensions cannot be taken out of the authenticator, and would be lost with it.
    const asked = {
      ...options,
      timeout: TIMEOUT_MS,
      hints: [],
      excludeCredentials: [],
      extensions: { credProps: true },
    };
    const credential = await tab.mainFrame.call(ceremony, 'perform', 'create', asked);
    if (typeof credential === 'string') return credential;
    const [made] = (await tab.send('WebAuthn.getCredentials', { authenticatorId })).credentials;
    if (!made) return CANCELLED;
    const { credentialId, privateKey, userHandle, isResidentCredential } = made;
    const rpId = made.rpId ?? (options.rp as { id?: string }).id ?? new URL(origin).hostname;
    return { credential, key: { credentialId, rpId, privateKey, userHandle, isResidentCredential, transport } };
  });
}

/** A passkey that can be used, and not read. */
export interface Signer {
  /** As pages write it. */
  id: string;
  /** It names its own account, so a site need not list it. */
  isDiscoverable: boolean;
  fits(prompt: PasskeyPrompt): boolean;
  /** @param count What the signature's counter will be. */
  sign(prompt: PasskeyPrompt, count: number): Promise<CredentialJson | string>;
}

export function signerOf(browser: SiteBrowser, key: PasskeyKey): Signer {
  return {
    id: idOf(key),
    isDiscoverable: key.isResidentCredential,
    fits: (prompt) => fitsPrompt(key, prompt),
    sign: (prompt, count) => signPrompt(browser, prompt, key, count),
  };
}

function fitsPrompt(key: PasskeyKey, { method, origin, options }: PasskeyPrompt): boolean {
  const { rpId = new URL(origin).hostname, allowCredentials } = options;
  if (method !== 'get' || rpId !== key.rpId) return false;
  return allowCredentials?.length ? allowCredentials.some(({ id }) => id === idOf(key)) : key.isResidentCredential;
}

function idOf({ credentialId }: PasskeyKey): string {
  return Buffer.from(credentialId, 'base64').toString('base64url');
}

function signPrompt(
  browser: SiteBrowser,
  { origin, options }: PasskeyPrompt,
  key: PasskeyKey,
  count: number,
): Promise<CredentialJson | string> {
  const { transport, ...credential } = key;
  return withAuthenticator(browser, origin, transport, async (tab, authenticatorId) => {
    await tab.send('WebAuthn.addCredential', { authenticatorId, credential: { ...credential, signCount: count - 1 } });
    const allowCredentials = options.allowCredentials?.length ? [{ type: 'public-key', id: idOf(key) }] : [];
    const asked = { ...options, timeout: TIMEOUT_MS, hints: [], allowCredentials, extensions: {} };
    return tab.mainFrame.call(ceremony, 'perform', 'get', asked);
  });
}

async function withAuthenticator<T>(
  browser: SiteBrowser,
  origin: string,
  transport: PasskeyKey['transport'],
  work: (tab: Tab, authenticatorId: string) => Promise<T>,
): Promise<T> {
  const tab = await browser.openTab({ offline: true });
  try {
    await tab.goto(origin);
    await tab.send('WebAuthn.enable', { enableUI: false });
    const able = { hasResidentKey: true, hasUserVerification: true, isUserVerified: true };
    const { authenticatorId } = await tab.send('WebAuthn.addVirtualAuthenticator', {
      options: { protocol: 'ctap2', ctap2Version: 'ctap2_1', transport, ...able },
    });
    return await work(tab, authenticatorId);
  } finally {
    await tab.close();
  }
}
