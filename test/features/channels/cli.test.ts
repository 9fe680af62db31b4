import { expect, test } from 'vitest';
import { keyporter, localTo } from '../../cli/command.ts';
import { useGateway } from '../../support/fixtures.ts';
import { scriptedAgent, signedInSite } from '../runner/support.ts';
import { echo, SLACK, startSlack } from './services.ts';

const gateway = useGateway();
const run = (args: string[], input = '') => keyporter(args, localTo(gateway.url, gateway.ownerToken.reveal()), input);

test('a channel takes its credentials from standard input, and never quotes them', async () => {
  const { agent } = await scriptedAgent(gateway, echo);
  const add = ['channel', 'add', 'slack', 'Team', '--agent', agent.name, '--credentials-stdin'];
  const broken = await run(add, SLACK.botToken);
  expect(broken.stderr).toContain('botToken, signingSecret');
  const added = await run(add, JSON.stringify(SLACK));
  expect(added.stdout).toMatch(/\/channels\/channel_\w+\/webhook/);
  expect((await run(['channel', 'manifest', 'team'])).json().oauth_config.scopes.bot).toContain('chat:write');
  expect(broken.stderr + added.stdout).not.toContain(SLACK.botToken);
  expect((await run(['channel', 'edit', 'team', '--off', '--json'])).json().enabled).toBe(false);
  await run(['channel', 'rm', 'team']);
  expect((await run(['channel', 'ls'])).stdout).toContain('No channels');
});

test('sharing, granting and adding a channel each print what visitors get', async () => {
  const { site } = await signedInSite(gateway);
  const { agent } = await scriptedAgent(gateway, echo, { connections: [site.id] });
  const addWidget = (name: string) => [
    'channel',
    'add',
    'widget',
    name,
    '--agent',
    agent.name,
    '--origins',
    'https://example.com',
  ];
  await run(addWidget('First'));
  expect((await run(['grant', 'add', agent.name, site.id])).stdout).not.toContain('Warning');
  expect((await run(['site', 'edit', site.id, '--shared'])).stdout).toMatch(/Warning: .* "First" can read everything/);
  expect((await run(['grant', 'add', agent.name, site.id, '--access', 'act'])).stdout).toContain('change things there');
  expect((await run(addWidget('Second'))).stdout).toContain('"Second" can read everything');
});

test('a member links an identity in two steps', async () => {
  const slack = await startSlack(gateway, (await scriptedAgent(gateway, echo)).agent);
  const { message } = (await run(['channel', 'link', slack.channel.name, '--json'])).json();
  const code = (await slack.ask(message)).split('`')[1];
  expect((await run(['channel', 'link', slack.channel.name, code])).stdout).toContain('U1');
  await run(['channel', 'unlink', slack.channel.name]);
  expect((await run(['channel', 'links'])).stdout).not.toContain('U1');
});
