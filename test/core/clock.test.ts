import { expect, onTestFinished, test, vi } from 'vitest';
import { timestamp } from '../../src/contract/stamps.ts';
import { countAttempt } from '../../src/core/identity/attempts.ts';
import { RETRY_MS } from '../../src/core/policy/lease.ts';
import { codeOf, useGateway, using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';
import { LOGIN, startPortal } from '../support/portal.ts';

const HOUR = 3_600_000;
const gateway = useGateway();

/** Sets the wall clock back, and lets it run on from there. */
function stepBack(ms: number) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - ms, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

test("a clock that steps back does not use up a site's rate", async () => {
  const server = await using(serve((_request, response) => response.end('<p>Open text</p>')));
  const { read } = await gateway.connect({ url: server.url, requestsPerMinute: 60 });
  await read(server.url);
  stepBack(HOUR);
  expect(await read(server.url)).toContain('Open text');
});

test('nor does it prolong a pause that the site asked for', async () => {
  let status = 429;
  const server = await using(
    serve((_request, response) => response.writeHead(status, { 'retry-after': '1' }).end('<p>Open text</p>')),
  );
  const { read } = await gateway.connect({ url: server.url });
  expect(await codeOf(read(server.url))).toBe('rate_limited');
  status = 200;
  stepBack(HOUR);
  expect(await read(server.url)).toContain('Open text');
});

test('nor the wait before a failed sign-in is tried again', async () => {
  const portal = await using(startPortal());
  const { site, read } = await gateway.connect({ url: `${portal.url}/home`, login: LOGIN });
  const failed = { status: 'expired', problemCode: 'no_form_found', retryAt: timestamp(RETRY_MS) } as const;
  await gateway.parts.db.updateTable('sites').set(failed).where('id', '=', site.id).execute();
  expect(await codeOf(read(`${portal.url}/home`))).toBe('no_form_found');
  stepBack(HOUR);
  expect(await read(`${portal.url}/home`)).toContain('Private text');
});

test('nor a limit on tries', async () => {
  const tryOnce = () => codeOf(countAttempt(gateway.parts.db, [1, 'test']));
  expect([await tryOnce(), await tryOnce()]).toEqual(['not refused', 'too_many_requests']);
  stepBack(HOUR);
  expect([await tryOnce(), await tryOnce()]).toEqual(['not refused', 'too_many_requests']);
});
