import { expect, test } from 'vitest';
import { keyporter, localTo } from '../../cli/command.ts';
import { useGateway } from '../../support/fixtures.ts';
import { call } from '../../support/model.ts';
import { scriptedAgent } from '../runner/support.ts';
import { settled, startReceiver } from './support.ts';

const gateway = useGateway();

test('a schedule is added, edited, run and read back from the command line', async () => {
  const env = { ...localTo(gateway.url, gateway.ownerToken.reveal()), TZ: 'Asia/Tokyo' };
  const run = async (...args: string[]) => (await keyporter(args, env)).stdout;
  const { agent } = await scriptedAgent(gateway, [call('list_sites'), ({ task }) => `Did: ${task}`]);
  const { url } = await startReceiver();

  const added = await run(
    'schedule',
    'add',
    'digest',
    '--cron',
    '30 7 * * *',
    '--agent',
    agent.name,
    '--task',
    'Old.',
    '--webhook',
    url,
  );
  expect(added).toMatch(/Asia\/Tokyo\)\nNext +\d{4}-\d\d-\d\d 07:30, .*whsec_/s);
  const edited = JSON.parse(await run('schedule', 'edit', 'digest', '--task', 'New.', '--json'));
  expect(edited).toMatchObject({
    run: { agent: agent.name, task: 'New.' },
    webhookUrl: `${url}/`,
    webhookSecret: null,
  });
  const [runId = ''] = /run_\w+/.exec(await run('schedule', 'run', 'digest')) ?? [];
  await settled(gateway, edited);
  expect(await run('schedule', 'show', 'digest')).toMatch(/succeeded +delivered +- +run_\w+ +Did: New\./);
  expect(await run('transcript', runId)).toMatch(
    /^ {2}1 {2}task: New\.\n {2}2 {2}list_sites .*succeeded: Did: New\.\n$/s,
  );
  await run('schedule', 'pause', 'digest');
  expect(await run('schedule', 'ls')).toMatch(/digest.*paused +succeeded/);
  await run('schedule', 'rm', 'digest');
  expect(await gateway.owner.call('GET /api/v1/schedules')).toEqual([]);
});
