import type { CredentialJson } from './passkeys.ts';

/** Runs in an empty page of the site's origin. Gives the credential, or the name of the exception. */
export async function perform(method: 'get' | 'create', options: object): Promise<CredentialJson | string> {
  try {
    const credential = await (method === 'get'
      ? navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options as never) })
      : navigator.credentials.create({
          publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options as never),
        }));
    return (credential as PublicKeyCredential).toJSON() as unknown as CredentialJson;
  } catch (error) {
    return (error as Error).name;
  }
}
