import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Persona } from '../../../src/contract/api/personas.ts';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { StartRun } from '../runs/start.tsx';

/** One that keeps its accounts is run only by those who may edit it. */
export function RunButton({ persona, small }: { persona: Persona; small?: boolean }): ReactNode {
  if (persona.persistent && !persona.editable) return null;
  const look = small ? { small } : ({ variant: 'primary', icon: Play } as const);
  return (
    <DialogButton {...look} dialog={(close) => <StartRun persona={persona} onClose={close} />}>
      Run
    </DialogButton>
  );
}
