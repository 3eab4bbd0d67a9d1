import { expect, test } from 'vitest';
import { outcomeOf } from './check.ts';
import { examplesOf } from './examples.ts';
import { FORMATS, mutantsOf } from './mutants.ts';

const MUTANTS = 300;
const EXAMPLE_STRIDE = 11;

test.each(FORMATS)('damaged %s gives output or an error with a place', (format) => {
  const mutantOf = mutantsOf(format, examplesOf(format, EXAMPLE_STRIDE));
  const outcomes = Array.from({ length: MUTANTS }, (_, seed) => outcomeOf(mutantOf(seed)));
  expect(new Set(outcomes.map((outcome) => outcome.report ?? outcome.kind))).toEqual(new Set(['compiled', 'refused']));
});
