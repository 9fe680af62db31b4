import './runs.css';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { KeyporterError } from '../../../src/client/client.ts';
import type { Agent } from '../../../src/contract/api/agents.ts';
import type { Definition } from '../../../src/contract/api/definitions.ts';
import { useRead } from '../../api/hooks.ts';
import type { AgentSection } from '../../shell/slots.ts';
import { Card, Facts } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice, Sentence } from '../../ui/notice.tsx';
import { counted } from '../../ui/words.ts';
import { ACCESS_NAMES } from '../grants/terms.tsx';
import { DefinitionDialog } from './definition-dialog.tsx';
import { StartRun } from './start.tsx';

export default { order: 15, component: DefinitionCard } satisfies AgentSection;

function DefinitionCard({ agent }: { agent: Agent }): ReactNode {
  const query = useRead('GET /api/v1/agents/{id}/definition', { id: agent.id });
  const definition = query.data;
  const isOutside = (query.error as KeyporterError | null)?.code === 'not_found';
  const actions = (
    <>
      {(definition?.editable ?? (isOutside && agent.editable)) && (
        <DialogButton dialog={(close) => <DefinitionDialog agent={agent} definition={definition} onClose={close} />}>
          {definition ? 'Edit definition' : 'Define'}
        </DialogButton>
      )}
      {definition && (
        <DialogButton variant="primary" icon={Play} dialog={(close) => <StartRun agent={agent} onClose={close} />}>
          Run
        </DialogButton>
      )}
    </>
  );
  return (
    <Card
      title="Definition"
      description="With instructions and a model, Keyporter runs the agent itself."
      actions={actions}
    >
      {!isOutside && <Loaded query={query}>{(loaded) => <Summary definition={loaded} />}</Loaded>}
    </Card>
  );
}

function Summary({ definition }: { definition: Definition }): ReactNode {
  const { instructions, model, modelProblem, limits, connections, unlisted, mcpServers } = definition;
  const lacking = connections.filter(({ grant }) => !(grant in ACCESS_NAMES));
  return (
    <>
      {modelProblem && (
        <Notice tone="warning">
          <Sentence text={modelProblem} />
        </Notice>
      )}
      {lacking.length > 0 && (
        <Notice tone="warning" title="Listed, but without a grant in force">
          {lacking.map(({ site }) => site.name).join(', ')}. A run needs both, so grant them under Sites.
        </Notice>
      )}
      {unlisted.length > 0 && (
        <Notice title="Granted, but not listed">
          {unlisted.map(({ name }) => name).join(', ')}. A run needs both, so add them to the definition.
        </Notice>
      )}
      <p className="instructions">{instructions}</p>
      <Facts
        facts={{
          Model: model ?? 'The default provider',
          Connections: connections.map(({ site, grant }) => `${site.name} (${grant})`).join(', ') || 'None',
          'MCP servers': mcpServers.map(({ name }) => name).join(', ') || undefined,
          Limits: [
            counted(limits.steps, 'step'),
            counted(limits.tokens, 'token'),
            counted(limits.seconds, 'second'),
          ].join(', '),
        }}
      />
    </>
  );
}
