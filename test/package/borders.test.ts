import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
const read = (name: string) => readFileSync(join('src', name), 'utf8');
const under = (...folders: string[]) =>
  files.filter((name) => folders.some((folder) => name.startsWith(`${folder}/`)) && !name.includes('migrations/'));
const features = readdirSync('src/features', { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name !== 'http')
  .map(({ name }) => `features/${name}`);

test('the files of the core, the engines and the tools that turn a secret into text are those that the manual lists', () => {
  const section = readFileSync('docs/architecture.md', 'utf8')
    .split('### Where a secret becomes text')[1]
    .split('\n#')[0];
  const listed = [...section.matchAll(/^\| `src\/(.+?)`/gm)].map(([, name]) => name);
  expect(
    under('core', 'engines', 'tools')
      .filter((name) => /\.reveal\b/.test(read(name)))
      .sort(),
  ).toEqual(listed.sort());
  expect(listed.length).toBeLessThanOrEqual(12);
});

test('the core stays small enough to read', () => {
  expect(under('core').map(read).join('').split('\n').length).toBeLessThanOrEqual(6000);
});

test('a site changes in one file only', () => {
  const writes = /(updateTable|deleteFrom)\('sites'|(updateRows|deleteRows|putRow)\(\s*[\w.#]+,\s*'sites'/;
  expect(files.filter((name) => writes.test(read(name)))).toEqual(['core/sites/change.ts']);
});

test('every feature has the same shape', () => {
  for (const feature of features)
    expect(read(`${feature}/feature.ts`)).toMatch(/export const \w+Feature = defineFeature\(/);
});

test('a table is used only by its owner, and by code that may import its owner', () => {
  const { LAYERS } = createRequire(import.meta.url)('../../build/layers.cjs');
  const rankOf = (name: string) => {
    const [top, inner] = name.split('/');
    const rowOf = (rows: string[][], folder: string) => rows.findIndex((row) => row.includes(folder));
    return rowOf(LAYERS.src, top) + (top === 'features' ? rowOf(LAYERS['src/features'], inner) / 100 : 0);
  };
  const owners = new Map<string, string>();
  for (const name of files.filter((file) => file.endsWith('/tables.ts'))) {
    const declared = /interface Tables \{(.*?)\n {0,2}\}\n/s.exec(read(name))?.[1] ?? '';
    for (const [, table] of declared.matchAll(/^ +(\w+):/gm)) owners.set(table, name);
  }
  expect(owners.size).toBeGreaterThan(40);
  const use = /(?:(?:selectFrom|insertInto|updateTable|deleteFrom|Join)\(|\(\s*[\w.#]*(?:db|tx),\s*)'(\w+)'/g;
  const strays = files
    .filter((name) => !name.includes('migrations/'))
    .flatMap((name) =>
      [...read(name).matchAll(use)].flatMap(([, table]) => {
        const owner = owners.get(table) ?? name;
        const isOwn =
          owner.split('/', 2).join() === name.split('/', 2).join() ||
          (!owner.startsWith('features/') && rankOf(owner) === rankOf(name));
        return isOwn || rankOf(owner) > rankOf(name) ? [] : [`${name}: ${table}`];
      }),
    );
  expect(strays).toEqual([]);
});
