import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Examples import the package by its name.
  resolve: {
    alias: [{ find: /^nir-ts\/(ir|passes|targets)$/, replacement: `${import.meta.dirname}/src/$1/index.ts` }],
  },
  // The source holds no mutable state, so test files can share one copy of it.
  test: { include: ['tests/**/*.test.ts'], globalSetup: 'tests/support/build.ts', isolate: false, testTimeout: 60_000 },
});
