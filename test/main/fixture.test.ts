import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../cli/command.ts';
import { expectFixtureToOpen, makeFixture } from './fixture.ts';

const KEPT = join(import.meta.dirname, 'fixtures');

// For each release: KEEP_FIXTURE=<version> npx vitest run test/main/fixture.test.ts
test("this version's data reads back whole, from its database and from its backup", async () => {
  const version = process.env.KEEP_FIXTURE;
  const folder = version ? join(KEPT, version) : temporaryFolder();
  await makeFixture(folder);
  const { paths, sealed } = await expectFixtureToOpen(folder);
  expect(paths.length).toBeGreaterThan(20);
  expect(new Set(sealed.map((name) => name.split('/')[0])).size).toBeGreaterThan(8);
});

test.each(readdirSync(KEPT))('the data that version %s stored still opens', async (version) => {
  const { paths } = await expectFixtureToOpen(join(KEPT, version));
  expect(paths.length).toBeGreaterThan(20);
});
