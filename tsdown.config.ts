import { defineConfig, type UserConfig } from 'tsdown';
import { scriptImport } from './build/script-import.ts';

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
    entry: { keyporter: 'src/main/keyporter.ts', 'readable-worker': 'src/readable/worker.ts' },
    dts: false,
    plugins: [scriptImport()],
    // Every command loads the parser, and finding its files would take a tenth of the command's time.
    deps: { alwaysBundle: ['commander'], onlyBundle: ['commander'] },
    copy: [{ from: 'node_modules/commander/LICENSE', to: 'dist/licenses/commander' }],
  },
  // Built apart, so that it shares no chunk with the gateway.
  { ...shared, entry: { client: 'src/client/client.ts' }, dts: true },
]);
