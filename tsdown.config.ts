import { defineConfig, type UserConfig } from 'tsdown';
import { scriptImport } from './build/script-import.ts';

/** These come as hundreds of small files, and finding those would take a third of the time to start. */
const BUNDLED = ['commander', 'hono', 'kysely', 'zod'];

const shared: UserConfig = {
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  logLevel: 'warn',
  checks: { pluginTimings: false },
  // The folders in dist/ belong to the Vite builds.
  clean: ['dist/*.js', 'dist/*.d.ts'],
};

export default defineConfig([
  {
    ...shared,
    entry: { keyporter: 'src/main/keyporter.ts', 'readable-worker': 'src/engines/readable/worker.ts' },
    dts: false,
    plugins: [scriptImport()],
    deps: { alwaysBundle: BUNDLED.map((name) => new RegExp(`^${name}(?:/|$)`)), onlyBundle: BUNDLED },
    copy: BUNDLED.map((name) => ({ from: `node_modules/${name}/LICENSE`, to: `dist/licenses/${name}` })),
  },
  // Built apart, so that it shares no chunk with the gateway.
  { ...shared, entry: { client: 'src/client/client.ts' }, dts: true },
]);
