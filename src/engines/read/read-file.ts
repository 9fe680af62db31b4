import { isUtf8 } from 'node:buffer';
import type { Access } from '../../core/core.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { readByGet } from './read-by-get.ts';
import { ensureContent } from './read-page.ts';

/** The bytes behind the lease's URL, for a member to save. Secrets that they spell out are masked even so. */
export async function readFile(access: Access, lease: Lease): Promise<Buffer> {
  const fetched = await readByGet(access, lease, 'full', () => false);
  ensureContent(lease, fetched);
  const file = Buffer.from(fetched.reply.body);
  const encoding = isUtf8(file) ? 'utf8' : 'latin1';
  return Buffer.from(lease.redactor.text(file.toString(encoding)), encoding);
}
