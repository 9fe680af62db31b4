import type { ReactNode } from 'react';
import type { Named } from '../../../src/contract/api/route.ts';
import type { RunInput } from '../../../src/contract/api/runs.ts';
import type { Cast } from '../../../src/contract/api/schedules.ts';
import { useRead } from '../../api/hooks.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { SelectField, TextArea, TextField } from '../../ui/field.tsx';
import type { FormValues } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Picker } from '../../ui/picker.tsx';
import { namesById } from '../../ui/words.ts';
import { ModelField } from '../models/field.tsx';

/** What the fields start with. */
interface Start {
  run?: RunInput | null | undefined;
  cast?: Partial<Cast> | null | undefined;
}

/** What `TaskFields` or `VisitFields` hold. */
export function readRun(values: FormValues): RunInput {
  const both = { agent: values.optional('agent'), task: values.optional('task') };
  if (!values.data.has('target')) {
    if (!both.agent) throw new Error('Define an agent, or add a persona, first.');
    return both;
  }
  const personas = values.all('personas');
  if (personas.length === 0) throw new Error('Tick at least one persona.');
  return {
    ...both,
    target: values.address('target'),
    personas,
    logins: values.all('logins'),
    model: values.optional('model'),
  };
}

export function TaskFields({ run, cast }: Start): ReactNode {
  const agent = cast?.agent;
  const fields = (agents: Named[]): ReactNode =>
    agents.length === 0 ? (
      <Notice>Keyporter can run an agent once it has instructions. Define one first, under Runs.</Notice>
    ) : (
      <>
        <SelectField label="Agent" name="agent" options={namesById(agents)} defaultValue={agent?.id} />
        <TextArea
          label="Task"
          name="task"
          required
          rows={4}
          defaultValue={run?.task}
          placeholder="List yesterday's orders."
        />
      </>
    );
  return (
    <Loaded query={useRead('GET /api/v1/definitions')}>
      {(definitions) =>
        fields(
          withChosen(
            definitions.map((each) => each.agent),
            agent ? [agent] : [],
          ),
        )
      }
    </Loaded>
  );
}

export function VisitFields({ run, cast }: Start): ReactNode {
  const { data: sites = [] } = useRead('GET /api/v1/sites');
  const { agent, personas: chosen = [], logins: lent = [] } = cast ?? {};
  const logins = withChosen(
    sites.filter(({ editable, hasLogin, hasSession }) => editable && (hasLogin || hasSession)),
    lent,
  );
  return (
    <Loaded query={useRead('GET /api/v1/personas')}>
      {(all) => {
        const playable = all.filter(({ persistent, editable }) => editable || !persistent);
        const personas = withChosen(
          playable.map(({ id, name, goal }) => ({ id, name, hint: goal })),
          chosen,
        );
        if (personas.length === 0)
          return <Notice action={<ButtonLink href="/personas">Personas</ButtonLink>}>Add a persona first.</Notice>;
        return (
          <>
            <TextField
              label="Target URL"
              name="target"
              inputMode="url"
              required
              defaultValue={run?.target}
              hint="It is added as a private site if you have none for it."
            />
            <Picker label="Personas" name="personas" options={personas} initial={chosen.map(({ id }) => id)} />
            {logins.length > 0 && (
              <Picker
                label="Logins that they may use"
                name="logins"
                options={logins}
                initial={lent.map(({ id }) => id)}
              />
            )}
            <TextArea
              label="Task"
              name="task"
              optional
              rows={2}
              defaultValue={run?.task}
              hint="It adds to each persona's goal."
            />
            {agent ? <input type="hidden" name="agent" value={agent.id} /> : <ModelField initial={run?.model} />}
          </>
        );
      }}
    </Loaded>
  );
}

/** What is chosen stays in the list though it is gone, so that it can be taken out. */
function withChosen(options: Named[], chosen: Named[]): Named[] {
  return [...options, ...chosen.filter(({ id }) => !options.some((option) => option.id === id))];
}
