import type { Logger } from 'pino';
import { KeyporterError } from '../contract/errors.ts';

/** What a caller is told about a failure. An unexpected one goes to the log, and only its existence to the caller. */
export function explainFailure(error: unknown, log: Logger): KeyporterError {
  if (error instanceof KeyporterError) return error;
  log.error({ err: error }, 'request failed');
  return new KeyporterError(
    'internal',
    "The gateway met an unexpected fault. Try again; the gateway's log has the cause.",
  );
}

export function problemResponse(error: KeyporterError, publicUrl: URL): Response {
  const problem = error.toProblem();
  const metadata = new URL('/.well-known/oauth-protected-resource/mcp', publicUrl);
  const challenge =
    problem.status === 401 ? { 'www-authenticate': `Bearer resource_metadata="${metadata}"` } : undefined;
  return new Response(JSON.stringify(problem), {
    status: problem.status,
    headers: { 'content-type': 'application/problem+json', ...challenge },
  });
}
