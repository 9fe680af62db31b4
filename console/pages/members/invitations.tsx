import type { ReactNode } from 'react';
import type { Role } from '../../../src/contract/api/account.ts';
import type { Invitation } from '../../../src/contract/api/members.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { SelectField, TextField } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { ROLES } from './roles.ts';
import { ShownOnce } from './shown-once.tsx';

const COLUMNS: Column<Invitation>[] = [
  { header: 'For', cell: ({ name }) => <strong>{name ?? 'Whoever has the link'}</strong> },
  { header: 'Role', cell: ({ role }) => ROLES[role] },
  { header: 'Invited by', cell: ({ invitedBy }) => invitedBy },
  { header: 'Expires', cell: ({ expiresAt }) => <RelativeTime time={expiresAt} /> },
  { header: 'Actions', actions: true, cell: ({ id }) => <Withdraw id={id} /> },
];

export function Invitations(): ReactNode {
  const { data } = useRead('GET /api/v1/invitations');
  if (!data?.length) return null;
  return (
    <Card title="Open invitations" flush>
      <Table label="Open invitations" columns={COLUMNS} rows={data} rowKey={({ id }) => id} />
    </Card>
  );
}

function Withdraw({ id }: { id: string }): ReactNode {
  const withdraw = useChange('DELETE /api/v1/invitations/{id}', { done: 'Invitation withdrawn', toastError: true });
  return (
    <Button small busy={withdraw.isPending} onClick={() => withdraw.mutate({ id })}>
      Withdraw
    </Button>
  );
}

export function InviteDialog({ onClose }: { onClose(): void }): ReactNode {
  const invite = useChange('POST /api/v1/invitations');
  return (
    <Dialog title="Invite someone" description="You get a link to pass on. It works once." onClose={onClose}>
      {invite.data ? (
        <ShownOnce label="Invitation link" text={invite.data.url} expiresAt={invite.data.expiresAt} onClose={onClose} />
      ) : (
        <Form
          submit="Make the link"
          change={invite}
          onCancel={onClose}
          onSubmit={(values) =>
            invite.mutate({ body: { name: values.optional('name'), role: values.text('role') as Role } })
          }
        >
          <TextField label="Their name" name="name" optional maxLength={100} />
          <SelectField
            label="Role"
            name="role"
            options={ROLES}
            hint="An admin also manages members, and every agent and shared site. Nobody sees another's private sites."
          />
        </Form>
      )}
    </Dialog>
  );
}
