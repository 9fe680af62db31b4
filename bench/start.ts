import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN, startBuiltGateway } from './gateway.ts';
import { inTurns, memoryOf, printTable, ratio, timed } from './measure.ts';

/** How soon the gateway is ready, what it holds when idle, and what a command costs beside Node alone. */
export async function run(): Promise<void> {
  const [readyMs = 0] = await inTurns([firstStart], 7, 1);
  const gateway = await startBuiltGateway();
  for (let count = 0; count < 10; count++) {
    await gateway.owner.call('POST /api/v1/sites', { body: { url: `https://shop${count}.example.com` } });
  }
  const node = (args: string[]) => (): Promise<number> =>
    timed(() => execFileSync(process.execPath, args, { env: gateway.env }));
  const [bareMs = 0, listMs = 0] = await inTurns([node(['-e', '0']), node([BIN, 'site', 'ls'])], 31);
  await sleep(2000);
  printTable(
    ['What', 'Figure'],
    [
      ['First start until ready, ms', readyMs],
      ['Idle memory (RSS), MB', memoryOf(gateway.pid, 'Rss')],
      ['`node -e 0`, ms', bareMs],
      ['`keyporter site ls`, ms', listMs],
      ['The second over the first', ratio(bareMs, listMs)],
    ],
  );
  await gateway.close();
}

async function firstStart(): Promise<number> {
  const starting = startBuiltGateway();
  const ms = await timed(() => starting);
  await (await starting).close();
  return ms;
}
