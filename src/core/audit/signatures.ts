import { createHash, randomUUID } from 'node:crypto';
import type { AuditLinkRow, AuditRow } from '../store/tables.ts';
import type { Key } from '../vault/key.ts';
import { sign } from '../vault/sign.ts';

/** What a row says, without what the store and the chain add to it. */
export type AuditContent = Omit<AuditRow, 'id' | 'mark' | 'link'>;

/** The newest link, which vouches for all before it. */
export type Head = Pick<AuditLinkRow, 'position' | 'signature'>;

export const EMPTY_CHAIN: Head = { position: 0, signature: '' };

/** Stored marks rest on this order. */
const SIGNED = Object.keys({
  at: 0,
  workspaceId: 0,
  action: 0,
  decision: 0,
  reason: 0,
  detail: 0,
  memberId: 0,
  agentId: 0,
  agentName: 0,
  runId: 0,
  siteId: 0,
  siteName: 0,
  privateTo: 0,
} satisfies Record<keyof AuditContent, 0>) as (keyof AuditContent)[];

/**
 * A row's mark: `<position>.<nonce>.<signature>`. It also signs the head that its writer knew, so that someone who
 * deletes links cannot have the gateway chain the remaining rows anew. The nonce tells a copy from a twin.
 */
export function markOf(key: Key, head: Head, row: AuditContent, nonce = randomUUID().slice(-12)): string {
  const signature = sign(key, 'audit row 1', [head.signature, nonce, ...SIGNED.map((column) => row[column])]);
  return `${head.position}.${nonce}.${signature}`;
}

export function readMark(mark: string | null): { position: number; nonce: string } {
  const [, position = '0', nonce = ''] = /^(\d{1,9})\.(\w+)\./.exec(mark ?? '') ?? [];
  return { position: Number(position), nonce };
}

export function digestOf(rows: { id: number; mark: string | null }[]): string {
  const lines = rows.toSorted((a, b) => a.id - b.id).map(({ id, mark }) => `${id} ${mark}`);
  return createHash('sha256').update(lines.join('\n')).digest('base64url');
}

export function signLink(key: Key, previous: Head, link: Omit<AuditLinkRow, 'signature' | 'oldestHead'>): string {
  const { position, workspaceId, firstId, lastId, count, digest } = link;
  return sign(key, 'audit link 1', [previous.signature, position, workspaceId, firstId, lastId, count, digest]);
}

/** The form in which an operator keeps it. */
export function showHead({ position, signature }: Head): string {
  return `${position}:${signature}`;
}

/** Where the log starts: the rows of every link up to this one were deleted, all of them older than `before`. */
export interface Start extends Head {
  before: string;
}

export function writeStart(key: Key, { position, signature, before }: Start): string {
  return [position, signature, before, sign(key, 'audit start 1', [position, signature, before])].join(' ');
}

/** Nothing unless the gateway wrote it, so that nobody else can pass a deletion off as retention. */
export function readStart(key: Key, stored: string | null): Start | undefined {
  const [position, signature = '', before = ''] = stored?.split(' ') ?? [];
  const start = { position: Number(position), signature, before };
  return writeStart(key, start) === stored ? start : undefined;
}
