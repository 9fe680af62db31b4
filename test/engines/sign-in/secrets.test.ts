import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const FOLDER = new URL('../../../src/engines/sign-in/', import.meta.url);

test('one file of the sign-in reveals secrets', () => {
  const files = readdirSync(FOLDER, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  const reveals = (name: string): boolean => /\breveal\(/.test(readFileSync(new URL(name, FOLDER), 'utf8'));
  expect(files.filter(reveals)).toEqual(['secrets.ts']);
});
