import { type ReactNode, useState } from 'react';
import type { ListedMember } from '../../../src/contract/api/members.ts';
import { useChange, useIdentity } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form } from '../../ui/form.tsx';
import { destroying } from '../../ui/impact.tsx';
import { ShownOnce } from './shown-once.tsx';

export function MemberActions({ member }: { member: ListedMember }): ReactNode {
  const own = member.id === useIdentity().member.id;
  const [resetting, setResetting] = useState(false);
  return (
    <>
      {member.may.resetPassword && (
        <Button small onClick={() => setResetting(true)}>
          Reset password
        </Button>
      )}
      {member.may.remove && (
        <Button small onClick={() => remove(member, own)}>
          {own ? 'Leave' : 'Remove'}
        </Button>
      )}
      {resetting && <ResetDialog member={member} onClose={() => setResetting(false)} />}
    </>
  );
}

function remove({ id, name }: ListedMember, own: boolean): void {
  confirm({
    title: own ? 'Leave this workspace?' : `Remove ${name}?`,
    body: `What is private to ${own ? 'you' : 'them'} is deleted, and so are the logins that ${own ? 'you' : 'they'} stored on shared sites. To keep such a site working, another member stores its login first.`,
    action: own ? 'Leave' : 'Remove',
    danger: true,
    ...destroying('DELETE /api/v1/members/{id}', { id }),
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
