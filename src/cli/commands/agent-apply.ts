import type { Command } from 'commander';
import type { AppliedDefinition, Definition } from '../../contract/api/definitions.ts';
import { action, type Context, showing } from '../action.ts';
import { readInput } from '../files.ts';
import { columns, shellWord, withWarnings } from '../output.ts';

const HEADLINES = { created: 'Defined', updated: 'Updated', unchanged: 'Nothing changed for' };
const LACKS: Record<string, string> = {
  missing: 'has no grant',
  off: 'has its grant switched off',
  expired: 'has an expired grant',
  unconfirmed: 'waits for you to grant it again, as someone else edited the agent',
};

export function addDefinitionCommands(agent: Command): void {
  agent
    .command('apply <file>')
    .description('define an agent that Keyporter runs, from a YAML file or - for standard input')
    .action(action(apply));
  agent
    .command('show <agent>')
    .description("show a built-in agent's definition")
    .action(showing('GET /api/v1/agents/{id}/definition', describe));
}

async function apply({ client, show }: Context, file: string): Promise<void> {
  const applied = await client.call('POST /api/v1/definition-files', { body: await readInput(file) });
  const { current } = await client.call('GET /api/v1/agents/{id}/visitor-warnings', { id: applied.agent.id });
  show(applied, withWarnings(describeApplied(applied).join('\n'), current));
}

function describe(definition: Definition): string {
  const { agent, model, limits, connections, mcpServers, instructions } = definition;
  const facts = columns([
    ['Agent', `${agent.name} (${agent.id})`],
    ['Model', model],
    ['Limits', `${limits.steps} steps, ${limits.tokens} tokens, ${limits.seconds} seconds`],
    ['Connections', connections.map(({ site, grant }) => `${site.name} (${grant})`).join(', ')],
    ['MCP servers', mcpServers.map(({ name }) => name).join(', ')],
  ]);
  return [facts, instructions, ...whatIsLacking(definition)].join('\n\n');
}

function describeApplied(applied: AppliedDefinition): string[] {
  const { agent, change, removedGrants } = applied;
  const lacking = whatIsLacking(applied);
  return [
    `${HEADLINES[change]} the agent ${agent.name} (${agent.id}).`,
    ...removedGrants.map(({ name }) => `${name} is no longer listed, so its grant was removed.`),
    ...(lacking.length > 0 ? lacking : [`Run it with \`keyporter run ${shellWord(agent.name)} "TASK"\`.`]),
  ];
}

function whatIsLacking({ agent, connections, unlisted, modelProblem }: Definition): string[] {
  const grants = connections.flatMap(({ site, grant }) => {
    const command = `keyporter grant add ${shellWord(agent.name)} ${shellWord(site.name)}`;
    return grant in LACKS
      ? `${site.name} ${LACKS[grant]}: \`${command}${grant === 'expired' ? ' --expires WHEN' : ''}\``
      : [];
  });
  const listings = unlisted.map(
    ({ name }) => `${name} is granted, but runs cannot use it until it is under connections.`,
  );
  return [...grants, ...listings, ...(modelProblem ? [modelProblem] : [])];
}
