/** Options and credentials in the JSON form of WebAuthn Level 3, with their bytes in base64url. */
export interface CredentialJson {
  id: string;
  type: string;
  authenticatorAttachment?: string;
  clientExtensionResults: object;
  response: Record<string, unknown>;
}

export type PasskeyQuestion =
  | { method: 'available' }
  | { method: 'get' | 'create'; isConditional: boolean; options: unknown }
  | { method: 'abort' | 'unknown'; credentialId?: string };

/** The credential, or the name of the exception. `true` says that an authenticator is at hand. */
export type PasskeyAnswer = CredentialJson | string | true;

type Send = (id: number, question: PasskeyQuestion) => void;
type Options = CredentialRequestOptions & CredentialCreationOptions;

const waiting = new Map<number, (answer: PasskeyAnswer) => void>();
let asked = 0;

export function answerPasskey(id: number, answer: PasskeyAnswer): void {
  waiting.get(id)?.(answer);
  waiting.delete(id);
}

/**
 * Passes a page's WebAuthn calls to the gateway, as a password manager's extension does. It guards nothing: no tab
 * that shows a site ever has an authenticator.
 */
export function relayPasskeys(send: Send): void {
  if (!globalThis.PublicKeyCredential) return;
  const ask = (question: PasskeyQuestion, signal?: AbortSignal): Promise<PasskeyAnswer> =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = ++asked;
      waiting.set(id, resolve);
      signal?.addEventListener('abort', () => {
        if (waiting.delete(id)) send(id, { method: 'abort' });
        reject(signal.reason);
      });
      send(id, question);
    });
  const isAtHand = async (): Promise<boolean> => (await ask({ method: 'available' })) === true;

  for (const method of ['get', 'create'] as const) {
    replace(
      CredentialsContainer.prototype,
      method,
      async (original, { publicKey, mediation, signal }: Options = {}) => {
        if (!publicKey) return original();
        const isConditional = mediation === 'conditional';
        const answer = await ask({ method, isConditional, options: toJson(publicKey) }, signal);
        if (typeof answer === 'object') return credentialOf(answer);
        throw new DOMException('The operation either timed out or was not allowed.', `${answer}`);
      },
    );
  }
  replace(PublicKeyCredential, 'isUserVerifyingPlatformAuthenticatorAvailable', isAtHand);
  replace(PublicKeyCredential, 'isConditionalMediationAvailable', isAtHand);
  replace(PublicKeyCredential, 'getClientCapabilities', async (original) => {
    const has = await isAtHand();
    const ours = { conditionalGet: has, passkeyPlatformAuthenticator: has, userVerifyingPlatformAuthenticator: has };
    return { ...((await original()) as object), ...ours, conditionalCreate: false };
  });
  replace(PublicKeyCredential, 'signalUnknownCredential', async (_, { credentialId }: { credentialId: string }) =>
    send(0, { method: 'unknown', credentialId }),
  );
}

function replace(owner: object, name: string, call: (original: () => unknown, first: never) => unknown): void {
  const methods = owner as Record<string, (() => unknown) | undefined>;
  const native = methods[name];
  if (!native) return;
  methods[name] = new Proxy(native, {
    apply: (original, self, args) => call(() => Reflect.apply(original, self, args), args[0] as never),
  });
}

function toJson(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (ArrayBuffer.isView(value)) return encode(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  // It may come from another frame, which has its own classes.
  if (Object.prototype.toString.call(value) === '[object ArrayBuffer]') return encode(new Uint8Array(value as never));
  if (Array.isArray(value)) return value.map(toJson);
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, toJson(each)]));
}

function encode(bytes: Uint8Array): string {
  const text = Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
  return btoa(text).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

function decode(text: unknown): ArrayBuffer | null {
  if (typeof text !== 'string') return null;
  return Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (char) => char.charCodeAt(0)).buffer;
}

function credentialOf(json: CredentialJson): object {
  const { id, type, authenticatorAttachment = null, clientExtensionResults, response: given } = json;
  const bytes = (...names: string[]): object => Object.fromEntries(names.map((name) => [name, decode(given[name])]));
  const response = given.attestationObject
    ? instance(AuthenticatorAttestationResponse, {
        ...bytes('clientDataJSON', 'attestationObject'),
        getAuthenticatorData: () => decode(given.authenticatorData),
        getPublicKey: () => decode(given.publicKey),
        getPublicKeyAlgorithm: () => given.publicKeyAlgorithm,
        getTransports: () => given.transports,
      })
    : instance(AuthenticatorAssertionResponse, bytes('clientDataJSON', 'authenticatorData', 'signature', 'userHandle'));
  return instance(PublicKeyCredential, {
    ...{ id, type, authenticatorAttachment, response, rawId: decode(id) },
    getClientExtensionResults: () => clientExtensionResults,
    toJSON: () => json,
  });
}

function instance({ prototype }: { prototype: object }, members: object): object {
  return Object.create(prototype, Object.getOwnPropertyDescriptors(members));
}
