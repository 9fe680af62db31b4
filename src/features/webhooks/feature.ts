import type { Access } from '../../core/core.ts';
import { Dialer } from '../../core/net/dialer.ts';
import { HttpClient } from '../../core/net/http.ts';
import { targetOf } from '../../core/policy/url.ts';
import { deliver, type Webhook } from './deliver.ts';

/**
 * Calls the operator's webhook whenever a site needs a person.
 *
 * @returns What stops it.
 */
export function notifyOperator({ events, log }: Access, hook: Webhook): () => Promise<void> {
  // The operator named this host, so it may be private. A dialer of its own keeps that from opening it to sites.
  const { host, port } = targetOf(hook.url);
  const http = new HttpClient(new Dialer({ openings: [{ host, port }] }));
  events.on('person-needed', async (site, { code, message }, link) => {
    const data = { site: { id: site.id, name: site.name }, memberId: site.creatorId, code, detail: message, link };
    if (!(await deliver(http, hook, { type: 'site.needs_person', data })))
      log.warn({ site: site.id }, 'webhook not delivered');
  });
  return () => http.close();
}
