import { expect, test } from 'vitest';
import { printModule, validate } from '../../src/ir/index.ts';
import { check, explain } from './check.ts';
import { Choices, shrink } from './choices.ts';
import { withDeadline } from './deadline.ts';
import { randomProgram } from './program.ts';
import { PROPERTIES } from './properties.ts';
import { randomSource } from './source/program.ts';

const PROGRAMS = 5;

test.each(Object.keys(PROPERTIES))('random programs keep their results: %s', (name) => {
  for (let seed = 0; seed < PROGRAMS; seed++) {
    if (withDeadline(() => check(name, seed)) !== null) expect.fail(`seed ${seed}\n${explain(name, seed)}`);
  }
});

test('programs are valid as they are made', () => {
  for (let seed = 0; seed < 60; seed++) expect(() => validate(randomProgram(new Choices(seed)))).not.toThrow();
});

test('programs have every kind of control flow and access', () => {
  const text = Array.from({ length: 300 }, (_, seed) => printModule(randomProgram(new Choices(seed)))).join('');
  const words =
    'continuing switch break continue return halt terminate call copy_deref mat_times_vec aliased u8 i64 f16 demote ddx txl reduce spec_constant barrier array_length deref_cast relaxed emit_vertex tess_control tess_eval';
  expect(words.split(' ').filter((word) => !new RegExp(`\\b${word}`).test(text))).toEqual([]);
});

test.each([
  ['glsl', ['do {', 'default:', 'continue;', 'inout ', ' ? ', '++']],
  ['wgsl', ['continuing', 'break if', 'ptr<', '= &', '_ = ']],
])('random %s has what no writer writes', (language, pieces) => {
  const text = Array.from({ length: 20 }, (_, seed) => randomSource(new Choices(seed), { language }).source).join('');
  expect(pieces.filter((piece) => !text.includes(piece))).toEqual([]);
});

test('shrinking leaves little but what fails', () => {
  const textOf = (choices) => printModule(randomProgram(choices, { stages: ['fragment'] }));
  const hasLoop = (choices) => textOf(choices).includes('loop {');
  const seed = [...Array(20).keys()].find(
    (each) => hasLoop(new Choices(each)) && textOf(new Choices(each)).length > 5000,
  );
  const shrunk = textOf(new Choices(seed, shrink(seed, hasLoop)));
  expect(shrunk.match(/loop \{/g)).toHaveLength(1);
  expect(shrunk.length).toBeLessThan(textOf(new Choices(seed)).length / 4);
});
