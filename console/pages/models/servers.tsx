import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { parseHeaderLines } from '../../../src/client/header-lines.ts';
import type { McpServer } from '../../../src/contract/api/definitions.ts';
import { call } from '../../api/call.ts';
import { useRead, useTask } from '../../api/hooks.ts';
import { Card } from '../../ui/card.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { TextArea, TextField } from '../../ui/field.tsx';
import { Form, type FormValues } from '../../ui/form.tsx';
import { destroying } from '../../ui/impact.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { counted } from '../../ui/words.ts';
import { RowActions } from './row-actions.tsx';

const COLUMNS: Column<McpServer>[] = [
  { header: 'Server', cell: ({ name }) => <strong>{name}</strong> },
  { header: 'Origin', cell: ({ origin }) => origin },
  { header: 'Headers', cell: ({ headerNames }) => headerNames.join(', ') || <span className="muted">None</span> },
  { header: 'Actions', actions: true, cell: ({ name }) => <Actions name={name} /> },
];

export function Servers(): ReactNode {
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <ServerDialog onClose={close} />}>
      Connect server
    </DialogButton>
  );
  return (
    <Card
      title="MCP servers"
      description="Any member can list one in an agent's definition, which gives it all the server's tools."
      actions={add}
      flush
    >
      <Loaded query={useRead('GET /api/v1/mcp-servers')}>
        {(rows) => (
          <Table label="MCP servers" columns={COLUMNS} rows={rows} rowKey={({ id }) => id} empty="None yet." />
        )}
      </Loaded>
    </Card>
  );
}

function Actions({ name }: { name: string }): ReactNode {
  return (
    <RowActions
      name={name}
      check={async () => {
        const { tools } = await call('POST /api/v1/mcp-servers/{name}/check', { name });
        return `${name} has ${counted(tools.length, 'tool')}`;
      }}
      dialog={(close) => <ServerDialog name={name} onClose={close} />}
      effect="Agents lose its tools at once."
      remove={destroying('DELETE /api/v1/mcp-servers/{name}', { name })}
    />
  );
}

function ServerDialog({ name, onClose }: { name?: string; onClose(): void }): ReactNode {
  const put = useTask(
    async (values: FormValues) => {
      const lines = values.optional('headers');
      const body = { url: values.address('url'), headers: lines ? parseHeaderLines(lines) : undefined };
      await (name
        ? call('PUT /api/v1/mcp-servers/{name}', { name, body })
        : call('POST /api/v1/mcp-servers', { body: { ...body, name: values.text('name') } }));
    },
    { done: 'Server saved', onSuccess: onClose },
  );
  return (
    <Dialog
      title={name ? `Replace ${name}` : 'Connect an MCP server'}
      description="Its URL and headers are sealed, and never shown again."
      onClose={onClose}
    >
      <Form submit="Save" change={put} onCancel={onClose} onSubmit={put.mutate}>
        <TextField label="Name" name="name" required readOnly={Boolean(name)} defaultValue={name} />
        <TextField label="URL" name="url" inputMode="url" required hint="A Streamable HTTP endpoint." />
        <TextArea
          label="Headers"
          name="headers"
          optional
          placeholder="Authorization: Bearer …"
          hint={`One to a line.${name ? ' Empty keeps the stored ones, unless the URL is another.' : ''}`}
        />
      </Form>
    </Dialog>
  );
}
