import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { shellWord } from '../../src/cli/output.ts';
import { startTestGateway } from '../support/gateway.ts';
import { BIN, environment, temporaryFolder } from './command.ts';

const gateway = await startTestGateway();
afterAll(() => gateway.close());

/** Runs `keyporter` in a terminal made by util-linux's `script`, and types each answer when its question shows. */
async function converse(args: string[], answers: [question: string, keys: string][]) {
  const command = `stty cols 200 rows 40; ${[process.execPath, BIN, ...args].map(shellWord).join(' ')}`;
  const child = spawn('script', ['-qec', command, '/dev/null'], { env: environment({ KEYPORTER_HOME: gateway.home }) });
  onTestFinished(() => void child.kill());
  const closed = once(child, 'close');
  let screen = '';
  child.stdout.on('data', (chunk) => (screen += chunk));
  for (const [question, keys] of answers) {
    await expect.poll(() => screen, { timeout: 30_000 }).toContain(question);
    child.stdin.write(keys);
  }
  const [status] = await closed;
  return { screen, status };
}

describe.runIf(process.platform === 'linux')('in a terminal', () => {
  test('the password and the seed are asked for and not shown', async () => {
    const { status } = await gateway.connect({ url: 'https://typed.test', name: 'typed' });
    const { screen } = await converse(
      ['site', 'set-login', 'typed', '--totp'],
      [
        ['Username', 'clerk\r'],
        ['Password', 'hunter2hunter2\r'],
        ['TOTP', 'JBSWY3DPEHPK3PXP\r'],
      ],
    );
    expect(screen).not.toMatch(/hunter|JBSWY/);
    expect(await status()).toMatchObject({ username: 'clerk', hasLogin: true, hasTotp: true });
  });

  test('deleting asks first, and Enter means no', async () => {
    const { status } = await gateway.connect({ url: 'https://kept.test', name: 'kept' });
    expect((await converse(['site', 'rm', 'kept'], [['Delete kept', '\r']])).status).toBe(1);
    await status();
    await converse(['site', 'rm', 'kept'], [['Delete kept', 'y']]);
    await expect(status()).rejects.toMatchObject({ code: 'not_found' });
  });

  test('logins are searched and ticked', async () => {
    const file = join(temporaryFolder(), 'logins.csv');
    writeFileSync(
      file,
      'name,url,username,password\nBank,https://bank.test/,a,pw-one\nWiki,https://wiki.test/,b,pw-two\n',
    );
    await converse(['site', 'import-logins', file], [['Which logins', 'wik\t\r']]);
    const urls = (await gateway.owner.call('GET /api/v1/sites')).map(({ url }) => url);
    expect(urls.filter((url) => /bank|wiki/.test(url))).toEqual(['https://wiki.test/']);
  });
});
