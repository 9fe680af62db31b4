import { defineConfig } from 'vitest/config';
import { scriptImport } from './build/script-import.ts';

export default defineConfig({
  plugins: [{ ...scriptImport(), enforce: 'pre' }],
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/store-server.ts'],
    setupFiles: ['test/support/seed.ts', 'test/support/no-proxy.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
  },
});
