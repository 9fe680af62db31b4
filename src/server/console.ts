import { readFile } from 'node:fs/promises';
import type { HttpBindings } from '@hono/node-server';
import type { Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { KeyporterError } from '../contract/errors.ts';

/** The built console lies beside the bundled gateway. */
const FOLDER = new URL(import.meta.url.endsWith('.ts') ? '../../dist/console/' : 'console/', import.meta.url);

/** Anything but the API and files such as /robots.txt or /.well-known/… */
const PAGE_PATH = /^\/(?!(api|assets)(\/|$))[^./]*(\/|$)/;

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data: blob:",
  "connect-src 'self'",
  "form-action 'none'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join('; ');

const HEADERS = {
  'content-security-policy': POLICY,
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

/** Serves the console's files, and its one HTML page for every path that the console routes itself. */
export function serveConsole(app: Hono<{ Bindings: HttpBindings }>): void {
  app.get('/assets/:name{[\\w-][\\w.-]*}', async (c) => {
    // A file's name holds the hash of its content.
    return (await builtFile(`assets/${c.req.param('name')}`, 'public, max-age=31536000, immutable')) ?? c.notFound();
  });
  app.get('*', async (c) => {
    if (!PAGE_PATH.test(c.req.path)) return c.notFound();
    const page = await builtFile('index.html', 'no-cache');
    if (!page) throw new KeyporterError('not_found', 'The console is not built. Run `npm run build`.');
    return page;
  });
}

async function builtFile(path: string, caching: string): Promise<Response | undefined> {
  const bytes = await readFile(new URL(path, FOLDER)).catch(() => undefined);
  const type = getMimeType(path) ?? 'application/octet-stream';
  return bytes && new Response(bytes, { headers: { ...HEADERS, 'content-type': type, 'cache-control': caching } });
}
