import { expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { useGateway } from '../../support/fixtures.ts';
import { LOGIN } from '../../support/portal.ts';

const gateway = useGateway();

test("a feature's sealer opens nothing of the core's, or of another feature's", async () => {
  const { site } = await gateway.connect({ url: 'https://sealed.test', login: LOGIN });
  const { db, runner, chat, schedules } = gateway.parts;
  const login = await db.selectFrom('logins').selectAll().where('id', '=', site.id).executeTakeFirstOrThrow();
  for (const parts of [runner, chat, schedules]) {
    expect(parts).not.toHaveProperty('keyring');
    await expect(parts.sealer.unseal('logins', login)).rejects.toThrow('not for the table logins');
    await expect(parts.sealer.seal('channels', login, new Secret(''))).rejects.toThrow('not for the table channels');
  }
  await expect(runner.sealer.unseal('tasks', login)).rejects.toThrow('does not open');
});
