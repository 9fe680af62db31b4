import { UserPlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Role } from '../../../src/contract/api/account.ts';
import type { ListedMember } from '../../../src/contract/api/members.ts';
import { call } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { useMay } from '../../api/may.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Select } from '../../ui/field.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Invitations, InviteDialog } from './invitations.tsx';
import { MemberActions } from './member-actions.tsx';
import { ROLES } from './roles.ts';

const COLUMNS: Column<ListedMember>[] = [
  { header: 'Name', cell: ({ name }) => <strong>{name}</strong> },
  { header: 'E-mail address', cell: ({ email }) => email ?? <span className="muted">None</span> },
  { header: 'Role', cell: (member) => <MemberRole member={member} /> },
  { header: 'Joined', cell: ({ createdAt }) => <RelativeTime time={createdAt} /> },
  { header: 'Actions', actions: true, cell: (member) => <MemberActions member={member} /> },
];

export default function Members(): ReactNode {
  const may = useMay();
  const [inviting, setInviting] = useState(false);
  return (
    <>
      <PageHeader
        title="Members"
        description="People who can add sites and agents here. Each one's sites are private until they share them."
        actions={
          may('POST /api/v1/invitations') && (
            <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
              Invite
            </Button>
          )
        }
      />
      <Loaded query={useRead('GET /api/v1/members')}>
        {(members) => (
          <Card flush>
            <Table label="Members" columns={COLUMNS} rows={members} rowKey={({ id }) => id} />
          </Card>
        )}
      </Loaded>
      {may('GET /api/v1/invitations') && <Invitations />}
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
    </>
  );
}

function MemberRole({ member }: { member: ListedMember }): ReactNode {
  if (member.owner) return <Badge tone="info">Owner</Badge>;
  if (!member.may.setRole) return ROLES[member.role];
  return (
    <Select
      aria-label={`Role of ${member.name}`}
      options={ROLES}
      value={member.role}
      onChange={(event) => setRole(member, event.target.value as Role)}
    />
  );
}

function setRole({ id, name }: ListedMember, role: Role): void {
  const admin = role === 'admin';
  confirm({
    title: `Make ${name} ${admin ? 'an admin' : 'a member'}?`,
    body: `They will ${admin ? '' : 'no longer '}manage members, and other people's agents and shared sites.`,
    action: 'Change role',
    done: 'Role changed',
    run: () => call('PATCH /api/v1/members/{id}', { id, body: { role } }),
  });
}
