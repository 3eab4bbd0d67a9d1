import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The source holds no mutable state, so test files can share one copy of it.
  test: { include: ['tests/**/*.test.ts'], isolate: false, testTimeout: 60_000 },
});
