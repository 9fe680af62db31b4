import type { Named } from '../../contract/api/route.ts';
import { HttpClient } from '../../core/net/http.ts';
import { targetOf } from '../../core/policy/url.ts';
import { SignInProblem } from '../../engines/session/sign-in-problem.ts';
import { defineFeature, type FeatureCore } from '../feature.ts';
import { deliver, type Webhook } from './deliver.ts';

/** Calls the operator's webhook whenever a site or a write needs a person. */
export const webhooksFeature = defineFeature({
  sealed: [],
  start({ events, log, closing, dialer }: FeatureCore, { webhook }: { webhook: Webhook | undefined }) {
    if (!webhook) return;
    // The operator named this host, so it may be private. A dialer of its own keeps that from opening it to sites.
    const { host, port } = targetOf(webhook.url);
    const http = closing(new HttpClient(dialer.openOnly({ host, port })));
    const send = (type: string, { id, name }: Named, rest: object): void =>
      void deliver(http, webhook, { type, data: { site: { id, name }, ...rest } }).then((isDelivered) => {
        if (!isDelivered) log.warn({ site: id }, 'webhook not delivered');
      });
    events.on('person-needed', (site, problem, link) => {
      const push = problem instanceof SignInProblem ? problem.push : undefined;
      send('site.needs_person', site, {
        memberId: site.creatorId,
        code: problem.code,
        detail: problem.message,
        link,
        push,
      });
    });
    events.on('write-held', ({ id, site, ...notice }) =>
      send('write.needs_approval', site, { ...notice, requestId: id, code: 'approval_needed' }),
    );
    events.on('confirmation-asked', ({ id, site, ...notice }) =>
      send('confirmation.needs_approval', site, { ...notice, requestId: id, code: 'approval_needed' }),
    );
  },
  handlers: {},
});
