import { type Logger, pino } from 'pino';

const QUERY_STRING = /[?#][^\s"']*=[^\s"']*/g;
const CREDENTIALS = /\/\/[^\s/@]+@/g;

/** One JSON object a line, on standard error. */
export function createLog(level: string, base: Logger = standardError(level)): Logger {
  return base.child({}, { serializers: { err: describeFault } });
}

function standardError(level: string): Logger {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters }, process.stderr);
}

/** Only these fields: libraries hang whole rows, requests and URLs on their errors. */
function describeFault(fault: unknown): object {
  const { name, code, message = String(fault), stack, cause } = Object(fault) as NodeJS.ErrnoException;
  const clean = (text: string): string => String(text).replace(QUERY_STRING, '?…').replace(CREDENTIALS, '//…@');
  const causeCode = (Object(cause) as NodeJS.ErrnoException).code;
  return { type: name, code, causeCode, message: clean(message), stack: stack && clean(stack) };
}
