import { windows1252toString } from '@exodus/bytes/single-byte.js';
import PostalMime, { type Address, type Email } from 'postal-mime';
import type { Mail } from '../../contract/api/mail.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { readBody } from './body.ts';
import { MAIL_LIMITS, mailTooLarge } from './limits.ts';

const LINE_FEED = 10;
const LONGEST_HEADER = 1000;
const ATTACHMENTS_NAMED = 20;

export interface ParsedMail {
  mail: Mail;
  /** Whom its headers name. */
  recipients: string[];
}

/** Reads a raw message down to what an agent or a sign-in can use. */
export async function parseMail(raw: Uint8Array, receivedAt: string): Promise<ParsedMail> {
  if (raw.length > MAIL_LIMITS.bytes || hasTooManyLines(raw)) throw mailTooLarge();
  if (!raw.includes(LINE_FEED)) {
    throw new KeyporterError('invalid_request', 'That is no message. Send its raw text, with CRLF or LF line ends.');
  }
  const email = await PostalMime.parse(raw).catch(() => {
    throw new KeyporterError('invalid_request', 'The message is nested too deeply or has too many headers to be read.');
  });
  const { name, address } = email.from ?? {};
  const mail: Mail = {
    from: oneLine(name && address ? `${name} <${address}>` : address || name),
    subject: oneLine(email.subject),
    ...readBody({ html: asWindows1252(email.html), text: asWindows1252(email.text) }),
    attachments: email.attachments.flatMap(({ filename }) => oneLine(filename) || []).slice(0, ATTACHMENTS_NAMED),
    receivedAt,
  };
  return { mail, recipients: recipientsOf(email) };
}

function hasTooManyLines(raw: Uint8Array): boolean {
  let lines = 0;
  for (let at = raw.indexOf(LINE_FEED); at >= 0; at = raw.indexOf(LINE_FEED, at + 1))
    if (++lines > MAIL_LIMITS.lines) return true;
  return false;
}

/** Node 20's decoder, which the parser uses, leaves this charset's quotes, dashes and € as control characters. */
function asWindows1252(text = ''): string {
  return text.replace(/[\x80-\x9f]+/g, (controls) => windows1252toString(Buffer.from(controls, 'latin1')));
}

/** A header with a line break in it could pose as another. */
function oneLine(header: string | null | undefined): string {
  return asWindows1252(header ?? '')
    .slice(0, LONGEST_HEADER)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

function recipientsOf({ to = [], cc = [], bcc = [], headers }: Email): string[] {
  const addressesOf = ({ address, group }: Address): string[] => (group ? group.flatMap(addressesOf) : [address]);
  const envelope = headers.filter(({ key }) => /^(?:delivered|envelope|x-original|x-forwarded)-to$/.test(key));
  return [...envelope.map(({ value }) => value.replace(/[<>]/g, '')), ...[...to, ...cc, ...bcc].flatMap(addressesOf)];
}
