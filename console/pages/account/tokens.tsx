import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Token } from '../../../src/contract/api/account.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { SelectField, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { destroying } from '../../ui/impact.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { ShownOnce } from '../members/shown-once.tsx';

const DAY_MS = 86_400_000;
const LIFETIMES = { 7: 'In 7 days', 30: 'In 30 days', 90: 'In 90 days', 365: 'In a year', never: 'Never' };

const COLUMNS: Column<Token>[] = [
  { header: 'Name', cell: (token) => <TokenName {...token} /> },
  { header: 'Made', cell: ({ createdAt }) => <RelativeTime time={createdAt} /> },
  { header: 'Last used', cell: ({ usedAt }) => <RelativeTime time={usedAt} /> },
  { header: 'Expires', cell: ({ expiresAt }) => <RelativeTime time={expiresAt} /> },
  {
    header: 'Actions',
    actions: true,
    cell: (token) => (
      <Button small onClick={() => revoke(token)}>
        Revoke
      </Button>
    ),
  },
];

export function Tokens(): ReactNode {
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      New API key
    </Button>
  );
  return (
    <Loaded query={useRead('GET /api/v1/tokens')}>
      {(tokens) => (
        <>
          <TokenCard
            title="API keys"
            description="For scripts and the command line. A key can do what you can do here, so never give one to an agent."
            actions={add}
            rows={tokens.filter(({ kind }) => kind === 'key')}
          />
          <TokenCard
            title="Agent tokens"
            description="Tokens that you made, and MCP clients that you allowed. They get your logins on the sites granted to their agent."
            rows={tokens.filter(({ agent }) => agent)}
          />
          <TokenCard title="Signed-in browsers" rows={tokens.filter(({ kind }) => kind === 'console')} />
          {adding && <KeyDialog onClose={() => setAdding(false)} />}
        </>
      )}
    </Loaded>
  );
}

function TokenCard({
  rows,
  ...card
}: {
  title: string;
  description?: string;
  actions?: ReactNode;
  rows: Token[];
}): ReactNode {
  return (
    <Card {...card} flush>
      <Table label={card.title} columns={COLUMNS} rows={rows} rowKey={({ id }) => id} empty="None." />
    </Card>
  );
}

function TokenName({ name, agent, kind, current }: Token): ReactNode {
  return (
    <div className="row">
      <strong>{name}</strong>
      {agent && agent.name !== name && <span className="muted">as {agent.name}</span>}
      {kind === 'oauth' && <Badge>OAuth</Badge>}
      {current && <Badge tone="info">This browser</Badge>}
    </div>
  );
}

function revoke({ id, name, current }: Token): void {
  confirm({
    title: `Revoke “${name}”?`,
    body: current ? 'This signs you out.' : 'Whatever uses it stops working at once.',
    action: 'Revoke',
    danger: true,
    done: 'Revoked',
    ...destroying('DELETE /api/v1/tokens/{id}', { id }),
  });
}

function KeyDialog({ onClose }: { onClose(): void }): ReactNode {
  const add = useChange('POST /api/v1/tokens');
  function submit(values: FormValues): void {
    const days = Number(values.text('days'));
    const expiresAt = days ? new Date(Date.now() + days * DAY_MS).toISOString() : null;
    add.mutate({ body: { name: values.text('name'), expiresAt } });
  }
  return (
    <Dialog title="New API key" onClose={onClose}>
      {add.data ? (
        <ShownOnce label="API key" text={add.data.token} expiresAt={add.data.expiresAt} onClose={onClose} />
      ) : (
        <Form submit="Make the key" change={add} onCancel={onClose} onSubmit={submit}>
          <TextField label="What it is for" name="name" maxLength={100} required />
          <SelectField label="Expires" name="days" options={LIFETIMES} defaultValue="90" />
        </Form>
      )}
    </Dialog>
  );
}
