import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.KEYPORTER_TEST_SEED ?? 20_270_101), numRuns: 200 });
