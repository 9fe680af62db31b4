import { KeyporterError } from '../../contract/errors.ts';
import { audit } from '../../core/audit/audit.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Engines } from '../engines.ts';
import { effectOfLink } from '../writes/page-traffic.ts';

const followed = new WeakSet<Lease>();

/** Marks a lease as that of a link which the agent clicks, on a site that has no browser to click it in. */
export function asClick(lease: Lease): Lease {
  followed.add(lease);
  return lease;
}

/** Clients let an agent fetch unasked, since the tool says that it only reads. So it does, under every grant. */
export async function judgeFetch(engines: Engines, lease: Lease, url: URL): Promise<KeyporterError | undefined> {
  const { is, kind, reason } = effectOfLink(url);
  if (is === 'read') return undefined;
  if (is === 'write' && (await engines.writes.kindsFor(lease)).reads.includes(kind)) return undefined;
  if (is === 'write' && followed.has(lease) && lease.reach.access === 'act') {
    // The rest of such a link may be a key.
    await audit(engines.db, lease.caller, { action: 'write.sent', site: lease.site, detail: `GET ${url.origin}` });
    return undefined;
  }
  const hop =
    url.href === lease.url.href ? '' : ` The page redirects to ${lease.redactor.url(url.origin + url.pathname)}.`;
  const way =
    lease.reach.access === 'read'
      ? 'Leave it, or call request_access. If it only shows a page, browser_open gives the owner a link to say so.'
      : 'If you mean to do that, use browser_open.';
  return new KeyporterError(
    'action_link',
    `That link was not followed, since ${reason} and a fetch only reads.${hop} ${way}`,
  );
}

export async function ensureReadOnly(engines: Engines, lease: Lease): Promise<void> {
  const refusal = await judgeFetch(engines, lease, lease.url);
  if (refusal) throw refusal;
}
