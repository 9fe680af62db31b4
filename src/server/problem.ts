import type { Logger } from 'pino';
import { ERROR_STATUS, type ErrorCode, KeyporterError } from '../contract/errors.ts';
import { storageFailure } from '../core/store/failure.ts';
import { tallies } from './tallies.ts';

const QUIET_MS = 10_000;
const lastLogged = new WeakMap<Logger, Partial<Record<ErrorCode, number>>>();

/** What a caller is told about a failure. An unexpected one goes to the log, and only its existence to the caller. */
export function explainFailure(error: unknown, log: Logger, route?: string): KeyporterError {
  const known = error instanceof KeyporterError ? error : storageFailure(error);
  const code = known?.code ?? 'internal';
  const total = (tallies.failures.get(code) ?? 0) + 1;
  tallies.failures.set(code, total);
  if (!known) log.error({ err: error, route }, 'request failed');
  else if (isDue(log, code)) {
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

/** One line for a code every few seconds, so that no caller can fill the disk. */
function isDue(log: Logger, code: ErrorCode): boolean {
  const times = lastLogged.get(log) ?? {};
  if (Date.now() < (times[code] ?? 0) + QUIET_MS) return false;
  lastLogged.set(log, { ...times, [code]: Date.now() });
  return true;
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
