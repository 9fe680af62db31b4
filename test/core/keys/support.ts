import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { sql } from 'kysely';
import { sealedTables } from '../../../src/core/store/catalog.ts';
import type { SealedTable } from '../../../src/core/store/tables.ts';
import { using } from '../../support/fixtures.ts';
import type { TestGateway } from '../../support/gateway.ts';
import { LOGIN, sessionOf, signedInPage, startPortal } from '../../support/portal.ts';
import { databaseIn } from '../../support/store.ts';

export const newMasterKey = () => randomBytes(32).toString('base64');

/** A site with a login and a session. Each read of /turn ends the session's cookie and gives a new one. */
export async function connectPortal(gateway: TestGateway, by = gateway.owner) {
  const portal = await using(
    startPortal({
      pages: {
        '/turn'(request, response) {
          portal.sessions.delete(sessionOf(request));
          response.setHeader('set-cookie', `sid=${portal.newSession()}; Path=/; HttpOnly`).end(signedInPage('Turned'));
        },
      },
    }),
  );
  const connection = await gateway.connect(
    { url: portal.url, name: portal.host, login: LOGIN, requestsPerMinute: 1e7 },
    {},
    by,
  );
  await by.call('PUT /api/v1/sites/{id}/session', { id: connection.site.id, body: portal.stateFile() });
  return { ...connection, portal };
}

export async function sealedRows({ parts: { db } }: TestGateway) {
  const all = [];
  for (const table of (await sealedTables(db)) as SealedTable[]) {
    const rows = await db.selectFrom(table).select(['id', 'workspaceId', 'sealed']).execute();
    all.push(...rows.map((row) => ({ ...row, table })));
  }
  return all;
}

/** Every sealed value, opened. */
export async function openEverything(gateway: TestGateway) {
  const opened: Record<string, unknown> = {};
  for (const row of await sealedRows(gateway)) {
    opened[`${row.table}/${row.id}`] = (await gateway.parts.keyring.unseal(row.table, row)).reveal();
  }
  return opened;
}

export const backupOf = async ({ owner }: TestGateway) => buffer((await owner.call('GET /api/v1/backup')).body);

/** Changes a stopped gateway's database, as someone who has only that could. */
export async function runSql(home: string, ...statements: string[]) {
  const db = await databaseIn(home);
  for (const statement of statements) await sql.raw(statement).execute(db);
  await db.destroy();
}
