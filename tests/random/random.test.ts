import { expect, test } from 'vitest';
import { printModule } from '../../src/ir/index.ts';
import { check, explain } from './check.ts';
import { Choices, shrink } from './choices.ts';
import { randomProgram } from './program.ts';
import { PROPERTIES } from './properties.ts';

const PROGRAMS = 6;

test.each(Object.keys(PROPERTIES))('random programs keep their results: %s', (name) => {
  for (let seed = 0; seed < PROGRAMS; seed++) {
    if (check(name, seed) !== null) expect.fail(`seed ${seed}\n${explain(name, seed)}`);
  }
});

test('programs have every kind of control flow and access', () => {
  const text = Array.from({ length: 60 }, (_, seed) => printModule(randomProgram(new Choices(seed)))).join('');
  const words = 'continuing switch break continue return halt terminate call copy_deref mat_times_vec aliased u8 i64';
  expect(words.split(' ').filter((word) => !new RegExp(`\\b${word}`).test(text))).toEqual([]);
});

test('shrinking leaves little but what fails', () => {
  const textOf = (choices) => printModule(randomProgram(choices, { stage: 'fragment' }));
  const hasLoop = (choices) => textOf(choices).includes('loop {');
  const seed = [0, 1, 2, 3, 4, 5].find((each) => hasLoop(new Choices(each)));
  const shrunk = textOf(new Choices(seed, shrink(seed, hasLoop)));
  expect(shrunk.match(/loop \{/g)).toHaveLength(1);
  expect(shrunk.length).toBeLessThan(textOf(new Choices(seed)).length / 4);
});
