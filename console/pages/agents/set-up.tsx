import type { ReactNode } from 'react';
import { httpSnippets, stdioSnippets } from '../../../src/client/mcp-settings.ts';
import type { Named } from '../../../src/contract/api/route.ts';
import { useIdentity } from '../../api/hooks.ts';
import { CopyBlock } from '../../ui/copy-block.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form } from '../../ui/form.tsx';
import { Tabs } from '../../ui/tabs.tsx';

const INDENT = 2;
const EXAMPLE = '{"url": "https://portal.example.com/account"}';

/** What to paste into each MCP client: HTTP where the client has it, else stdio. */
export function SetUp({ token }: { token: string }): ReactNode {
  const { origin } = location;
  const own = useIdentity().command;
  const isHere = ['127.0.0.1', 'localhost', '[::1]'].includes(location.hostname);
  const { command, args } = own && isHere ? own.launch : { command: 'keyporter', args: [] };
  const launch = { command, args: [...args, 'mcp', '--gateway', origin], env: { KEYPORTER_TOKEN: token } };
  const tabs: Record<string, ReactNode> = {};
  for (const { files, text } of [...httpSnippets(origin, token, INDENT), ...stdioSnippets(launch, INDENT)]) {
    for (const [client, file] of Object.entries(files)) tabs[client] ??= <CopyBlock label={file} text={text} />;
  }
  tabs.REST = (
    <div className="stack tight">
      {Object.entries(restCommands(origin, token)).map(([shell, text]) => (
        <CopyBlock key={shell} label={shell} text={text} />
      ))}
    </div>
  );
  return <Tabs label="Client" tabs={tabs} />;
}

/** No quoting of JSON works in more than one of these. */
function restCommands(origin: string, token: string): Record<string, string> {
  const url = `${origin}/api/v1/tools/authenticated_fetch`;
  const curl = [`curl ${url}`, `-H "Authorization: Bearer ${token}"`];
  const Shell = [...curl, `--json '${EXAMPLE}'`].join(' \\\n  ');
  if (!navigator.userAgent.includes('Windows')) return { Shell };
  return {
    PowerShell: [
      `Invoke-RestMethod ${url}`,
      `-Method Post -Headers @{Authorization = 'Bearer ${token}'}`,
      `-ContentType application/json -Body '${EXAMPLE}'`,
    ].join(' `\n  '),
    'cmd.exe': [...curl, `--json ${JSON.stringify(EXAMPLE)}`].join(' ^\n  '),
    Shell,
  };
}

export function TokenDialog({
  agent,
  token,
  onClose,
  children,
}: {
  agent: Named;
  token: string;
  onClose(): void;
  children?: ReactNode;
}): ReactNode {
  return (
    <Dialog
      title={`Connect ${agent.name}`}
      description="Copy the token or a client's settings now. The token is shown only this once."
      size="large"
      onClose={onClose}
    >
      <Form submit="Done" onSubmit={onClose}>
        {children}
        <CopyBlock label="Token" text={token} />
        <SetUp token={token} />
      </Form>
    </Dialog>
  );
}
