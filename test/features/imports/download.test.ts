import { strFromU8, unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { patternsFor } from '../../../extension/permission.ts';
import { using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';

async function manifestAt(port: string, host: string) {
  const zip = await (await fetch(`http://${host}:${port}/extension.zip`)).arrayBuffer();
  return JSON.parse(strFromU8(unzipSync(new Uint8Array(zip))['manifest.json'] ?? new Uint8Array()));
}

test('the download names the loopback name that the person uses, and no website', async () => {
  const { port } = new URL((await using(startTestGateway())).url);
  const [byAddress, byName] = [await manifestAt(port, '127.0.0.1'), await manifestAt(port, 'localhost')];
  expect(byAddress.externally_connectable).toEqual({ matches: [`http://127.0.0.1:${port}/*`] });
  expect(byName.externally_connectable).toEqual({ matches: [`http://localhost:${port}/*`] });
  expect(byName.key).not.toBe(byAddress.key);
  expect([byName.permissions, byName.host_permissions]).toEqual([['cookies', 'scripting'], undefined]);
});

test('behind a proxy it names the public URL, with its port spelt out', async () => {
  const gateway = await using(startTestGateway({ KEYPORTER_PUBLIC_URL: 'https://keys.corp.test' }));
  const manifest = await manifestAt(new URL(gateway.url).port, '127.0.0.1');
  expect(manifest.externally_connectable).toEqual({ matches: ['https://keys.corp.test:443/*'] });
});

test.each([
  [['example.com'], ['*.example.com']],
  [['a.b.example.co.uk:8443'], ['*.a.b.example.co.uk', 'b.example.co.uk', 'example.co.uk']],
  [['me.github.io'], ['*.me.github.io']],
  [['intranet'], ['*.intranet']],
  [
    ['10.1.2.3:8080', '[::1]:3000'],
    ['10.1.2.3', '[::1]'],
  ],
])('for %j it asks for %j', (domains, hosts) => {
  expect(patternsFor(domains)).toEqual(hosts.map((host) => `*://${host}/*`));
});

test.each(['com', 'github.io', '*'])('it refuses to ask for %s', (domain) => {
  expect(() => patternsFor([domain])).toThrow();
});
