import { expect, test } from 'vitest';
import { keyporter } from '../../cli/command.ts';
import { useGateway } from '../../support/fixtures.ts';
import { define } from '../runner/support.ts';

const gateway = useGateway();
const run = (line: string) => keyporter(line.split(' '), { KEYPORTER_HOME: gateway.home });

test('the switch and the mode', async () => {
  const { agent } = await define(gateway.owner);
  expect((await run(`agent website-access ${agent.name}`)).stdout).toContain('off, until the owner');
  await run(`workspace website-access ${agent.id} on`);
  expect((await run(`agent website-access ${agent.name} ask --json`)).json()).toMatchObject({ mode: 'ask' });
});
