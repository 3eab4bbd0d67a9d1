import { expect } from 'vitest';
import { validate } from '../../src/ir/index.ts';
import { runPasses, splitPassList } from '../../src/passes/index.ts';
import { differenceBetween, runSeeded } from '../../src/run/index.ts';
import { parse, show } from './text.ts';

/** Expects two modules to write the same on seeded inputs, and something to be written at all. */
export function expectSameResults(before, after, options = {}) {
  const written = [...runSeeded(before).written.keys()].filter((name) => !name.includes('discarded'));
  expect(written.length, 'the results that can be compared').toBeGreaterThan(0);
  expect(differenceBetween(before, after, options)).toBeNull();
}

/** Runs passes on NIR text, and expects them to change the shader but not its results. Returns the text after. */
export function prove(text, passes, options = {}) {
  const module = parse(text);
  expect(
    runPasses(module, splitPassList(passes), () => validate(module)),
    'progress',
  ).toBe(true);
  expectSameResults(parse(text), module, options);
  return show(module);
}
