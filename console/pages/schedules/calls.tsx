import { type ReactNode, useState } from 'react';
import type { RunInput } from '../../../src/contract/api/runs.ts';
import type { Schedule } from '../../../src/contract/api/schedules.ts';
import { useRead } from '../../api/hooks.ts';
import { ButtonLink } from '../../ui/button.tsx';
import { Checkbox, SelectField, TextArea, TextField } from '../../ui/field.tsx';
import type { FormValues } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { namesById } from '../../ui/words.ts';
import { ArgumentFields, argumentsIn } from '../procedures/arguments.tsx';

type Before = { before: Schedule | undefined };

/** What `PageFields` or `ProcedureFields` hold, if one of them is shown. */
export function readCall(values: FormValues, before: RunInput | null | undefined): RunInput | undefined {
  const both = { agent: values.optional('agent'), changes: values.checked('changes') };
  const [site, ...name] = values.text('procedure').split(' ');
  if (site) return { ...both, procedure: { name: name.join(' '), site, arguments: argumentsIn(values) } };
  if (!values.data.has('urls')) return undefined;
  const follow = Number(values.text('follow')) || undefined;
  const urls = values.text('urls').split(/\s+/);
  return {
    ...both,
    read: { ...before?.read, urls, follow, find: values.optional('find'), sql: values.optional('sql') },
  };
}

export function PageFields({ before }: Before): ReactNode {
  const read = before?.run?.read;
  return (
    <Caller before={before}>
      <TextArea
        label="Addresses"
        name="urls"
        required
        defaultValue={read?.urls.join('\n')}
        hint="One on each line, up to 50."
      />
      <details open={Boolean(read?.follow ?? read?.find ?? read?.sql)}>
        <summary>Further pages, search and SQL</summary>
        <div className="stack">
          <TextField label="Pages to follow" name="follow" type="number" min={1} optional defaultValue={read?.follow} />
          <TextField label="Find" name="find" optional defaultValue={read?.find} />
          <TextArea
            label="SQL"
            name="sql"
            optional
            rows={2}
            defaultValue={read?.sql}
            placeholder="select sum(Total) from t1"
          />
        </div>
      </details>
    </Caller>
  );
}

export function ProcedureFields({ before }: Before): ReactNode {
  const given = before?.run?.procedure;
  const [chosen, choose] = useState(given && `${given.site} ${given.name}`);
  return (
    <Loaded query={useRead('GET /api/v1/procedures', { query: {} })}>
      {(all) => {
        const byKey = new Map(all.map((each) => [`${each.site.id} ${each.name}`, each]));
        const procedure = byKey.get(chosen ?? '') ?? all[0];
        if (!procedure)
          return (
            <Notice action={<ButtonLink href="/procedures">Procedures</ButtonLink>}>Record a procedure first.</Notice>
          );
        return (
          <Caller before={before}>
            <SelectField
              label="Procedure"
              name="procedure"
              options={Object.fromEntries([...byKey].map(([key, { name, site }]) => [key, `${name}, on ${site.name}`]))}
              defaultValue={chosen}
              onChange={({ target }) => choose(target.value)}
            />
            <ArgumentFields key={procedure.id} names={procedure.parameters} values={given?.arguments} />
          </Caller>
        );
      }}
    </Loaded>
  );
}

function Caller({ before, children }: Before & { children: ReactNode }): ReactNode {
  return (
    <Loaded query={useRead('GET /api/v1/agents')}>
      {(agents) => (
        <>
          <SelectField
            label="Agent"
            name="agent"
            options={namesById(agents)}
            defaultValue={before?.cast?.agent?.id}
            hint="Its grants apply. No model is used."
          />
          {children}
          <Checkbox
            name="changes"
            label="Report only what has changed"
            hint="Nothing is sent when nothing has."
            defaultChecked={before?.run?.changes ?? !before}
          />
        </>
      )}
    </Loaded>
  );
}
