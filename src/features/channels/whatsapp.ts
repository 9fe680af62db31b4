import { WhatsAppAdapter } from '@chat-adapter/whatsapp';
import { ConsoleLogger } from 'chat';
import type { WhatsAppCredentials } from '../../contract/api/channels.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Secret } from '../../contract/secret.ts';
import { chatText } from './chat-text.ts';
import { type Incoming, OLDEST_MS } from './messages.ts';
import { type Fetch, type Messenger, notDelivered, retrying, Unverified } from './messenger.ts';
import { ADVICE, failuresIn } from './whatsapp-failures.ts';

type Inbound = Parameters<WhatsAppAdapter['handleInboundMessage']>[0] & { group_id?: string };

/** Meta's error codes for too many messages: from the number, and to one person. */
const THROTTLED = /"code":\s*(130429|131056)\b/;
const UNANSWERED = new Set(['reaction', 'request_welcome']);

export function whatsApp(credentials: Secret<WhatsAppCredentials>, fetch: Fetch, signal: AbortSignal): Messenger {
  const send = retrying(fetch, signal, (body) => THROTTLED.test(body));
  const connect = (): Adapter => new Adapter(credentials.reveal(), send);
  return {
    async read({ url, method, headers }, body) {
      const adapter = connect();
      const response = await adapter
        .handleWebhook(new Request(url, { method, headers, body: body || null }))
        .catch(() => undefined);
      if (response?.ok)
        return {
          messages: adapter.messages,
          undelivered: failuresIn(body, credentials.reveal().phoneNumberId),
          reply: await response.text(),
        };
      if (response && response.status !== 400) throw new Unverified(whyUnverified(url, headers));
      throw new KeyporterError('invalid_request', "The body is not one of WhatsApp's events. Check what sent it.");
    },

    format: chatText,

    async post({ place: userWaId }, raw) {
      const adapter = connect();
      const { phoneNumberId } = credentials.reveal();
      await adapter.postMessage(adapter.encodeThreadId({ phoneNumberId, userWaId }), { raw });
    },
  };
}

function whyUnverified(url: string, headers: Headers): string | undefined {
  if (headers.has('x-hub-signature-256'))
    return "Meta's latest request did not match the app secret. Replace the credentials, with the one from the app's basic settings.";
  return new URL(url).searchParams.has('hub.verify_token')
    ? "Meta sent another verify token than the channel's. Give both the same one."
    : undefined;
}

/** Hands over messages before they are acknowledged, so that they can be stored first, and posts through the dialer. */
class Adapter extends WhatsAppAdapter {
  readonly messages: Incoming[] = [];
  readonly #fetch: Fetch;

  constructor(credentials: WhatsAppCredentials, fetch: Fetch) {
    const apiUrl = credentials.apiUrl?.replace(/\/$/, '');
    // Its log lines quote messages.
    super({ ...credentials, apiUrl, userName: 'keyporter', logger: new ConsoleLogger('silent') });
    this.#fetch = fetch;
  }

  /** One Meta app gets the events of all its numbers. Its signature holds no time, so the message's own is checked. */
  protected override handleInboundMessage(inbound: Inbound, _contact: unknown, phoneNumberId: string): void {
    const sender = inbound.from ?? inbound.from_user_id;
    const fresh = Number(inbound.timestamp) * 1000 > Date.now() - OLDEST_MS;
    if (!sender || !fresh || phoneNumberId !== this.phoneNumberId) return;
    if (inbound.group_id || UNANSWERED.has(inbound.type)) return;
    const text = (inbound.text?.body ?? '').trim();
    const forwarded = Boolean(inbound.context?.forwarded || inbound.context?.frequently_forwarded);
    this.messages.push({ event: inbound.id, sender, place: sender, direct: true, text, forwarded });
  }

  protected override async graphApiRequest<T>(path: string, body: unknown): Promise<T> {
    const headers = { authorization: `Bearer ${this.accessToken}`, 'content-type': 'application/json' };
    const response = await this.#fetch(this.graphApiUrl + path, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
    });
    const reply = await response.json();
    if (!response.ok)
      throw notDelivered('WhatsApp', reply.error?.code ?? response.status, ADVICE.get(reply.error?.code));
    return reply;
  }
}
