import { CircleDot, FileCode, ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Procedure } from '../../../src/contract/api/procedures.ts';
import { useRead } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Card } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { Subject } from '../../ui/subject.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { RecordDialog } from './record.tsx';
import { YamlDialog } from './yaml.tsx';

const COLUMNS: Column<Procedure>[] = [
  {
    header: 'Procedure',
    cell: ({ id, name, parameters }) => (
      <Subject href={`/procedures/${id}`} name={name} icon={ListChecks} detail={parameters.join(', ')} />
    ),
  },
  { header: 'Site', cell: ({ site }) => site.name },
  {
    header: 'Effect',
    cell: ({ writes }) => (writes.length > 0 ? <Badge tone="info">Writes</Badge> : <Badge>Reads</Badge>),
  },
  {
    header: 'Granted to',
    cell: ({ grantedTo, waitingAgents }) => (
      <div className="row">
        {grantedTo.map(({ name }) => name).join(', ') || <span className="muted">None</span>}
        {waitingAgents.length > 0 && <Badge tone="warning">Changed since it was granted</Badge>}
      </div>
    ),
  },
  { header: 'Saved', cell: ({ updatedAt }) => <RelativeTime time={updatedAt} /> },
];

export default function ProcedureList(): ReactNode {
  const sites = useRead('GET /api/v1/sites').data?.filter(({ editable }) => editable) ?? [];
  const actions = sites.length > 0 && (
    <>
      <DialogButton icon={FileCode} dialog={(close) => <YamlDialog onClose={close} />}>
        Add from YAML
      </DialogButton>
      <DialogButton
        variant="primary"
        icon={CircleDot}
        dialog={(close) => <RecordDialog sites={sites} onClose={close} />}
      >
        Record
      </DialogButton>
    </>
  );
  const empty = (
    <EmptyState icon={ListChecks} title="No procedures yet">
      Do a task once on one of your sites, or have an agent save what it has done.
    </EmptyState>
  );
  return (
    <>
      <PageHeader
        title="Procedures"
        description="Tasks that are repeated in one call, with no model."
        actions={actions}
      />
      <Card flush>
        <Loaded query={useRead('GET /api/v1/procedures', { query: {} })}>
          {(all) => <Table label="Procedures" columns={COLUMNS} rows={all} rowKey={({ id }) => id} empty={empty} />}
        </Loaded>
      </Card>
    </>
  );
}
