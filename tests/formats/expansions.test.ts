/** An opcode with an expansion needs no other line of code: every writer takes it, and keeps its results. */
import { expect, test } from 'vitest';
import { readNir } from '../../src/formats/nir/index.ts';
import { compile } from '../../src/index.ts';
import { Op } from '../../src/ir/index.ts';
import { instructionOf, shader } from '../support/operations.ts';
import { expectSameResults } from '../support/prove.ts';

/** What all four languages have: no matrices, and no other size than 32 bits. */
const isPlain = ({ matrix, bits, base }) => !matrix && base !== 'bool' && (bits <= 0 || bits === 32);

const names = Object.values(Op)
  .filter(
    ({ expand, inputs, output }) => expand && inputs.every(isPlain) && (isPlain(output) || output.base === 'bool'),
  )
  .map(({ name }) => name)
  // The splits go through 16-bit integers, and a seeded index is out of range.
  .filter((name) => !/_split|^vector_/.test(name));

/** A shader has few outputs. */
const GROUP = 8;
const groups = names.filter((_, i) => i % GROUP === 0).map((_, i) => names.slice(GROUP * i, GROUP * (i + 1)));

test.each(['spirv', 'glsl', 'wgsl', 'tgsi'])('%s', (to) => {
  expect(names).toContain('fsmoothstep');
  for (const group of groups) {
    const instructions = group.map(instructionOf);
    const body = instructions.flatMap(({ lines }) => lines).join('\n');
    const text = `nir 1\n${shader(
      'fragment',
      body,
      instructions.map(({ result }) => result),
    )}`;
    const { code } = compile(text, { from: 'nir', to, optimize: false, validate: true });
    const back = compile(code, { from: to, stage: 'fragment', to: 'nir', optimize: false }).code;
    expectSameResults(readNir(text), readNir(back), { seeds: [2] });
  }
});

test.each(['spirv', 'glsl', 'wgsl', 'tgsi'])('a derivative in a compute shader with no quads is zero in %s', (to) => {
  const source = `#version 450\n#extension GL_NV_compute_shader_derivatives : enable
    layout(local_size_x = 4) in; buffer B { float x; }; uniform sampler2D map;
    void main() { x = dFdx(x) + textureQueryLod(map, vec2(x)).y; }`;
  const { code } = compile(source, { filename: 'a.comp', to });
  expect(compile(code, { from: to, stage: 'compute', to: 'nir' }).code).toMatch(/store_deref %\w+, 0(\.0|u)?\n/);
});
