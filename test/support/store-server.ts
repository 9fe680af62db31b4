import { startPostgres } from './postgres.ts';

/** With TEST_STORE=postgres, every gateway that a test starts in its own process runs on PostgreSQL. */
export default async function setup() {
  if (process.env.TEST_STORE !== 'postgres') return undefined;
  const postgres = await startPostgres();
  process.env.TEST_POSTGRES_URL = postgres.url;
  return postgres.close;
}
