import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ERROR_STATUS } from '../../src/contract/errors.ts';

const read = (file: string) => readFileSync(file, 'utf8');
const pages = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  ...readdirSync('docs').map((name) => `docs/${name}`),
].filter((file) => file.endsWith('.md'));

test('the reference names every error code and setting', () => {
  const settings = [...read('src/main/settings.ts').matchAll(/\b(?:read|text)\('([A-Z_]+)'/g)].map(
    ([, name]) => `KEYPORTER_${name}`,
  );
  const reference = read('docs/reference.md');
  expect([...Object.keys(ERROR_STATUS), ...settings].filter((name) => !reference.includes(`\`${name}\``))).toEqual([]);
});

test.each(pages)('the links of %s lead somewhere', (page) => {
  const prose = read(page).replace(/```.*?```|`[^`\n]*`/gs, '');
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
    const file = path ? join(dirname(page), path) : page;
    if (!existsSync(file) || !anchor) return !existsSync(file);
    const headings = [...read(file).matchAll(/^#+ (.+)/gm)];
    return !headings.some(
      ([, words]) =>
        words
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-') === anchor,
    );
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
