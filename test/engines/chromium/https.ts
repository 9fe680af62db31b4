import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { generate } from 'selfsigned';
import { onTestFinished } from 'vitest';
import { type Route, site } from './pages.ts';

const named = (value: string) => [{ name: 'commonName', value }];
const EC = { keyType: 'ec', algorithm: 'sha256' } as const;
const altNames = [
  { type: 7, ip: '127.0.0.1' },
  { type: 2, value: 'b.test' },
];
const leaf = { ...EC, extensions: [{ name: 'subjectAltName', altNames }] };

const authority = await generate(named('Test CA'), { ...EC, extensions: [{ name: 'basicConstraints', cA: true }] });
const signed = await generate(named('site'), { ...leaf, ca: { key: authority.private, cert: authority.cert } });
const forged = await generate(named('site'), leaf);

export const trustedIdentity = { key: signed.private, cert: signed.cert };

const folder = mkdtempSync(join(tmpdir(), 'test-ca-'));
process.once('exit', () => rmSync(folder, { recursive: true }));
export const authorityFile = join(folder, 'ca.pem');
writeFileSync(authorityFile, authority.cert);

/** A site behind TLS. An untrusted one signs its own certificate, and shows the authority's beside it. */
export async function secureSite(routes: Record<string, Route> = {}, { trusted = true } = {}) {
  const plain = await site(routes);
  const { cert, private: key } = trusted ? signed : forged;
  const server = createServer({ key, cert: `${cert}\n${authority.cert}` }, (socket) => {
    plain.server.emit('connection', socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address() as { port: number };
  return { ...plain, port, url: `https://127.0.0.1:${port}` };
}
