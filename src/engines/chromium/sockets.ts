import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { WireRequest } from '../../contract/traffic.ts';
import { jsonOf } from '../writes/fields.ts';
import type { CdpSession } from './cdp.ts';
import type { Guard } from './guard.ts';
import type { SocketMessage } from './page/sockets.ts';
import socketsSource from './page/sockets.ts?script';

const NAME = `_${randomBytes(6).toString('hex')}`;
const SCRIPT = `(${socketsSource}).install('${NAME}')`;

const messageSchema: z.ZodType<SocketMessage> = z.object({
  id: z.int(),
  url: z.url({ protocol: /^wss?$/ }),
  protocol: z.string(),
  text: z.string().exactOptional(),
  bytes: z.string().exactOptional(),
});

/**
 * Hands the guard each WebSocket message of a target that has not run yet. The protocol cannot pause one, and the proxy
 * sees only TLS, so they are held where they are sent.
 */
export function guardSockets(session: CdpSession, targetType: string, guard: Pick<Guard, 'pass'>): void {
  session.on('Runtime.bindingCalled', ({ name, payload, executionContextId: contextId }) => {
    const message = name === NAME ? messageSchema.safeParse(jsonOf(payload)).data : undefined;
    if (!message) return;
    const answer = (isSent: boolean): void => {
      const expression = `globalThis[Symbol.for('${NAME}')](${message.id},${isSent})`;
      session.post('Runtime.evaluate', { expression, contextId, silent: true });
    };
    guard.pass(requestOf(message), { send: () => answer(true), drop: () => answer(false) });
  });
  session.post('Runtime.addBinding', { name: NAME });
  if (targetType === 'page' || targetType === 'iframe')
    session.post('Page.addScriptToEvaluateOnNewDocument', { source: SCRIPT, runImmediately: true });
  else session.post('Runtime.evaluate', { expression: SCRIPT, silent: true });
}

function requestOf({ url, protocol, text, bytes }: SocketMessage): WireRequest {
  const binary = bytes === undefined ? undefined : Buffer.from(bytes, 'base64');
  return {
    url: new URL(url.replace(/^ws/, 'http')),
    method: 'SEND',
    kind: 'asset',
    type: 'message',
    redirected: false,
    headers: { 'sec-websocket-protocol': protocol },
    body: text === undefined ? binary : Buffer.from(text),
  };
}
