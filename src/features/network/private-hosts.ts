import type { PrivateHost } from '../../contract/api/network.ts';
import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import { timestamp } from '../../contract/stamps.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import type { Dialer } from '../../core/net/dialer.ts';
import { type Opening, parseOpening } from '../../core/policy/address.ts';
import { type Database, deleteRows, getRow, insertIfNew } from '../../core/store/database.ts';
import type { Removal } from '../dependents.ts';
import type { NetworkParts, PrivateHostRow } from './tables.ts';

export function storedHosts(db: Database): Promise<PrivateHostRow[]> {
  return db.selectFrom('privateHosts').selectAll().orderBy('host').execute();
}

export async function listHosts({ db, openings }: NetworkParts): Promise<PrivateHost[]> {
  const fixed = [...new Set(openings.map(nameOf))].map((host) => ({ host, openedAt: null }));
  return [...(await storedHosts(db)), ...fixed];
}

export async function openHost({ db, dialer }: NetworkParts, owner: Member, entry: string): Promise<PrivateHost> {
  const opening = parseOpening(entry);
  ensureCanOpen(dialer, opening);
  const host = nameOf(opening);
  if (await insertIfNew(db, 'privateHosts', { host, openedAt: timestamp() }))
    await audit(db, callerOf(owner), { action: 'private-host.open', detail: host });
  return getRow(db, 'privateHosts', { host });
}

export async function hostClosing(
  { db, openings, spread }: NetworkParts,
  owner: Member,
  entry: string,
): Promise<Removal<void>> {
  const closed = parseOpening(entry);
  const host = nameOf(closed);
  if (openings.map(nameOf).includes(host)) {
    throw new KeyporterError(
      'conflict',
      `${host} is open by --allow-private or KEYPORTER_ALLOW_PRIVATE. Take it out there, and restart the gateway.`,
    );
  }
  const stored = (await storedHosts(db)).map((row) => row.host);
  if (!stored.includes(host))
    throw new KeyporterError('not_found', `${host} is not in the list. See \`keyporter private-host ls\`.`);
  const others = [...openings, ...stored.filter((other) => other !== host).map(parseOpening)];
  return {
    subjects: [['privateHosts', { closed, others }]],
    because: `${host} was closed`,
    async run() {
      await deleteRows(db, 'privateHosts', { host });
      await audit(db, callerOf(owner), { action: 'private-host.close', detail: host });
    },
    after: spread,
  };
}

/** The dialer would refuse such an address all the same. This says so now, and not at its first use. */
function ensureCanOpen(dialer: Dialer, opening: Opening): void {
  const host = 'host' in opening ? opening.host : opening.range[0].toString();
  try {
    dialer.checkReachable({ host, port: opening.port ?? 443, secure: true });
  } catch (error) {
    if (asRefusal(error).code === 'blocked_address') throw error;
  }
}

/** One way to write each opening, which `parseOpening` reads back. */
export function nameOf(opening: Opening): string {
  const port = opening.port === undefined ? '' : `:${opening.port}`;
  if ('host' in opening) return opening.host + port;
  const [address, bits] = opening.range;
  if (bits < address.toByteArray().length * 8) return `${address}/${bits}`;
  return (port && address.kind() === 'ipv6' ? `[${address}]` : address.toString()) + port;
}
