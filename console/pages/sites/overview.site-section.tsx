import type { ReactNode } from 'react';
import type { Passkey, Site } from '../../../src/contract/api/sites.ts';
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
          Passkey: site.passkey && <PasskeyFacts passkey={site.passkey} />,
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

function PasskeyFacts({ passkey: { account, origin, workedAt, refused } }: { passkey: Passkey }): ReactNode {
  const used = workedAt ? (
    <>
      Last signed in <RelativeTime time={workedAt} />.
    </>
  ) : (
    'It has not signed in yet.'
  );
  return (
    <span>
      For {account} on {origin}. {refused ? 'The site refuses it: add another by signing in by hand.' : used}
    </span>
  );
}
