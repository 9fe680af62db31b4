// Module hooks that let Node import `?script` bundles straight from the sources, for benchmarks run with tsx.
import type { LoadHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import { scriptImport } from './script-import.ts';

export const load: LoadHook = async (url, context, next) => {
  if (!url.endsWith('?script')) return next(url, context);
  const bundle = scriptImport().load as (id: string) => Promise<string>;
  return { format: 'module', shortCircuit: true, source: await bundle(`\0${fileURLToPath(url)}.script.js`) };
};
