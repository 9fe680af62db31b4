import { KeyporterError } from '../../contract/errors.ts';
import { RETIRED_KEY } from './key-guard.ts';

const RECOVERS = 'The gateway needs no restart.';

/** By SQLite's result codes, PostgreSQL's SQLSTATEs, and what its driver says of a connection. */
const CAUSES: [sign: RegExp, detail: string][] = [
  [/^(SQLITE_FULL|53100|ENOSPC|EDQUOT) /, `The database's disk is full. Free some space and try again. ${RECOVERS}`],
  [
    /^(SQLITE_(IOERR|CANTOPEN|READONLY)\w*|58030|25006|EIO|EROFS) /,
    `The database cannot be written. Check that its disk has space and is writable, and try again. ${RECOVERS}`,
  ],
  [/^SQLITE_BUSY\w* /, `Another program has the database locked. Close that and try again. ${RECOVERS}`],
  [
    /^(SQLITE_(CORRUPT|NOTADB)\w*|XX00[12]) /,
    'The database is damaged. Stop the gateway, move the database aside and run `keyporter restore <backup>`.',
  ],
  [
    /^08001 ERR_TLS_CERT_ALTNAME_INVALID /,
    "The database's TLS certificate is for another host. In KEYPORTER_DATABASE_URL, use the name that it was issued for.",
  ],
  [
    /^08001 CERT_(HAS_EXPIRED|NOT_YET_VALID) /,
    "The database's TLS certificate has expired or is not valid yet. Renew it, or correct this machine's clock.",
  ],
  [
    /^08001 \w*(CERT(?!IFICATE_REQUIRED)|SIGNATURE|INVALID_CA)/,
    "The database's TLS certificate is not from an authority that this machine trusts. Get that authority's certificate " +
      'from its provider, and add `sslrootcert=/path/to/ca.pem` to KEYPORTER_DATABASE_URL, beside `sslmode=verify-full`.',
  ],
  [
    /^08001 (ENOENT|EACCES|EISDIR) \w+: .*, (open|read)\b/,
    'A certificate file in KEYPORTER_DATABASE_URL cannot be read. Check its `sslrootcert`, `sslcert` and `sslkey`.',
  ],
  [
    /^08001 .*does not support SSL/,
    'The database offers no TLS, which KEYPORTER_DATABASE_URL asks for. Turn `ssl` on there, or use `sslmode=disable`.',
  ],
  [
    /^28000 .*(no encryption|SSL off|SSL.* required|insecure)/,
    'The database takes no connection from this user without TLS. Add `sslmode=verify-full` to KEYPORTER_DATABASE_URL, ' +
      'or allow this machine in its pg_hba.conf.',
  ],
  [
    /^(08001 ERR_O?SSL|28000 .*certificate)/,
    'TLS with the database failed. If it wants a client certificate, check `sslcert` and `sslkey` in KEYPORTER_DATABASE_URL.',
  ],
  [
    /^(28\w{3}|42501) /,
    'The database refuses this user. Check KEYPORTER_DATABASE_URL, and that its user owns the database.',
  ],
  [
    /^(08\w{3}|57P0\d|53300|25P03|3D000|ECONNREFUSED) |^(ECONNRESET|EHOSTUNREACH|ETIMEDOUT|EPIPE|ENOTFOUND|EAI_AGAIN) (connect|read|write|getaddrinfo)|Connection terminated|timeout exceeded when trying to connect|is not queryable/,
    `The database does not answer. Check that it is running, and try again. ${RECOVERS}`,
  ],
];

/** What to tell a user about an error of the database, if it is one that they can act on. */
export function storageFailure(error: unknown): KeyporterError | undefined {
  const { code, message } = Object(error) as NodeJS.ErrnoException;
  const said = `${code} ${message}`;
  if (said.includes(RETIRED_KEY)) {
    return new KeyporterError('conflict', 'The keys were rotated meanwhile, and this was not stored. Try again.');
  }
  if (code === '40P01') return new KeyporterError('conflict', 'Another change got in the way of this one. Try again.');
  const detail = CAUSES.find(([sign]) => sign.test(said))?.[1];
  return detail ? new KeyporterError('storage_unavailable', detail, { cause: error }) : undefined;
}
