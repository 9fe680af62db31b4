import type { ReactNode } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import type { SiteSection } from '../../shell/slots.ts';
import { Card, Facts } from '../../ui/card.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { describeLogin, ENGINE_NAMES, PROVIDER_NAMES, Visibility } from './status.tsx';

export default { order: 10, component: Overview } satisfies SiteSection;

function Overview({ site }: { site: Site }): ReactNode {
  return (
    <Card>
      <Facts
        facts={{
          'Stored login': describeLogin(site),
          'Further fields': site.fields?.join(', ') || null,
          Provider: site.provider && PROVIDER_NAMES[site.provider],
          'One-time codes': site.hasTotp && 'From a stored seed',
          Session: site.hasSession ? 'Stored' : <span className="muted">None</span>,
          'Last check': <RelativeTime time={site.checkedAt} />,
          'Last use': <RelativeTime time={site.usedAt} />,
          'Approved domains': site.domains.join(', ') + (site.strict ? ' (strict)' : ''),
          'Sign-in URL': site.signInUrl,
          'Sign-in origins': site.signInOrigins.join(', ') || null,
          Engine: ENGINE_NAMES[site.engine],
          'Requests a minute': site.requestsPerMinute?.toLocaleString(),
          Visibility: <Visibility site={site} />,
          Id: <code>{site.id}</code>,
        }}
      />
    </Card>
  );
}
