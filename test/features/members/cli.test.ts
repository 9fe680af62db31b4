import { expect, test } from 'vitest';
import { keyporter } from '../../cli/command.ts';
import { useGateway } from '../../support/fixtures.ts';
import { PASSWORD, useLink } from './people.ts';

const gateway = useGateway();
const run = (line: string, env = {}) => keyporter(line.split(' '), { KEYPORTER_HOME: gateway.home, ...env });
const json = async (line: string, env = {}) => (await run(`${line} --json`, env)).json();

test('member: invite, ls, role, link and rm', async () => {
  await useLink(gateway, await json('member invite Clerk'), { email: 'clerk@example.com', password: PASSWORD });
  const open = await json('member invite --role admin');
  expect((await run('member role clerk admin')).stdout).toBe('Clerk is now an admin.\n');
  expect((await run('member ls')).stdout).toMatch(/Clerk +clerk@example.com +admin\n.*admin \(invited\)/);
  await run(`member rm ${open.id}`);
  await run('member rm clerk@example.com');
  expect(await json('member ls')).toMatchObject({ members: [{ owner: true }], invitations: [] });
  const browser = await useLink(gateway, { url: (await run('member link')).stdout.split('\n')[1] ?? '' });
  expect((await browser.call('GET /api/v1/me')).member.owner).toBe(true);
});

test('api-key and workspace', async () => {
  const key = await json('api-key add Nightly --expires 7d');
  const remote = { KEYPORTER_TOKEN: key.token };
  await run('workspace add Finance', remote);
  await run('workspace rename Finance Accounts');
  expect((await run('workspace ls')).stdout).toMatch(/Accounts +1/);
  expect(await json('workspace rm Accounts')).toEqual({ removed: 'Accounts' });
  expect((await run('api-key ls')).stdout).toMatch(/key +Nightly/);
  await run(`api-key rm ${key.id}`);
  expect((await json('workspace ls', remote)).code).toBe('unauthenticated');
});
