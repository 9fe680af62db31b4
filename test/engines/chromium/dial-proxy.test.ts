import { once } from 'node:events';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import type { Target } from '../../../src/core/policy/url.ts';
import { DialProxy } from '../../../src/engines/chromium/dial-proxy.ts';

async function start() {
  const dialled: Target[] = [];
  const proxy = await DialProxy.start(async (target) => {
    dialled.push(target);
    throw new Error('Refused');
  });
  onTestFinished(() => proxy.close());
  async function send(pieces: Uint8Array[]) {
    const client = connect({ host: '127.0.0.1', port: Number(new URL(proxy.url).port), noDelay: true });
    const reply = buffer(client).catch(() => undefined);
    await once(client, 'connect');
    for (const piece of pieces) await new Promise((written) => client.write(piece, () => setImmediate(written)));
    client.end();
    await reply;
    return dialled.splice(0);
  }
  return send;
}

test('dials the host and port that were asked for, however the bytes are split', async () => {
  const send = await start();
  await fc.assert(
    fc.asyncProperty(fc.domain(), fc.nat(65_535), fc.boolean(), fc.nat(40), async (host, port, secure, cut) => {
      const request = [5, 1, 0, 3, host.length, ...Buffer.from(host), port >> 8, port & 255];
      const bytes = Buffer.from([5, 1, 0, ...request, secure ? 0x16 : 0x47]);
      expect(await send([bytes.subarray(0, cut), bytes.subarray(cut)])).toEqual([{ host, port, secure }]);
    }),
  );
});

test('hangs up on anything else', async () => {
  const send = await start();
  await fc.assert(
    fc.asyncProperty(fc.constantFrom([], [5], [5, 1, 0]), fc.uint8Array(), async (opening, rest) => {
      expect(await send([Buffer.from([...opening, ...rest])])).toEqual([]);
    }),
  );
});
