import { type Command, Option } from 'commander';
import { unlistedWarnings } from '../../client/grant-words.ts';
import type { Grant, GrantInput } from '../../contract/api/agents.ts';
import { grantState } from '../../contract/grant-state.ts';
import { action, type Context } from '../action.ts';
import { type Asking, destroy } from '../destroy.ts';
import { table, withWarnings } from '../output.ts';
import { withConfirm } from '../prompts.ts';
import { expiry, list } from '../values.ts';

type GrantOptions = Pick<GrantInput, 'access' | 'paths' | 'showCredentials' | 'procedures'> & {
  expires?: string;
  off?: boolean;
};

export function addGrantCommands(program: Command): void {
  const grant = program.command('grant').description('say which agent may use which site');
  grant
    .command('add <agent> <site>')
    .description('grant a site to an agent, or change the grant')
    .addOption(accessOption())
    .option('--show-credentials', 'leave unmasked the API keys and other credentials that pages show')
    .option('--no-show-credentials', 'mask them again')
    .option('--paths <paths>', 'only these paths and what lies below them, separated by commas', list)
    .option('--procedures <names>', 'the procedures whose writes are sent whatever the access; "" for none', list)
    .option('--expires <when>', 'a duration (12h, 30d), a date or "never"', expiry)
    .option('--off', 'keep the grant, but switch it off')
    .action(action(add));
  grant
    .command('ls [agent] [site]')
    .description('list grants')
    .option('--site <site>', "only this site's")
    .action(action(listGrants));
  withConfirm(grant.command('rm <agent> <site>')).description('remove a grant').action(action(remove));
}

export function accessOption(): Option {
  const meaning = 'read changes nothing (the default), ask holds each write for your yes, act sends it';
  return new Option('--access <access>', meaning).choices(['read', 'ask', 'act']);
}

async function add({ client, options, show }: Context<GrantOptions>, id: string, siteId: string): Promise<void> {
  const { access, paths, showCredentials, procedures, expires, off } = options;
  const body = {
    access,
    paths,
    showCredentials,
    procedures,
    enabled: !off,
    list: !off,
    expiresAt: expires === 'never' ? null : expires,
  };
  const grant = await client.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id, siteId, body });
  show(grant, describe([grant]));
}

async function listGrants(
  { client, options, show }: Context<{ site?: string }>,
  agent?: string,
  site?: string,
): Promise<void> {
  const grants = await client.call('GET /api/v1/grants', { query: { agent, site: site ?? options.site } });
  show(grants, describe(grants));
}

async function remove(context: Asking, id: string, siteId: string): Promise<void> {
  await destroy(context, `Take ${siteId} from ${id}?`, 'DELETE /api/v1/agents/{id}/grants/{siteId}', { id, siteId });
  context.show({ removed: { agent: id, site: siteId } }, `${id} can no longer use ${siteId}.`);
}

function describe(grants: Grant[]): string {
  const rows = grants.map((grant) => ({
    agent: grant.agent.name,
    site: grant.site.name,
    access: grant.access,
    state: grantState(grant),
    paths: grant.paths.join(',') || 'all',
    expires: grant.expiresAt ?? 'never',
    credentials: grant.showCredentials ? 'shown' : 'masked',
    procedures: [...grant.procedures, ...grant.changedProcedures.map((name) => `${name} (changed)`)].join(','),
  }));
  const text = table(rows, 'No grants. Add one with `keyporter grant add AGENT SITE`.');
  return withWarnings(text, [...unlistedWarnings(grants), ...grants.flatMap(({ warnings }) => warnings)]);
}
