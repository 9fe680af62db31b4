import type { ReactNode } from 'react';
import type { Definition, DefinitionInput } from '../../../src/contract/api/definitions.ts';
import type { Named } from '../../../src/contract/api/route.ts';
import { DEFAULT_RUN_LIMITS } from '../../../src/contract/run-limits.ts';
import { call } from '../../api/call.ts';
import { useRead, useTask } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { TextArea, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Picker } from '../../ui/picker.tsx';
import { ModelField } from '../models/field.tsx';

interface Props {
  /** Left out for a new agent. */
  agent?: Named;
  definition?: Definition | undefined;
  onClose(saved?: Definition): void;
}

const LIMIT_LABELS = { steps: 'Most steps', tokens: 'Most tokens', seconds: 'Most seconds' };

export function DefinitionDialog({ agent, definition, onClose }: Props): ReactNode {
  const sites = useRead('GET /api/v1/sites');
  const servers = useRead('GET /api/v1/mcp-servers');
  const save = useTask((values: FormValues) => saveDefinition(agent, inputOf(values)), {
    done: 'Definition saved',
    onSuccess: onClose,
  });
  const limits = definition?.limits ?? DEFAULT_RUN_LIMITS;
  // The form waits for both lists: saved without one, it would take everything on that list out.
  const form = (siteOptions: Named[], serverOptions: Named[]): ReactNode => (
    <Form submit="Save" change={save} onCancel={() => onClose()} onSubmit={save.mutate}>
      <TextField label="Name" name="name" required maxLength={100} defaultValue={agent?.name} />
      <TextArea label="Instructions" name="instructions" required rows={6} defaultValue={definition?.instructions} />
      <ModelField initial={definition?.model} />
      <Picker
        label="Connections"
        name="connections"
        options={siteOptions}
        initial={definition?.connections.map(({ site }) => site.id)}
      />
      <p className="hint">Listing a site grants nothing. Taking one out removes this agent's grant for it.</p>
      {serverOptions.length > 0 && (
        <Picker
          label="MCP servers"
          name="mcpServers"
          options={serverOptions}
          initial={definition?.mcpServers.map(({ id }) => id)}
        />
      )}
      <div className="columns">
        {Object.entries(LIMIT_LABELS).map(([name, label]) => (
          <TextField
            key={name}
            label={label}
            name={name}
            type="number"
            min={1}
            required
            defaultValue={limits[name as keyof typeof limits]}
          />
        ))}
      </div>
    </Form>
  );
  return (
    <Dialog title={agent ? `Define ${agent.name}` : 'Define an agent'} size="large" onClose={() => onClose()}>
      <Loaded query={sites}>
        {(siteOptions) => <Loaded query={servers}>{(serverOptions) => form(siteOptions, serverOptions)}</Loaded>}
      </Loaded>
    </Dialog>
  );
}

function saveDefinition(agent: Named | undefined, body: DefinitionInput): Promise<Definition> {
  if (agent) return call('PUT /api/v1/agents/{id}/definition', { id: agent.id, body });
  return call('POST /api/v1/definitions', { body });
}

function inputOf(values: FormValues): DefinitionInput {
  const limit = (name: string): number => Number(values.text(name));
  return {
    name: values.text('name'),
    instructions: values.text('instructions'),
    model: values.optional('model'),
    connections: values.all('connections'),
    mcpServers: values.all('mcpServers'),
    limits: { steps: limit('steps'), tokens: limit('tokens'), seconds: limit('seconds') },
  };
}
