import { Argument, type Command } from 'commander';
import type { Channel, ChannelChange, ChannelKind, ChannelLink, NewChannel } from '../../contract/api/channels.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { action, type Context, showing } from '../action.ts';
import { removing } from '../destroy.ts';
import { readInput } from '../files.ts';
import { columns, note, shellWord, table, withWarnings } from '../output.ts';
import { askSecret, hasTerminal, withConfirm } from '../prompts.ts';
import { list } from '../values.ts';

type ChannelOptions = Pick<ChannelChange, 'origins' | 'greeting' | 'messageLimit'> & { credentialsStdin?: boolean };
type EditOptions = ChannelOptions & { name?: string; on?: boolean; off?: boolean; credentials?: boolean };

const ASKED = {
  slack: { botToken: 'Bot user OAuth token', signingSecret: 'Signing secret' },
  whatsapp: {
    phoneNumberId: 'Phone number ID',
    accessToken: 'Access token',
    appSecret: 'App secret',
    verifyToken: 'Verify token (make one up, and give Meta the same)',
  },
};

export function addChannelCommands(program: Command): void {
  const channel = program.command('channel').description('put built-in agents on Slack, WhatsApp or a website');
  withSettings(channel.command('add'))
    .description('add a channel')
    .addArgument(new Argument('<kind>').choices(['slack', 'whatsapp', 'widget']))
    .argument('<name>', "a widget's visitors see it as its title")
    .requiredOption('--agent <agent>', 'the built-in agent that answers')
    .action(action(add));
  channel.command('ls').description('list channels').action(showing('GET /api/v1/channels', describeAll));
  channel
    .command('show <channel>')
    .description('show a channel, and what its visitors can read')
    .action(showing('GET /api/v1/channels/{id}', describe));
  withSettings(channel.command('edit <channel>'))
    .description('change a channel')
    .option('--name <name>', 'rename it')
    .option('--on', 'switch it on')
    .option('--off', 'switch it off')
    .option('--credentials', 'ask for new credentials, which unlinks every identity')
    .action(action(edit));
  withConfirm(channel.command('rm <channel>'))
    .description('delete a channel')
    .action(
      removing('DELETE /api/v1/channels/{id}', (id) => `Delete ${id} with its credentials and linked identities?`),
    );
  channel
    .command('manifest [channel]')
    .description("print the manifest for a new Slack app, or the one with a channel's webhook")
    .action(action(manifest));
  channel
    .command('link <channel> [code]')
    .description('link your Slack or WhatsApp identity; run it again with the code that the agent answers')
    .action(action(link));
  channel
    .command('links')
    .description('list your linked identities')
    .action(showing('GET /api/v1/channel-links', describeLinks));
  channel.command('unlink <channel>').description('unlink your identity').action(action(unlink));
}

function withSettings(command: Command): Command {
  return command
    .option('--origins <origins>', 'the origins that may show a widget, separated by commas', list)
    .option('--greeting <text>', "a widget's first words")
    .option('--message-limit <count>', 'messages that it takes in 15 minutes (default 1000)', Number)
    .option('--credentials-stdin', 'read the credentials from standard input, as JSON');
}

async function add(
  { client, options, show }: Context<ChannelOptions & { agent: string }>,
  kind: ChannelKind,
  name: string,
): Promise<void> {
  const { agent, origins, greeting, messageLimit } = options;
  const credentials = await readCredentials(kind, options);
  const body = { kind, name, agent, origins, greeting, messageLimit, credentials };
  const channel = await client.call('POST /api/v1/channels', { body: body as NewChannel });
  show(channel, describe(channel));
}

async function edit({ client, options, show }: Context<EditOptions>, id: string): Promise<void> {
  const { name, origins, greeting, messageLimit, on, off } = options;
  const { kind } = await client.call('GET /api/v1/channels/{id}', { id });
  const credentials =
    options.credentials || options.credentialsStdin ? await readCredentials(kind, options) : undefined;
  const body = { name, origins, greeting, messageLimit, credentials, enabled: off ? false : on };
  const channel = await client.call('PATCH /api/v1/channels/{id}', { id, body });
  show(channel, describe(channel));
}

/** They are never taken from the command line. The JSON parser's message is dropped, as it quotes them. */
async function readCredentials(
  kind: ChannelKind,
  { credentialsStdin }: ChannelOptions,
): Promise<ChannelChange['credentials']> {
  if (kind === 'widget') return undefined;
  if (hasTerminal()) {
    const answers: Record<string, string> = {};
    for (const [field, question] of Object.entries(ASKED[kind])) answers[field] = await askSecret(question);
    return answers;
  }
  const text = credentialsStdin ? (await readInput('-')).toString() : '';
  try {
    return JSON.parse(text);
  } catch {
    const fields = Object.keys(ASKED[kind]).join(', ');
    throw new KeyporterError('invalid_request', `Pipe a JSON object with ${fields} to --credentials-stdin.`);
  }
}

function describeAll(channels: Channel[]): string {
  const rows = channels.map(({ name, kind, agent, status, problem }) => ({
    name,
    kind,
    agent: agent.name,
    status,
    problem,
  }));
  return table(rows, 'No channels. Add one with `keyporter channel add KIND NAME --agent AGENT`.');
}

async function manifest({ client, show }: Context, channel?: string): Promise<void> {
  const app = await client.call('GET /api/v1/slack-manifest', { query: { channel } });
  show(app, JSON.stringify(app.manifest, null, 2));
  note(app.createUrl ? `Create the app from it: ${app.createUrl}` : "Paste it under the Slack app's App Manifest.");
}

async function link({ client, show }: Context, id: string, code?: string): Promise<void> {
  if (code) {
    const linked = await client.call('PUT /api/v1/channels/{id}/link', { id, body: { code } });
    return show(linked, describeLinks([linked]));
  }
  const started = await client.call('POST /api/v1/channels/{id}/link', { id });
  const steps = `Within 10 minutes, send this to the agent in a private chat:\n\n  ${started.message}\n\nIt answers with a code. Then run \`keyporter channel link ${shellWord(id)} CODE\`.`;
  show(started, withWarnings(steps, [started.warning]));
}

async function unlink({ client, show }: Context, id: string): Promise<void> {
  await client.call('DELETE /api/v1/channels/{id}/link', { id });
  show({ unlinked: id }, `You are now an anonymous visitor on ${id}.`);
}

function describe(channel: Channel): string {
  const { id, name, kind, agent, status, messageLimit, origins, install, problem, warnings } = channel;
  const where = kind === 'widget' ? { origins: origins.join(', '), script: install } : { webhook: install };
  const limit = `${messageLimit} messages in 15 minutes`;
  const facts = { id, name, kind, agent: agent.name, status, limit, ...where, problem };
  const setUp =
    kind === 'slack' && status === 'waiting'
      ? `\n\nGive the Slack app the manifest from \`keyporter channel manifest ${shellWord(name)}\`.`
      : '';
  return withWarnings(columns(Object.entries(facts)) + setUp, warnings);
}

function describeLinks(links: ChannelLink[]): string {
  const rows = links.map(({ channel, identity }) => ({
    channel: channel.name,
    kind: channel.kind,
    identity: identity?.sender,
  }));
  return table(rows, 'The workspace has no Slack or WhatsApp channel.');
}
