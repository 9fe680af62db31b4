import type { Socket } from 'node:net';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { SMTPServer, type SMTPServerDataStream } from 'smtp-server';
import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import { inboxFor } from './addresses.ts';
import { deliverMail, unknownRecipient } from './deliver.ts';
import { MAIL_LIMITS, mailTooLarge } from './limits.ts';
import { ensureRoom } from './mailbox.ts';
import type { MailStore } from './tables.ts';

/** A sender tries again after a 4xx reply, and gives up after a 5xx. */
const REPLY_CODES: Partial<Record<ErrorCode, number>> = {
  not_found: 550,
  request_too_large: 552,
  invalid_request: 554,
  too_many_requests: 452,
};

/** Gives the function that speaks SMTP on a socket. It takes mail for known inboxes and for nobody else. */
export function smtpReceiver(
  store: MailStore,
  domain: string,
  onFault: (error: unknown) => void,
): (socket: Socket) => void {
  const inTurn = pLimit(1);
  const connections = new LRUCache<string, number>({ max: 10_000, ttl: 60_000, noUpdateTTL: true });
  const answer = (work: Promise<unknown>, reply: (refusal?: Error) => void): void =>
    void work.then(
      () => reply(),
      (error) => {
        const code = error instanceof KeyporterError ? REPLY_CODES[error.code] : undefined;
        if (code === undefined) onFault(error);
        reply(refusal(code ?? 451, code === undefined ? 'The message could not be stored. Try again.' : error.message));
      },
    );
  const server = new SMTPServer({
    name: domain,
    size: MAIL_LIMITS.bytes,
    // The library's own certificate has a public key pair, and senders that verify would give up on it.
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    onConnect({ remoteAddress }, reply) {
      const count = (connections.get(remoteAddress) ?? 0) + 1;
      connections.set(remoteAddress, count);
      reply(count > MAIL_LIMITS.connectionsPerMinute ? refusal(421, 'Too many connections. Try later.') : undefined);
    },
    onRcptTo: ({ address }, { envelope }, reply) => answer(admit(store, address, envelope.rcptTo.length), reply),
    onData(stream, { envelope }, reply) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      const delivery = readWithinLimit(stream).then((raw) => inTurn(() => deliverMail(store, raw, { recipients })));
      answer(delivery, reply);
    },
  });
  // A client that hangs up is no fault of the gateway's.
  server.on('error', () => undefined);
  return (socket) => server.server.emit('connection', socket);
}

async function admit({ db }: MailStore, recipient: string, admitted: number): Promise<void> {
  if (admitted >= MAIL_LIMITS.recipients) throw new KeyporterError('too_many_requests', 'Too many recipients.');
  const inbox = await inboxFor(db, recipient);
  if (!inbox) throw unknownRecipient();
  await ensureRoom(db, inbox);
}

/** SMTP can refuse a message only at its end, so the excess is read and dropped. */
async function readWithinLimit(stream: SMTPServerDataStream): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of stream) {
    if (stream.sizeExceeded) chunks.length = 0;
    else chunks.push(chunk);
  }
  if (stream.sizeExceeded) throw mailTooLarge();
  return Buffer.concat(chunks);
}

function refusal(responseCode: number, message: string): Error {
  return Object.assign(new Error(message), { responseCode });
}
