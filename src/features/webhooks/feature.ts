import { Dialer } from '../../core/net/dialer.ts';
import { HttpClient } from '../../core/net/http.ts';
import { targetOf } from '../../core/policy/url.ts';
import { defineFeature, type FeatureCore } from '../feature.ts';
import { deliver, type Webhook } from './deliver.ts';

/** Calls the operator's webhook whenever a site needs a person. */
export const webhooksFeature = defineFeature({
  sealed: [],
  start({ events, log, closing }: FeatureCore, { webhook }: { webhook: Webhook | undefined }) {
    if (!webhook) return;
    // The operator named this host, so it may be private. A dialer of its own keeps that from opening it to sites.
    const { host, port } = targetOf(webhook.url);
    const http = closing(new HttpClient(new Dialer({ openings: [{ host, port }] })));
    events.on('person-needed', (site, { code, message }, link) => {
      const data = { site: { id: site.id, name: site.name }, memberId: site.creatorId, code, detail: message, link };
      void deliver(http, webhook, { type: 'site.needs_person', data }).then((isDelivered) => {
        if (!isDelivered) log.warn({ site: site.id }, 'webhook not delivered');
      });
    });
  },
  handlers: {},
});
