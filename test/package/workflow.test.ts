import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';

test('the workflow runs .ci/run on Debian, and on every system those of its commands that need no Debian', () => {
  const { debian, system } = parse(readFileSync('.github/workflows/ci.yml', 'utf8')).jobs;
  const commandsOf = (job: { steps: { run?: string }[] }) => job.steps.flatMap(({ run }) => run ?? []);
  const portable = readFileSync('.ci/run', 'utf8')
    .replaceAll(' &\n', '\n')
    .match(/^npm (?!run test:apps).*/gm);
  expect(commandsOf(debian)).toEqual(['.ci/run']);
  expect(commandsOf(system).filter((command) => command.startsWith('npm '))).toEqual(portable);
});
