/** What a package needs to ask one model. */
export interface Connection {
  url: URL;
  /** Never undefined, or a package would send a key from the gateway's environment to this address. */
  apiKey: string;
  name: string;
  contextTokens: number | undefined;
  fetch: typeof globalThis.fetch;
}
