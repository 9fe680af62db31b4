import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { useGateway, using } from '../../support/fixtures.ts';
import { isFromBrowser, serve } from '../../support/http.ts';

const gateway = useGateway();

test("a connection outlasts a model's turn, and one that the site closes under a GET is replaced", async () => {
  const ports: unknown[] = [];
  const site = await using(
    serve((_, response) => {
      if (ports.push(response.socket?.remotePort) === 3) return response.destroy();
      return response.end('<p>Stock is low.</p>');
    }),
  );
  // Without this, Node's server announces 5 s.
  site.server.keepAliveTimeout = 0;
  const { read } = await gateway.connect({ url: site.url });
  await read(site.url);
  await sleep(4500);
  await read(site.url);
  expect(await read(site.url)).toContain('Stock is low.');
  expect(ports.map((port) => port === ports[0])).toEqual([true, true, true, false]);
  expect(site.seen.some(isFromBrowser)).toBe(false);
});
