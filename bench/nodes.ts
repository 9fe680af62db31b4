import { randomBytes } from 'node:crypto';
import { Client } from '../src/client/client.ts';
import { startShop } from '../src/main/demo/shop.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { startBuiltGateway } from './gateway.ts';
import { repeat, startSubject } from './load.ts';
import { inTurns, printTable, timed } from './measure.ts';

const READS = 1000;
const CALLERS = 100;

/** What PostgreSQL and a second node cost. The database, the callers and the site share the machine with the nodes. */
export async function run(): Promise<void> {
  const [shop, postgres] = await Promise.all([startShop(), startPostgres({ durable: true })]);
  const settings = {
    KEYPORTER_DATABASE_URL: await postgres.newDatabase(),
    KEYPORTER_MASTER_KEY: randomBytes(32).toString('hex'),
    KEYPORTER_DRAIN: '0',
  };
  const subjects = [await startSubject(shop), await startSubject(shop, settings)] as const;
  const read = subjects.map(
    ({ call }) =>
      (): Promise<void> =>
        call('authenticated_fetch'),
  );
  const manyMs = await inTurns(
    read.map((one) => () => timed(() => repeat(READS, CALLERS, one))),
    3,
    1,
  );
  const oneMs = await inTurns(
    read.map((one) => () => timed(one)),
    50,
  );
  printTable(
    ['One node on', `Reads a second, ${CALLERS} callers`, 'One read, ms'],
    ['SQLite', 'PostgreSQL'].map((name, index) => [name, (READS / (manyMs[index] ?? 0)) * 1000, oneMs[index] ?? 0]),
  );

  const { gateway, agentId } = subjects[1];
  const other = await startBuiltGateway(settings);
  const { token } = await gateway.owner.call('POST /api/v1/agents/{id}/tokens', { id: agentId, body: {} });
  const clients = [gateway, other].map(({ url }) => new Client({ url, token }));
  await clients[0]?.tool('browser_open', { url: `${shop.url}/orders` });
  const [direct = 0, forwarded = 0] = await inTurns(
    clients.map((at) => () => timed(() => at.tool('browser_read', {}))),
    50,
  );
  printTable(
    ['browser_read', 'ms'],
    [
      ["At the browser's node", direct],
      ['Forwarded', forwarded],
    ],
  );
  await Promise.all([other, ...subjects].map((each) => each.close()));
  await Promise.all([shop.close(), postgres.close()]);
}
