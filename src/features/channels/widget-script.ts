import { gzipSync } from 'node:zlib';
import source from './page/main.ts?script';

const HEADERS = {
  'content-type': 'text/javascript; charset=utf-8',
  'cache-control': 'public, max-age=600',
  'cross-origin-resource-policy': 'cross-origin',
  'x-content-type-options': 'nosniff',
  vary: 'accept-encoding',
};

const script = `${source}.start(document.currentScript);`;
const packed = new Uint8Array(gzipSync(script));

export function widgetScript(request: Request): Response {
  return request.headers.get('accept-encoding')?.includes('gzip')
    ? new Response(packed, { headers: { ...HEADERS, 'content-encoding': 'gzip' } })
    : new Response(script, { headers: HEADERS });
}
