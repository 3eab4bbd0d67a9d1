/** Below the limits nothing overflows the stack, and past them the refusal is a diagnostic. */
import { describe, expect, test } from 'vitest';
import { compile } from '../src/index.ts';
import { MAX_NESTING } from '../src/ir/limits.ts';
import { dispatch } from '../src/run/index.ts';

const times = (count, text) => Array.from({ length: count }, (_, i) => text(i));

const glsl = (body) => `#version 450\nlayout(binding = 0) buffer Data { uint data[]; };\nvoid main() { ${body} }`;
const wgsl = (body) =>
  `@group(0) @binding(0) var<storage, read_write> data: array<u32, 2>;\n@compute @workgroup_size(1) fn main() { ${body} }`;

const chain = `${times(2000, (i) => `if (data[0] == ${i}u) { data[1] = ${3 * i}u; }`).join(' else ')} else { data[1] = 1u; }`;

function run(code, from, first) {
  const data = Uint32Array.of(first, 0);
  dispatch(code, { from, stage: 'compute', engine: 'interpreter', optimize: false, resources: { '0.0': data } });
  return data[1];
}

describe.each([
  ['glsl', glsl],
  ['wgsl', wgsl],
])('%s', (from, shader) => {
  test('an else-if chain of 2,000 arms takes the right one', () => {
    const { code } = compile(shader(chain), { from, stage: 'compute' });
    expect([0, 128, 1999, 5000].map((first) => run(code, 'spirv', first))).toEqual([0, 384, 5997, 1]);
  });

  test('a sum of 10,000 terms', () => {
    const { code } = compile(shader(`data[1] = ${times(10_000, () => 'data[0]').join(' + ')};`), {
      from,
      stage: 'compute',
    });
    expect(run(code, 'spirv', 3)).toBe(30_000);
  });
});

const nested = (depth) => `nir 1
var @in: shader_in f32 [location=0]
var @out: shader_out f32 [location=0]
entry fragment main @main(@in, @out)
fn @main() {
%x: f32 = load_deref @in
${times(depth, (i) => `%c${i}: bool = flt %x, ${i}.0\nif %c${i} {\nstore_deref @out, ${i}.0`).join('\n')}
${'}\n'.repeat(depth)}}`;

test.each(['spirv', 'glsl', 'wgsl', 'tgsi', 'nir'])('the deepest nesting can be optimised and written as %s', (to) => {
  const { code } = compile(nested(MAX_NESTING - 1), { from: 'nir', to });
  expect(code.length).toBeGreaterThan(MAX_NESTING * 10);
});

test('deeper nesting is refused', () => {
  expect(() => compile(nested(MAX_NESTING + 1), { from: 'nir' })).toThrow(`nested more than ${MAX_NESTING} deep`);
});
