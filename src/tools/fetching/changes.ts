import { hash } from 'node:crypto';
import { KeyporterError } from '../../contract/errors.ts';
import { LIMITS } from '../../contract/limits.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Block } from '../../engines/readable/document.ts';
import { sizeOf } from '../../engines/readable/parts.ts';
import { differences } from '../../engines/readable/series/differences.ts';
import type { LastRead, ToolContext } from '../tool.ts';

export interface Changes {
  /** What differs, or everything. */
  blocks: Block[];
  /** When the read was that it is compared with. Absent if there is none. */
  since?: string;
  /** Why everything is given. */
  whole?: 'first' | 'unlike';
  /** Makes this the last read. */
  remember(): Promise<void>;
}

export function isNone({ since, blocks }: Changes): boolean {
  return since !== undefined && blocks.length === 0;
}

/**
 * Compares with what the same agent was last given for the same person.
 *
 * @param read Whatever makes two reads the same one.
 */
export async function changesIn(
  { run, lastReads }: ToolContext,
  leases: (Lease | undefined)[],
  read: unknown,
  blocks: Block[],
): Promise<Changes> {
  const [lease] = leases;
  if (!lease || leases.some((other) => other?.site.id !== lease.site.id))
    throw new KeyporterError(
      'invalid_request',
      "`changes` is remembered with one site's grant. Give a query the pages of one site.",
    );
  if (sizeOf(blocks) > LIMITS.rememberedCharacters)
    throw new KeyporterError(
      'response_too_large',
      'That is too much to remember for `changes`. Narrow it with `find` or `sql`.',
    );
  const id = hash('sha256', JSON.stringify([run.reader, lease.site.id, read]));
  // What another account or a wider grant showed must not come back as "gone".
  const terms = JSON.stringify([lease.site.epoch, lease.signedIn, lease.reach.showCredentials]);
  const now: LastRead = { terms, at: timestamp(), blocks };
  const remember = (): Promise<void> => lastReads.keep(id, lease, now);
  const last = await lastReads.find(id);
  if (last?.terms !== terms) return { blocks, whole: 'first', remember };
  const differing = differences(last.blocks, blocks);
  return differing ? { blocks: differing, since: last.at, remember } : { blocks, whole: 'unlike', remember };
}
