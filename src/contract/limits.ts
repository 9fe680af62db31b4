const SECOND = 1000;
const MINUTE = 60 * SECOND;
const MB = 1024 * 1024;

/** Limits on calls and on what a site sends back. docs/reference.md lists them. */
export const LIMITS = {
  /** How long a yes to a request renews a grant that has expired, unless it says otherwise. */
  grantRenewalMs: 24 * 3_600_000,
  urlLength: 8192,
  requestBytes: 1 * MB,
  importBytes: 100 * MB,
  sessionBytes: 16 * MB,
  responseBytes: 50 * MB,
  fileBytes: 50 * MB,
  putFileBytes: 10 * MB,
  /** Room for that much in base64. */
  putFileRequestBytes: 16 * MB,
  runFiles: 500,
  runFileBytes: 250 * MB,
  memberFiles: 5000,
  redirects: 20,
  connectMs: 10 * SECOND,
  responseMs: 30 * SECOND,
  signInMs: 90 * SECOND,
  toolCallMs: 2 * MINUTE,
  defaultTokens: 5000,
  maxTokens: 50_000,
  /** Anthropic's API refuses a longer side once a conversation has many images, and then at every later request. */
  imageSide: 2000,
  /** In base64 and with its text, that stays under the 1 MB that Claude Desktop takes for a result. */
  imageBytes: 700_000,
  stepsPerCall: 100,
  urlsPerCall: 50,
  pagesPerCall: 500,
  charactersPerCall: 64 * MB,
  sqlLength: 20_000,
  /** Of one read with `changes`. */
  rememberedCharacters: 4 * MB,
} as const;
