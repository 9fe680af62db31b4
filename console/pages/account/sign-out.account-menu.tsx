import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { useChange, useIdentity } from '../../api/hooks.ts';
import { clearSession } from '../../api/session.ts';
import type { AccountMenu } from '../../shell/slots.ts';
import { enter } from '../sign-in/enter.ts';
import { WorkspaceSwitcher } from './switcher.tsx';

function Menu(): ReactNode {
  const { member } = useIdentity();
  const signOut = useChange('POST /api/v1/sign-out', { toastError: true, onSuccess: clearSession });
  return (
    <div className="stack tight">
      <WorkspaceSwitcher onSwitch={enter} />
      <button type="button" className="nav-link" onClick={() => signOut.mutate({})}>
        <LogOut aria-hidden />
        <span className="grow">
          Sign out <span className="hint">{member.name}</span>
        </span>
      </button>
    </div>
  );
}

export default { order: 10, component: Menu } satisfies AccountMenu;
