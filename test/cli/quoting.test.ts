import { execFileSync, execSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellWord, windowsWord } from '../../src/cli/output.ts';
import { NEW_KEY_COMMAND } from '../../src/contract/new-key.ts';
import { temporaryFolder } from './command.ts';

const USUAL = [
  'C:\\Program Files (x86)\\nodejs\\node.exe',
  "O'Neil & Sons",
  '--',
  '--env',
  'a,b',
  '@all',
  '50% off',
  '1e3',
];
const ODD = fc.sample(fc.string({ unit: fc.constantFrom(...'aZ1 \\/$%"\'`&|<>^(){}@,;#=:.-*~“'), minLength: 1 }), 200);
const HELD = [...USUAL, ...ODD].filter((text) => windowsWord(text) !== '"..."');

/** A command that prints its arguments. */
function echo(words: string[]) {
  const script = join(temporaryFolder(), 'echo.js');
  writeFileSync(script, 'console.log(JSON.stringify(process.argv.slice(2)))');
  return ['node', shellWord(script), ...words].join(' ');
}

test("this system's shell, which on Windows is cmd.exe, reads each word back", () => {
  const texts = process.platform === 'win32' ? HELD : [...USUAL, ...ODD];
  expect(JSON.parse(execSync(echo(texts.map(shellWord)), { encoding: 'utf8' }))).toEqual(texts);
  expect(execSync(NEW_KEY_COMMAND, { encoding: 'utf8' })).toMatch(/^[\da-f]{64}\s+$/);
});

test('for Windows, usual words get double quotes, and what a shell would run is left out', () => {
  expect(HELD).toEqual(expect.arrayContaining(USUAL));
  expect(['shop', 'My shop', '--', 'C:\\a'].map(windowsWord)).toEqual(['shop', '"My shop"', '"--"', '"C:\\a"']);
  for (const text of ['$(calc)', 'a" & calc', '%PATH%', '`n', 'a” ; calc']) expect(windowsWord(text)).toBe('"..."');
});

test.runIf(spawnSync('pwsh', ['-Version']).status === 0)('PowerShell reads the words for Windows back', () => {
  const script = join(temporaryFolder(), 'paste.ps1');
  writeFileSync(script, `${echo(HELD.map(windowsWord))}\n${NEW_KEY_COMMAND}\n`);
  const [words = '', key] = execFileSync('pwsh', ['-NoProfile', '-File', script], { encoding: 'utf8' }).split(/\r?\n/);
  expect([JSON.parse(words), key?.length]).toEqual([HELD, 64]);
});
