import { type ReactNode, useState } from 'react';
import type { ListedMember } from '../../../src/contract/api/members.ts';
import { call } from '../../api/call.ts';
import { useChange, useIdentity, useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form } from '../../ui/form.tsx';
import { ShownOnce } from './shown-once.tsx';

export function MemberActions({ member }: { member: ListedMember }): ReactNode {
  const me = useIdentity().member;
  const several = (useRead('GET /api/v1/account').data?.workspaces.length ?? 0) > 1;
  const [resetting, setResetting] = useState(false);
  const own = member.id === me.id;
  if (own ? me.owner && !several : member.owner || me.role !== 'admin') return null;
  return (
    <>
      {!own && (
        <Button small onClick={() => setResetting(true)}>
          Reset password
        </Button>
      )}
      <Button small onClick={() => remove(member, own)}>
        {own ? 'Leave' : 'Remove'}
      </Button>
      {resetting && <ResetDialog member={member} onClose={() => setResetting(false)} />}
    </>
  );
}

function remove({ id, name }: ListedMember, own: boolean): void {
  confirm({
    title: own ? 'Leave this workspace?' : `Remove ${name}?`,
    body: `${own ? 'Your' : 'Their'} tokens stop working, and private sites are deleted with their logins. Shared sites and agents stay, and pass to an admin.`,
    action: own ? 'Leave' : 'Remove',
    danger: true,
    run: () => call('DELETE /api/v1/members/{id}', { id }),
  });
}

function ResetDialog({ member, onClose }: { member: ListedMember; onClose(): void }): ReactNode {
  const link = useChange('POST /api/v1/members/{id}/links');
  return (
    <Dialog
      title={`Reset the password of ${member.name}`}
      description="You get a link with which they choose a new one. The old one works until then."
      onClose={onClose}
    >
      {link.data ? (
        <ShownOnce label="Reset link" text={link.data.url} expiresAt={link.data.expiresAt} onClose={onClose} />
      ) : (
        <Form
          submit="Make the link"
          change={link}
          onCancel={onClose}
          onSubmit={() => link.mutate({ id: member.id, body: {} })}
        />
      )}
    </Dialog>
  );
}
