import {
  type DataTypeNode,
  Kysely,
  PostgresDialect,
  type PostgresPool,
  type PostgresPoolClient,
  PostgresQueryCompiler,
} from 'kysely';
import pg from 'pg';
import type { Secret } from '../../contract/secret.ts';
import type { Database } from './database.ts';
import { escapeNuls, restoreNuls } from './nul.ts';

const CONNECTIONS = 10;
const CONNECT_MS = 10_000;
const WRITER_LOCK = 0x6b7001;

/**
 * Transactions take turns across all nodes, as they do under SQLite's single writer, so what one has checked still
 * holds when it writes. Single statements never wait for this, and neither does a transaction that names an isolation
 * level. A node that hangs loses its turn.
 */
const BEGIN = `begin; set local idle_in_transaction_session_timeout = '30s'; select pg_advisory_xact_lock(${WRITER_LOCK})`;

/** As in SQLite, integers have 64 bits and text sorts by its bytes. */
const COLUMN_TYPES: Record<string, string> = { integer: 'bigint', text: 'text collate "C"' };

class Compiler extends PostgresQueryCompiler {
  protected override visitDataType(node: DataTypeNode): void {
    const alike = this.parentNode?.kind === 'ColumnDefinitionNode' ? COLUMN_TYPES[node.dataType] : undefined;
    this.append(alike ?? node.dataType);
  }
}

class Dialect extends PostgresDialect {
  override createQueryCompiler(): Compiler {
    return new Compiler();
  }
}

/** A store that reads and behaves as `openSqlite`'s does. It connects on first use, and again after any outage. */
export function openPostgres(url: Secret): Database {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  types.setTypeParser(pg.types.builtins.TEXT, restoreNuls);
  const pool = new pg.Pool({ ...connectionTo(url), max: CONNECTIONS, types });
  // A lost connection fails the query that needs it. These events would otherwise end the process.
  pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
  return new Kysely({ dialect: new Dialect({ pool: adapt(pool) }) });
}

function connectionTo(url: Secret): pg.PoolConfig & { connectionString: string } {
  return {
    connectionString: url.reveal(),
    application_name: 'keyporter',
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: CONNECT_MS,
  };
}

function adapt(pool: pg.Pool): PostgresPool {
  return {
    end: () => pool.end(),
    async connect() {
      // The driver throws at once when it cannot read a certificate file.
      const client = await (async () => pool.connect())().catch((cause: Error) => {
        // Whatever the network's reason is, it gets PostgreSQL's own code for a connection that could not be made.
        const message = `${(cause as NodeJS.ErrnoException).code ?? ''} ${cause.message}`;
        throw cause instanceof pg.DatabaseError ? cause : Object.assign(new Error(message), { code: '08001' });
      });
      const query = (text: string, values: unknown[]): Promise<unknown> =>
        text === 'begin' ? begin(client) : client.query(text, values.map(escapeNuls));
      return { query, release: () => client.release() } as PostgresPoolClient;
    },
  };
}

/** Kysely does not roll back a transaction that failed to begin, as one does whose wait for its turn is cut short. */
function begin(client: pg.PoolClient): Promise<unknown> {
  return client.query(BEGIN).catch(async (error: unknown) => {
    await client.query('rollback');
    throw error;
  });
}
