import type { KeyporterError } from './errors.ts';

/** One request that a browser is about to send, or one hop of a redirect. */
export interface OutgoingRequest {
  url: URL;
  method: string;
  /** `page` is the top document of a tab or popup, `frame` an embedded one, and `asset` everything else. */
  kind: 'page' | 'frame' | 'asset';
  redirected: boolean;
}

/** Decides on a request before it is sent. Returns the reason for a refusal, or nothing to let it go. */
export type RequestJudge = (request: OutgoingRequest) => KeyporterError | undefined;
