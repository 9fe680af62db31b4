import type { Transport } from '../client/client.ts';
import { LIMITS } from '../contract/limits.ts';

/** Sends over `node:http` on a kept-alive connection. Loading `fetch` would take longer than a whole command. */
export const httpTransport: Transport = (url, { body, ...options }) =>
  new Promise((resolve, reject) => {
    // An `import` would read every export, and on newer versions of Node one of those loads `fetch`.
    const http = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
    const request = (http as typeof import('node:http')).request(url, { ...options, timeout: LIMITS.connectMs });
    request.on('response', (response) => {
      resolve({
        status: response.statusCode ?? 0,
        contentType: response.headers['content-type'] ?? '',
        body: response,
        isMasked: 'keyporter-masked' in response.headers,
      });
    });
    request.on('timeout', () => request.socket?.connecting && request.destroy(new Error('Connecting timed out')));
    request.on('error', reject).end(body);
  });
