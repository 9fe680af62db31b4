import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Agent, Grant } from '../../../src/contract/api/agents.ts';
import { call } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import type { AgentSection } from '../../shell/slots.ts';
import { Card } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Subject } from '../../ui/subject.tsx';
import type { Column } from '../../ui/table.tsx';
import { StatusBadge } from '../sites/status.tsx';
import { AddGrants } from './dialogs.tsx';
import { GrantTable } from './table.tsx';

export default { order: 10, component: AgentGrants } satisfies AgentSection;

function AgentGrants({ agent }: { agent: Agent }): ReactNode {
  const query = useRead('GET /api/v1/grants', { query: { agent: agent.id } });
  const { data: sites = [] } = useRead('GET /api/v1/sites');
  const byId = new Map(sites.map((site) => [site.id, site]));
  const granted = new Set(query.data?.map(({ site }) => site.id));
  const options = sites.filter(({ id, editable }) => editable && !granted.has(id));
  const leading: Column<Grant>[] = [
    { header: 'Site', cell: ({ site }) => <Subject href={`/sites/${site.id}`} name={site.name} /> },
    {
      header: 'Status',
      cell(grant) {
        const site = byId.get(grant.site.id);
        return site && <StatusBadge site={site} />;
      },
    },
  ];
  const dialog = (close: () => void): ReactNode => (
    <AddGrants
      title={`Grant sites to ${agent.name}`}
      label="Sites"
      options={options}
      grant={(siteId, body) => call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId, body })}
      onClose={close}
    />
  );
  return (
    <Card
      title="Sites"
      description="A change here leaves other agents as they are."
      flush
      actions={
        <DialogButton icon={Plus} disabled={options.length === 0} dialog={dialog}>
          Grant sites
        </DialogButton>
      }
    >
      <Loaded query={query}>
        {(grants) => (
          <GrantTable
            grants={grants}
            leading={leading}
            mayChange={({ site }) => byId.get(site.id)?.editable ?? false}
            mayGiveUp={agent.editable}
            empty={
              options.length > 0
                ? 'It has no site yet.'
                : 'You have no site to grant yet. Add one under Website access.'
            }
          />
        )}
      </Loaded>
    </Card>
  );
}
