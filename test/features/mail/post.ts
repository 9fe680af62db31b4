import { createTransport, type SendMailOptions } from 'nodemailer';
import type { TestGateway } from '../../support/gateway.ts';

/** Sends a message to a gateway over real SMTP. */
export function post({ mail }: Pick<TestGateway, 'mail'>, message: SendMailOptions) {
  return createTransport({ host: '127.0.0.1', port: mail.port }).sendMail({ from: 'site@example.test', ...message });
}

/** The SMTP code that a message is answered with. */
export const replyTo = (sending: Promise<unknown>) =>
  sending.then(
    () => 250,
    (error) => error.responseCode,
  );
