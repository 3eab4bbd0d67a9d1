/**
 * Runs every `.cases` file below this folder. A case is:
 *
 *     === what it shows
 *     passes: first, second{"option":true}
 *     <input, without the `nir 1` line>
 *     ---
 *     <expected output, or `unchanged`, or `error: <message>`>
 *
 * `UPDATE=1 npx vitest run cases -t <file>` rewrites the expectations. Read the difference before you keep it.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { afterAll, describe, expect, test } from 'vitest';
import { CompileError, printModule, validate } from '../../src/ir/index.ts';
import { runPasses, splitPassList } from '../../src/passes/index.ts';
import { parse, show } from '../support/text.ts';

function run(passes, input) {
  const module = parse(input);
  const before = printModule(module);
  try {
    const progress = runPasses(module, splitPassList(passes), () => validate(module));
    expect(progress, 'the progress that the passes report').toBe(printModule(module) !== before);
    if (!progress) return 'unchanged';
  } catch (error) {
    if (error instanceof CompileError) return `error: ${error.diagnostics[0].message}`;
    throw error;
  }
  expect(show(parse(show(module))), 'the output read back').toBe(show(module));
  return show(module);
}

for (const name of globSync('**/*.cases', { cwd: import.meta.dirname }).sort()) {
  const path = `${import.meta.dirname}/${name}`;
  const parts = readFileSync(path, 'utf8').split(/^(?==== )/m);
  describe(name, () => {
    parts.forEach((part, i) => {
      if (!part.startsWith('=== ')) return;
      const [given, expected = ''] = part.split(/^---\n/m);
      const [, title, passes, input] = given.match(/^=== (.*)\npasses: (.*)\n([\s\S]*)/);
      test(title, () => {
        const actual = run(passes, input);
        if (process.env.UPDATE) parts[i] = `${given.trimEnd()}\n---\n${actual}\n\n`;
        else expect(actual).toBe(expected.trim());
      });
    });
    if (process.env.UPDATE) afterAll(() => writeFileSync(path, `${parts.join('').trimEnd()}\n`));
  });
}
