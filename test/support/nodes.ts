import { randomBytes } from 'node:crypto';
import { using } from './fixtures.ts';
import { startTestGateway, type TestGateway } from './gateway.ts';
import { startPostgres } from './postgres.ts';

/** Gateways that share a PostgreSQL of the current test's own. */
export async function startNodes(count: number, env: Record<string, string> = {}) {
  const postgres = await using(startPostgres());
  const shared = {
    KEYPORTER_DATABASE_URL: await postgres.newDatabase(),
    KEYPORTER_MASTER_KEY: randomBytes(32).toString('hex'),
    ...env,
  };
  const nodes: TestGateway[] = [];
  while (nodes.length < count) nodes.push(await using(startTestGateway(shared)));
  return Object.assign(nodes, { postgres, env: shared, url: shared.KEYPORTER_DATABASE_URL });
}
