import type { ReactNode } from 'react';
import type { SignedIn } from '../../../src/contract/api/account.ts';
import { useChange, useIdentity, useRead } from '../../api/hooks.ts';
import { SelectField } from '../../ui/field.tsx';

/** Nothing for someone who is in one workspace only. */
export function WorkspaceSwitcher({ onSwitch }: { onSwitch(signedIn: SignedIn): void }): ReactNode {
  const { workspace } = useIdentity();
  const workspaces = useRead('GET /api/v1/account').data?.workspaces ?? [];
  const change = useChange('POST /api/v1/account/switch', { toastError: true, onSuccess: onSwitch });
  if (workspaces.length < 2) return null;
  return (
    <SelectField
      label="Workspace"
      options={Object.fromEntries(workspaces.map(({ id, name }) => [id, name]))}
      value={workspace.id}
      onChange={(event) => change.mutate({ body: { workspace: event.target.value } })}
    />
  );
}
