import { createHmac } from 'node:crypto';
import { expect } from 'vitest';
import { using } from '../../support/fixtures.ts';
import type { TestGateway } from '../../support/gateway.ts';
import { serve } from '../../support/http.ts';

/*
 * Stand-ins for Slack's Events API and chat.postMessage, and for the WhatsApp Cloud API's webhooks and /messages,
 * written from their documentation.
 */

export const SLACK = { botToken: 'xoxb-0000-stand-in-bot-token', signingSecret: '8f742231b10e8888abcd99aaabbb85a5' };
export const WHATSAPP = {
  phoneNumberId: '106540352242922',
  accessToken: 'EAAstandinaccesstoken',
  appSecret: '5d1c0a7e9b3f48d2a6c4e8f0b1d3a5c7',
  verifyToken: 'a-made-up-verify-token',
};

type Refusal = { status: number; headers?: Record<string, string>; body: object };
type Agent = { id: string };

let count = 0;
const seconds = () => Math.floor(Date.now() / 1000);
const hmac = (secret: string, text: string) => createHmac('sha256', secret).update(text).digest('hex');

/** Takes posts at one path with one token, after answering with whatever is in `refusals`. */
async function startApi(path: string, token: string, textOf: (post) => string, success: object) {
  const posts = [];
  const refusals: Refusal[] = [];
  const server = await using(
    serve(({ url, headers, body }, response) => {
      if (url !== path || headers.authorization !== `Bearer ${token}`) return response.writeHead(404).end('{}');
      const refusal = refusals.shift();
      if (refusal) return response.writeHead(refusal.status, refusal.headers).end(JSON.stringify(refusal.body));
      posts.push(JSON.parse(body));
      return response.end(JSON.stringify(success));
    }),
  );
  const texts = () => posts.map(textOf);
  const posted = (total: number) =>
    expect.poll(() => posts.length, { timeout: 20_000, interval: 20 }).toBeGreaterThanOrEqual(total);
  /** The next reply after a delivery. */
  async function replyTo(deliver: () => Promise<Response>) {
    const before = posts.length;
    expect((await deliver()).status).toBe(200);
    await posted(before + 1);
    return texts()[before];
  }
  return { url: server.url, seen: server.seen, posts, refusals, texts, posted, replyTo };
}

export async function startSlack(gateway: TestGateway, agent: Agent, more = {}) {
  const api = await startApi('/api/chat.postMessage', SLACK.botToken, ({ text }) => text, { ok: true, ts: '1.1' });
  const credentials = { ...SLACK, apiUrl: `${api.url}/api` };
  const channel = await gateway.owner.call('POST /api/v1/channels', {
    body: { kind: 'slack', name: `Slack ${++count}`, agent: agent.id, credentials, ...more },
  });

  function deliver(payload: object | string, { secret = SLACK.signingSecret, at = seconds(), to = gateway.url } = {}) {
    const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
    const signature = `v0=${hmac(secret, `v0:${at}:${body}`)}`;
    const headers = {
      'content-type': 'application/json',
      'x-slack-request-timestamp': `${at}`,
      'x-slack-signature': signature,
    };
    return fetch(`${to}/channels/${channel.id}/webhook`, { method: 'POST', headers, body });
  }
  /** A direct message, unless `fields` say otherwise. */
  function event(text: string, { user = 'U1', ...fields }: Record<string, unknown> = {}) {
    const ts = `${seconds()}.${++count}`;
    const inner = { type: 'message', channel_type: 'im', channel: `D${user}`, user, text, ts, ...fields };
    return { type: 'event_callback', team_id: 'T1', event_id: `Ev${count}`, event: inner };
  }
  const ask = (text: string, fields = {}) => api.replyTo(() => deliver(event(text, fields)));
  const mention = (text: string, fields = {}) =>
    ask(`<@UBOT> ${text}`, { type: 'app_mention', channel: 'C1', channel_type: undefined, ...fields });
  return { ...api, credentials, channel, deliver, event, ask, mention };
}

/** An entry of `errors`, in a status or for the whole account. */
export function metaError(code: number, title: string, details: string) {
  return {
    code,
    title,
    message: title,
    error_data: { details },
    href: '/docs/whatsapp/cloud-api/support/error-codes/',
  };
}

export async function startWhatsApp(gateway: TestGateway, agent: Agent) {
  const path = `/v25.0/${WHATSAPP.phoneNumberId}/messages`;
  const api = await startApi(path, WHATSAPP.accessToken, ({ text }) => text.body, { messages: [{ id: 'wamid.out' }] });
  const channel = await gateway.owner.call('POST /api/v1/channels', {
    body: {
      kind: 'whatsapp',
      name: `WhatsApp ${++count}`,
      agent: agent.id,
      credentials: { ...WHATSAPP, apiUrl: api.url },
    },
  });

  function deliver(payload: object, secret = WHATSAPP.appSecret) {
    const body = JSON.stringify(payload);
    const headers = { 'content-type': 'application/json', 'x-hub-signature-256': `sha256=${hmac(secret, body)}` };
    return fetch(channel.install, { method: 'POST', headers, body });
  }
  function message(body: string, fields = {}) {
    return {
      from: '16505551234',
      id: `wamid.${++count}`,
      timestamp: `${seconds()}`,
      type: 'text',
      text: { body },
      ...fields,
    };
  }
  function event(contents: object, numberId = WHATSAPP.phoneNumberId) {
    const value = { messaging_product: 'whatsapp', metadata: { phone_number_id: numberId }, ...contents };
    return { object: 'whatsapp_business_account', entry: [{ id: '1', changes: [{ field: 'messages', value }] }] };
  }
  /** What Meta says later of a message that it took. Only a failure has `errors`. */
  function status(state: 'sent' | 'delivered' | 'read' | 'failed', errors?: object[], fields = {}) {
    const about = { id: `wamid.${++count}`, status: state, timestamp: `${seconds()}`, recipient_id: '16505551234' };
    return { ...about, ...(errors && { errors }), ...fields };
  }
  const ask = (text: string, fields = {}) => api.replyTo(() => deliver(event({ messages: [message(text, fields)] })));
  return { ...api, channel, deliver, message, status, event, ask };
}

/** The model's answer: the last thing that the person wrote. */
export function echo({ request }) {
  const { content } = JSON.parse(request.body).messages.findLast(({ role }) => role === 'user');
  return `Heard ${typeof content === 'string' ? content : content.at(-1).text}`;
}

/** Waits until every acknowledged message has been dealt with. */
export function settled({ parts }: TestGateway) {
  return expect
    .poll(() => parts.db.selectFrom('channelMessages').select('id').execute(), { timeout: 20_000 })
    .toEqual([]);
}
