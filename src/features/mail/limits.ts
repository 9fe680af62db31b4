import { KeyporterError } from '../../contract/errors.ts';

/** docs/personas-and-mail.md lists these. */
export const MAIL_LIMITS = {
  bytes: 25 * 2 ** 20,
  /** Parsing costs by the line. The largest message has a third as many, if it is all attachments. */
  lines: 1_000_000,
  recipients: 100,
  /** For one inbox. */
  perMinute: 120,
  held: 1000,
  keepMs: 7 * 86_400_000,
  /** Of a message's HTML or text, how much is read, and how much of the result is kept. */
  bodyRead: 2_000_000,
  textKept: 100_000,
  links: 200,
  connections: 200,
  /** For one client address. */
  connectionsPerMinute: 1200,
} as const;

export function mailTooLarge(): KeyporterError {
  return new KeyporterError(
    'request_too_large',
    `The message is over ${MAIL_LIMITS.bytes >> 20} MB or ${MAIL_LIMITS.lines} lines. Send less.`,
  );
}
