import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Secret } from '../../contract/secret.ts';
import { newId } from '../../contract/stamps.ts';
import type { HttpClient } from '../../core/net/http.ts';

export interface Webhook {
  url: URL;
  /** Signs each delivery as Standard Webhooks describes. A `whsec_` secret is base64 after that prefix. */
  secret: Secret | undefined;
}

const RETRY_DELAYS_MS = [1000, 10_000, 60_000, 300_000];

/**
 * Posts one JSON event, and tries again while the receiver is down. Every try has the same `webhook-id`.
 *
 * @returns Whether the receiver took it.
 */
export async function deliver(
  http: HttpClient,
  hook: Webhook,
  event: { type: string; data: object },
): Promise<boolean> {
  const id = newId('msg');
  const body = JSON.stringify({ ...event, timestamp: new Date().toISOString() });
  for (const delayMs of [0, ...RETRY_DELAYS_MS]) {
    await sleep(delayMs, undefined, { ref: false });
    const reply = await http.post(hook.url, signedHeaders(hook, id, body), body).catch(() => undefined);
    if (reply && reply.status < 500 && reply.status !== 429) return reply.status < 300;
  }
  return false;
}

function signedHeaders({ secret }: Webhook, id: string, body: string): Record<string, string> {
  const seconds = String(Math.floor(Date.now() / 1000));
  const headers = { 'content-type': 'application/json', 'webhook-id': id, 'webhook-timestamp': seconds };
  if (!secret) return headers;
  const text = secret.reveal();
  const key = text.startsWith('whsec_') ? Buffer.from(text.slice('whsec_'.length), 'base64') : text;
  const signature = createHmac('sha256', key).update(`${id}.${seconds}.${body}`).digest('base64');
  return { ...headers, 'webhook-signature': `v1,${signature}` };
}
