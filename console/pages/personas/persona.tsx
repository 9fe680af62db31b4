import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation, useParams } from 'wouter';
import type { Persona } from '../../../src/contract/api/personas.ts';
import { useRead } from '../../api/hooks.ts';
import { Card, Facts } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { DrasticActions } from '../../ui/drastic-actions.tsx';
import { destroying } from '../../ui/impact.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { PageHeader } from '../../ui/page-header.tsx';
import { spelledOut } from '../../ui/words.ts';
import { PersonaDialog } from './dialog.tsx';
import { Memory } from './memory.tsx';
import { RunButton } from './run-button.tsx';
import './personas.css';

export default function PersonaPage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const query = useRead('GET /api/v1/personas/{id}', { id });
  const { data: persona } = query;
  return (
    <>
      <PageHeader
        title={persona?.name ?? 'Persona'}
        description={<code>{persona?.id}</code>}
        badge={persona && <Memory persona={persona} />}
        back={{ href: '/personas', label: 'Personas' }}
        actions={
          <>
            {persona?.editable && (
              <DialogButton icon={Pencil} dialog={(close) => <PersonaDialog persona={persona} onClose={close} />}>
                Edit
              </DialogButton>
            )}
            {persona && <RunButton persona={persona} />}
          </>
        }
      />
      <Loaded query={query}>{(loaded) => <Character persona={loaded} />}</Loaded>
      {persona?.editable && <Forget persona={persona} />}
    </>
  );
}

function Character({ persona: { goal, profile, accounts, details } }: { persona: Persona }): ReactNode {
  const labelled = Object.entries(details).map(([name, value]) => [
    spelledOut(name.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)),
    value,
  ]);
  return (
    <>
      <Card title="Who it is">
        <div className="persona-story stack">
          {' '}
          {Object.entries({ Goal: goal, Profile: profile, 'Has a password for': accounts.join(', ') }).map(
            ([label, text]) => text && <Facts key={label} facts={{ [label]: text }} />,
          )}
        </div>
      </Card>
      <Card title="Details" description="The model reads these to type them. Transcripts mask them.">
        <Facts facts={Object.fromEntries(labelled)} />
      </Card>
    </>
  );
}

function Forget({ persona: { id, name, persistent } }: { persona: Persona }): ReactNode {
  const [, navigate] = useLocation();
  const reset = {
    verb: 'Reset',
    effect: 'Drops its passwords, address and sessions. Nobody can sign in to its accounts again.',
    done: 'Persona reset',
    danger: true as const,
    ...destroying('POST /api/v1/personas/{id}/reset', { id }),
  };
  const remove = {
    verb: 'Delete',
    effect: 'Deletes the persona with all that it keeps. Its runs stay on record.',
    done: 'Persona deleted',
    danger: true as const,
    ...destroying('DELETE /api/v1/personas/{id}', { id }, () => navigate('/personas')),
  };
  return <DrasticActions title="Remove" name={name} actions={persistent ? [reset, remove] : [remove]} />;
}
