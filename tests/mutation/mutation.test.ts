import { expect, test } from 'vitest';
import { CompileError, compile } from '../../src/index.ts';
import { FORMATS, faultOf, mutantOf } from './check.ts';
import { examplesOf } from './examples.ts';

const MUTANTS = 60;

test.each(FORMATS)('damaged %s gives output or an error with a place', (format) => {
  const examples = examplesOf(format);
  for (let seed = 0; seed < MUTANTS; seed++) {
    expect(faultOf(mutantOf(format, examples, seed)), `seed ${seed}`).toBeNull();
  }
});

const inMain = (body) =>
  `nir 1\nvar @x: shader_temp u32\nentry compute main @main() size(1u, 1u, 1u)\nfn @main() {\n${body}\n}`;

test.each([
  ['nir', inMain('store_deref @x'), 5, 'store_deref takes 2 sources'],
  ['nir', inMain('switch 1u {\ncase 1, 1, default {}\n}'), 5, 'the cases of a switch differ'],
  ['nir', inMain('barrier [semantics 8]'), 5, 'semantics takes a number'],
  ['nir', inMain('barrier [8]'), 5, 'expected the name of a property'],
  ['nir', inMain('var @y: shared u32'), 5, 'a local is a function_temp'],
  ['wgsl', '@compute @workgroup_size(4294967295u) fn main() {}', 1, 'does not fit i32'],
  ['wgsl', '@group(4294967295u) @binding(0) var s: sampler;', 1, 'must be at most 2147483647'],
  ['tgsi', 'COMP\nPROPERTY TEMP 1\nEND', 2, 'the property TEMP is not supported'],
  ['tgsi', 'COMP\nPROPERTY CS_FIXED_BLOCK_WIDTH X\nEND', 2, 'takes a count'],
])('bad %s is refused at its line: %#', (from, source, line, message) => {
  const refusal = { diagnostics: [expect.objectContaining({ line, message: expect.stringContaining(message) })] };
  expect(() => compile(source, { from })).toThrow(CompileError);
  expect(() => compile(source, { from })).toThrow(expect.objectContaining(refusal));
});

test('WGSL output refuses an input that no entry point lists', () => {
  const source = inMain('%1: u32 = load_deref @in\nstore_deref @x, %1').replace('var', 'var @in: shader_in u32\nvar');
  expect(() => compile(source, { from: 'nir', to: 'wgsl', optimize: false })).toThrow("no entry point declares 'in'");
});
