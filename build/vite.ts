// Builds each part that people see in a browser, by its own Vite settings, into its folder in dist/.
import { existsSync } from 'node:fs';
import { build } from 'vite';

for (const root of ['console', 'extension'].filter((folder) => existsSync(`${folder}/vite.config.ts`))) {
  await build({ root, logLevel: 'warn', build: { outDir: `../dist/${root}`, emptyOutDir: true } });
}
