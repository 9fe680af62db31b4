import { Pencil, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useParams } from 'wouter';
import type { Site } from '../../../src/contract/api/sites.ts';
import { useRead } from '../../api/hooks.ts';
import { inOrder, type SiteSection } from '../../shell/slots.ts';
import { Button } from '../../ui/button.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { ErrorNote, Notice } from '../../ui/notice.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { LeftOpen } from '../live/left-open.tsx';
import { RequestCard } from '../request/card.tsx';
import { CheckFailure, useCheck } from './check.tsx';
import { ConnectDialog } from './connect.tsx';
import { Problem } from './problem.tsx';
import { EditSite } from './settings.tsx';
import { connectVerb, needsConnecting, StatusBadge } from './status.tsx';

const sections = inOrder(import.meta.glob<SiteSection>('../*/*.site-section.tsx', { eager: true, import: 'default' }));
const BACK = { href: '/sites', label: 'Website access' };
const RELOAD_MS = 10_000;

export default function SitePage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const query = useRead('GET /api/v1/sites/{id}', { id }, { every: RELOAD_MS });
  return (
    <>
      {!query.data && <PageHeader title="Site" back={BACK} />}
      <Loaded query={query}>{(site) => <SiteView site={site} />}</Loaded>
    </>
  );
}

function SiteView({ site }: { site: Site }): ReactNode {
  const check = useCheck(site);
  const { data: requests } = useRead('GET /api/v1/requests', { query: { site: site.id } }, { every: RELOAD_MS });
  const actions = (
    <>
      <DialogButton icon={Pencil} dialog={(close) => <EditSite site={site} onClose={close} />}>
        Edit
      </DialogButton>
      {(site.hasLogin || site.hasSession) && (
        <Button icon={RefreshCw} busy={check.isPending} onClick={() => check.mutate({})}>
          Check
        </Button>
      )}
      <DialogButton
        variant={needsConnecting(site) ? 'primary' : 'secondary'}
        dialog={(close) => <ConnectDialog site={site} onClose={close} />}
      >
        {connectVerb(site)}
      </DialogButton>
    </>
  );
  return (
    <>
      <PageHeader
        title={site.name}
        description={site.url}
        badge={<StatusBadge site={site} />}
        back={BACK}
        actions={site.editable && actions}
      />
      <ErrorNote error={check.error} />
      <CheckFailure site={site} check={check} />
      {requests?.length === 0 && <LeftOpen site={site} />}
      <Problem site={site} hasForm={requests?.some(({ kind }) => kind === 'login')} />
      {requests?.map(({ id }) => (
        <RequestCard key={id} id={id} />
      ))}
      {site.status === 'revoked' && (
        <Notice tone="neutral" title="Access is revoked">
          The login and the session are deleted, and every agent is refused until the site is reconnected.
        </Notice>
      )}
      {sections.map((section) => (
        <section.component key={section.key} site={site} />
      ))}
    </>
  );
}
