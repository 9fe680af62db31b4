import { Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Grant } from '../../../src/contract/api/agents.ts';
import { useChange } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Switch } from '../../ui/field.tsx';
import { destroying } from '../../ui/impact.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { EditGrant } from './dialogs.tsx';
import { ACCESS_NAMES } from './terms.tsx';

interface Props {
  grants: Grant[];
  /** The columns that say whose grant it is. */
  leading: Column<Grant>[];
  /** Only the site's side gives or changes a grant. */
  mayChange(grant: Grant): boolean;
  /** The agent's side may give one up too. */
  mayGiveUp?: boolean;
  empty: string;
}

const TERMS: Column<Grant>[] = [
  {
    header: 'Access',
    cell: ({ access, showCredentials, unlisted, procedures, changedProcedures }) => (
      <div className="row">
        <Badge tone={access === 'read' ? 'neutral' : 'info'}>{ACCESS_NAMES[access]}</Badge>
        {procedures.length > 0 && <Badge tone="info">Runs {procedures.join(', ')}</Badge>}
        {changedProcedures.length > 0 && <Badge tone="warning">Changed: {changedProcedures.join(', ')}</Badge>}
        {showCredentials && <Badge tone="warning">Sees credentials</Badge>}
        {unlisted && <Badge tone="warning">Not in its definition</Badge>}
      </div>
    ),
  },
  {
    header: 'Paths',
    cell: ({ paths }) =>
      paths.length > 0 ? <code>{paths.join(', ')}</code> : <span className="muted">Whole site</span>,
  },
  {
    header: 'Expires',
    cell: ({ expiresAt }) =>
      expiresAt && Date.parse(expiresAt) <= Date.now() ? (
        <Badge tone="warning">Expired</Badge>
      ) : (
        <RelativeTime time={expiresAt} />
      ),
  },
];

export function GrantTable({ grants, leading, mayChange, mayGiveUp, empty }: Props): ReactNode {
  const columns: Column<Grant>[] = [
    ...leading,
    ...TERMS,
    {
      header: 'Switched on',
      cell: (grant) => (mayChange(grant) ? <GrantSwitch grant={grant} /> : stateInWords(grant)),
    },
    {
      header: 'Actions',
      actions: true,
      cell: (grant) => (
        <>
          {mayChange(grant) && (
            <DialogButton
              variant="quiet"
              small
              icon={Pencil}
              aria-label={`Edit the ${nameOf(grant)}`}
              dialog={(close) => <EditGrant grant={grant} onClose={close} />}
            />
          )}
          {(mayChange(grant) || mayGiveUp) && (
            <Button
              variant="quiet"
              small
              icon={Trash2}
              aria-label={`Remove the ${nameOf(grant)}`}
              onClick={() => confirmRemoval(grant)}
            />
          )}
        </>
      ),
    },
  ];
  return (
    <Table
      label="Grants"
      columns={columns}
      rows={grants}
      rowKey={({ agent, site }) => agent.id + site.id}
      empty={empty}
      step={20}
    />
  );
}

function GrantSwitch({ grant }: { grant: Grant }): ReactNode {
  const change = useChange('PUT /api/v1/agents/{id}/grants/{siteId}', { toastError: true });
  const set = (enabled: boolean): void =>
    change.mutate({ id: grant.agent.id, siteId: grant.site.id, body: { enabled } });
  return (
    <div className="row">
      <Switch label={`The ${nameOf(grant)}`} checked={grant.enabled && grant.confirmed} onChange={set} />
      {!grant.confirmed && <span className="hint">Someone changed the agent. Switch it on to confirm.</span>}
    </div>
  );
}

function stateInWords({ enabled, confirmed }: Grant): string {
  return enabled && confirmed ? 'Yes' : 'No';
}

function nameOf({ agent, site }: Grant): string {
  return `grant of ${site.name} to ${agent.name}`;
}

function confirmRemoval({ agent, site }: Grant): void {
  confirm({
    title: `Take ${site.name} from ${agent.name}?`,
    body: 'Its next call is refused. Other agents keep their grants, and the site stays signed in.',
    action: 'Remove grant',
    done: 'Grant removed',
    danger: true,
    ...destroying('DELETE /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id }),
  });
}
