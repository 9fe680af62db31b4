import type { ReactNode } from 'react';
import { KeyporterError } from '../../../src/client/client.ts';
import type { Procedure } from '../../../src/contract/api/procedures.ts';
import { call } from '../../api/call.ts';
import { useRead, useTask } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { SelectField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { namesById } from '../../ui/words.ts';
import { ArgumentFields, argumentsIn } from './arguments.tsx';

/** Calls `run_procedure` as an agent, and shows its answer untouched. */
export function TryProcedure({ procedure: { name, site, parameters, writes } }: { procedure: Procedure }): ReactNode {
  const { data: grants = [] } = useRead('GET /api/v1/grants', { query: { site: site.id } });
  const run = useTask((values: FormValues) =>
    call('POST /api/v1/agents/{id}/tools/{tool}', {
      id: values.text('agent'),
      tool: 'run_procedure',
      body: { name, site: site.id, arguments: argumentsIn(values), run: 'console' },
    }),
  );
  const { error, data, isPending } = run;
  const told = error instanceof KeyporterError ? `${error.code}: ${error.message}` : data?.text;
  // After its first paragraph, an error shows the page.
  const brief =
    error instanceof KeyporterError ? new KeyporterError(error.code, error.message.split('\n\n', 1)[0] ?? '') : error;
  return (
    <Card
      title="Try it"
      description={writes.length > 0 ? 'This really changes the site.' : "It runs under the agent's grant."}
    >
      {grants.length === 0 ? (
        <Notice>Grant the site to an agent first.</Notice>
      ) : (
        <Form submit="Run" change={{ isPending, error: brief }} onSubmit={run.mutate}>
          <SelectField label="Agent" name="agent" options={namesById(grants.map(({ agent }) => agent))} />
          <ArgumentFields names={parameters} />
        </Form>
      )}
      {told && <CopyBlock label="What the agent gets" text={told} />}
    </Card>
  );
}
