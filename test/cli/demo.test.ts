import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { keyporter, temporaryFolder } from './command.ts';

test("the demo signs in once, shows orders, an approval and a procedure, ignores the user's settings and leaves nothing behind", async () => {
  const [home, temporary] = [temporaryFolder(), temporaryFolder()];
  const settings = {
    KEYPORTER_HOME: home,
    KEYPORTER_MASTER_KEY: 'not a key',
    KEYPORTER_PORT: 'none',
    KEYPORTER_TOKEN: 'x',
  };
  const { status, stdout, stderr } = await keyporter(['demo'], { ...settings, TMPDIR: temporary });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toMatch(/\|.*Alder Bakery Ltd.*\|/);
  expect(stdout).toMatch(/authenticated_fetch +assistant +shop +refused: path_not_granted/);
  expect(stdout).toMatch(/stayed paid:\s+approval_needed.*the order was shipped.*1006 was shipped too:\s+Done: ship/s);
  expect(stdout).toContain('Sign-ins at the shop: 1.');
  expect([...readdirSync(home), ...readdirSync(temporary)]).toEqual([]);
});
