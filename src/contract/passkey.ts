/** A passkey as Chromium's virtual authenticator takes it. Bytes are in base64. All of it is sealed with the login. */
export interface PasskeyKey {
  credentialId: string;
  rpId: string;
  privateKey: string;
  userHandle?: string | undefined;
  isResidentCredential: boolean;
  transport: 'internal' | 'usb';
}
