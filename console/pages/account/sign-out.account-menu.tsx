import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../../api/call.ts';
import { useChange, useIdentity } from '../../api/hooks.ts';
import { clearSession } from '../../api/session.ts';
import type { AccountMenu } from '../../shell/slots.ts';
import { confirm } from '../../ui/confirm.tsx';
import { enter } from '../sign-in/enter.ts';
import { useLacksPassword } from './no-password.tsx';
import { WorkspaceSwitcher } from './switcher.tsx';

function Menu(): ReactNode {
  const { member } = useIdentity();
  const signOut = useChange('POST /api/v1/sign-out', { toastError: true, onSuccess: clearSession });
  const lacksPassword = useLacksPassword();
  return (
    <div className="stack tight">
      <WorkspaceSwitcher onSwitch={enter} />
      <button type="button" className="nav-link" onClick={() => (lacksPassword ? askFirst() : signOut.mutate({}))}>
        <LogOut aria-hidden />
        <span className="grow">
          Sign out <span className="hint">{member.name}</span>
        </span>
      </button>
    </div>
  );
}

function askFirst(): void {
  confirm({
    title: 'Sign out without a password?',
    body: 'You have set none, so you will need a new link to come back. You can set one under Account first.',
    action: 'Sign out',
    run: () => call('POST /api/v1/sign-out').then(clearSession),
  });
}

export default { order: 10, component: Menu } satisfies AccountMenu;
