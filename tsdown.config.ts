import { defineConfig } from 'tsdown';
import { scriptImport } from './build/script-import.ts';

export default defineConfig({
  entry: { keyporter: 'src/main/keyporter.ts', 'readable-worker': 'src/readable/worker.ts' },
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: false,
  logLevel: 'warn',
  plugins: [scriptImport()],
});
