import { defineConfig } from 'vitest/config';
import base from './vitest.config.ts';

/** The tests against real applications. Setting one up for the first time takes minutes, and they run one at a time. */
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['test/apps/**/*.apps.ts'],
    testTimeout: 5 * 60_000,
    hookTimeout: 20 * 60_000,
    maxWorkers: 1,
  },
});
