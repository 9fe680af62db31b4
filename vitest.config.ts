import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { scriptImport } from './build/script-import.ts';

export default defineConfig({
  plugins: [{ ...scriptImport(), enforce: 'pre' }],
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/store-server.ts'],
    setupFiles: ['test/support/seed.ts', 'test/support/no-proxy.ts', 'test/support/restore.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Files share their worker's modules, since loading the gateway anew for each takes a quarter of the run.
    isolate: false,
    // Many tests wait for a page or a clock.
    maxWorkers: availableParallelism() + 1,
  },
});
