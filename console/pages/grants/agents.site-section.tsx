import { Bot, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Grant } from '../../../src/contract/api/agents.ts';
import type { Site } from '../../../src/contract/api/sites.ts';
import { call } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import type { SiteSection } from '../../shell/slots.ts';
import { Card } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Subject } from '../../ui/subject.tsx';
import type { Column } from '../../ui/table.tsx';
import { AddGrants } from './dialogs.tsx';
import { GrantTable } from './table.tsx';

export default { order: 20, component: SiteGrants } satisfies SiteSection;

const LEADING: Column<Grant>[] = [
  { header: 'Agent', cell: ({ agent }) => <Subject href={`/agents/${agent.id}`} name={agent.name} icon={Bot} /> },
];

function SiteGrants({ site }: { site: Site }): ReactNode {
  const query = useRead('GET /api/v1/grants', { query: { site: site.id } });
  const { data: agents = [] } = useRead('GET /api/v1/agents');
  const granted = new Set(query.data?.map(({ agent }) => agent.id));
  const options = agents.filter(({ id }) => !granted.has(id));
  const dialog = (close: () => void): ReactNode => (
    <AddGrants
      title={`Grant ${site.name}`}
      label="Agents"
      options={options}
      grant={(id, body) => call('PUT /api/v1/agents/{id}/grants/{siteId}', { id, siteId: site.id, body })}
      onClose={close}
    />
  );
  return (
    <Card
      title="Agents"
      description="Only these may use the site."
      flush
      actions={
        site.editable && (
          <DialogButton icon={Plus} disabled={options.length === 0} dialog={dialog}>
            Grant to agents
          </DialogButton>
        )
      }
    >
      <Loaded query={query}>
        {(grants) => (
          <GrantTable
            grants={grants}
            leading={LEADING}
            mayChange={() => site.editable}
            empty={agents.length > 0 ? 'No agent has a grant yet.' : 'There is no agent yet. Add one under Agents.'}
          />
        )}
      </Loaded>
    </Card>
  );
}
