import { type ErrorCode, KeyporterError } from '../contract/errors.ts';

/** Any failure as one with a code and a next step. */
export function explain(error: unknown): KeyporterError {
  if (error instanceof KeyporterError) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ECONNRESET') return replyCutOff();
  return new KeyporterError('internal', `Keyporter failed unexpectedly (${message}). Run \`keyporter doctor\`.`);
}

/** Whether the gateway is down, stopping or without its database. It may be back in a moment. */
export function isOutage(code: ErrorCode): boolean {
  return ['gateway_unreachable', 'shutting_down', 'storage_unavailable', 'node_unreachable'].includes(code);
}

export function replyCutOff(): KeyporterError {
  return new KeyporterError(
    'gateway_unreachable',
    'The gateway broke off its reply. Check that it is running, and whether the call took effect before repeating it.',
  );
}

/** For a command that adds something by name, and has `--replace`. */
export function offerReplace(error: unknown): never {
  if (!(error instanceof KeyporterError) || error.code !== 'name_taken') throw error;
  throw new KeyporterError(error.code, `${error.message} To replace it, pass --replace.`);
}
