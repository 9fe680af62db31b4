import { KeyporterError } from '../../contract/errors.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Engines } from '../engines.ts';
import { effectOfLink } from '../writes/page-traffic.ts';

/** Clients let an agent fetch unasked, since the tool says that it only reads. So it does, under every grant. */
export async function judgeFetch(engines: Engines, lease: Lease, url: URL): Promise<KeyporterError | undefined> {
  const { is, kind, reason } = effectOfLink(url);
  if (is === 'read') return undefined;
  if (is === 'write' && (await engines.writes.kindsFor(lease)).reads.includes(kind)) return undefined;
  const way =
    lease.reach.access === 'read'
      ? 'Leave it, or call request_access. If it only shows a page, browser_open gives the owner a link to say so.'
      : 'If you mean to do that, use browser_open.';
  return new KeyporterError(
    'action_link',
    `${lease.redactor.url(url.origin + url.pathname)} was not fetched: ${reason}, and a fetch only reads. ${way}`,
  );
}

export async function ensureReadOnly(engines: Engines, lease: Lease): Promise<void> {
  const refusal = await judgeFetch(engines, lease, lease.url);
  if (refusal) throw refusal;
}
