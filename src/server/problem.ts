import type { Logger } from 'pino';
import { ERROR_STATUS, type ErrorCode, KeyporterError } from '../contract/errors.ts';
import { storageFailure } from '../core/store/failure.ts';
import { SignInProblem } from '../engines/session/sign-in-problem.ts';
import { failures } from './metrics.ts';

const QUIET_MS = 10_000;
const seen = new WeakMap<Logger, Map<ErrorCode, { total: number; quietUntil: number }>>();

/** What a caller is told about a failure. An unexpected one goes to the log, and only its existence to the caller. */
export function explainFailure(error: unknown, log: Logger, route?: string): KeyporterError {
  const known = error instanceof KeyporterError ? error : storageFailure(error);
  const code = known?.code ?? 'internal';
  failures.inc({ code });
  const total = totalIfDue(log, code);
  if (!known) log.error({ err: error, route }, 'request failed');
  else if (total) {
    // The message is left out unless the gateway itself is at fault: it may name a private site.
    if (code === 'storage_unavailable' || ERROR_STATUS[code] === 500)
      log.error({ err: error, code, route, total }, 'request failed');
    else log.info({ code, route, total }, 'request refused');
  }
  return (
    known ??
    new KeyporterError('internal', "The gateway met an unexpected fault. Try again; the gateway's log has the cause.")
  );
}

/** Gives a code's count so far if it is due for a line. That is every few seconds, so that no caller can fill the disk. */
function totalIfDue(log: Logger, code: ErrorCode): number | undefined {
  const codes = seen.get(log) ?? new Map();
  const { total = 0, quietUntil = 0 } = codes.get(code) ?? {};
  const isDue = performance.now() >= quietUntil;
  seen.set(log, codes.set(code, { total: total + 1, quietUntil: isDue ? performance.now() + QUIET_MS : quietUntil }));
  return isDue ? total + 1 : undefined;
}

export function problemResponse(error: KeyporterError, publicUrl: URL): Response {
  const problem = { ...error.toProblem(), ...(error instanceof SignInProblem && { facts: error.facts }) };
  const metadata = new URL('/.well-known/oauth-protected-resource/mcp', publicUrl);
  const challenge =
    problem.status === 401 ? { 'www-authenticate': `Bearer resource_metadata="${metadata}"` } : undefined;
  return new Response(JSON.stringify(problem), {
    status: problem.status,
    headers: { 'content-type': 'application/problem+json', ...challenge },
  });
}
