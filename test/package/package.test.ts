import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };

const [{ files }] = JSON.parse(execSync('npm pack --dry-run --json --ignore-scripts', { encoding: 'utf8' }));
const packed = files.map(({ path }) => path);

/** What a built file imports before it runs. */
function importsOf(file: string) {
  const statements = readFileSync(file, 'utf8').matchAll(/^import (?:.* from )?"(.+)";$/gm);
  return [...statements].map(([, specifier]) => specifier);
}

function packagesLoadedBy(file: string) {
  return importsOf(file).flatMap((specifier) => {
    if (specifier.startsWith('./')) return packagesLoadedBy(`dist/${specifier}`);
    return isBuiltin(specifier) ? [] : [specifier];
  });
}

test('the package holds every file that its manifest names, and no source or state', () => {
  const named = [manifest.bin.keyporter, ...Object.values(manifest.exports['.']), ...Object.values(manifest.imports)];
  expect(packed).toEqual(expect.arrayContaining([...named.map((path) => path.replace('./', '')), 'LICENSE']));
  expect(packed.filter((path) => !/^(dist\/[^.]|docs\/|(package\.json|README\.md|LICENSE)$)/.test(path))).toEqual([]);
});

test('neither the client nor the command line loads a package to start', () => {
  expect(importsOf(manifest.exports['.'].default)).toEqual([]);
  expect(importsOf(manifest.bin.keyporter)).toContain('node:fs');
  expect(packagesLoadedBy(manifest.bin.keyporter)).toEqual([]);
});
