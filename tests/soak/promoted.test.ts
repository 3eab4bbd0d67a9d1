import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

/** The shader's IR takes over 500 KB. */
const MAX_PROMOTED_BYTES = 200_000;

test('a finished module dies in the young generation, so that collections stay cheap', () => {
  // V8's optimiser hides the fault, which is then felt only in a cold process.
  const flags = ['--expose-gc', '--no-opt', '--no-sparkplug', '--no-lazy-feedback-allocation'];
  // With this much room, no collection falls inside a compile.
  flags.push('--min-semi-space-size=128', '--max-semi-space-size=128');
  const output = execFileSync(process.execPath, [...flags, `${import.meta.dirname}/promoted.mjs`], {
    encoding: 'utf8',
  });
  for (const [format, bytes] of Object.entries(JSON.parse(output))) {
    expect(bytes, format).toBeLessThan(MAX_PROMOTED_BYTES);
  }
}, 60_000);
