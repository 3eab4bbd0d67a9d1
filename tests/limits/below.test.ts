/** Below the limits nothing overflows the stack. */
import { describe, expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { MAX_NESTING } from '../../src/ir/limits.ts';
import { dispatch } from '../../src/run/index.ts';
import { glsl, times, wgsl } from './excesses.ts';

const chain = `${times(2000, (i) => `if (data[0] == ${i}u) { data[1] = ${3 * i}u; }`, ' else ')} else { data[1] = 1u; }`;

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
    const { code } = compile(shader(`data[1] = ${times(10_000, () => 'data[0]', ' + ')};`), {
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
${times(depth, (i) => `%c${i}: bool = flt %x, ${i}.0\nif %c${i} {\nstore_deref @out, ${i}.0`, '\n')}
${'}\n'.repeat(depth)}}`;

test.each(['spirv', 'glsl', 'wgsl', 'tgsi', 'nir'])('the deepest nesting can be optimised and written as %s', (to) => {
  const { code } = compile(nested(MAX_NESTING - 1), { from: 'nir', to });
  expect(code.length).toBeGreaterThan(MAX_NESTING * 10);
});

test('a chain of 3,000 calls is written as source', () => {
  const callers = times(3000, (i) => `void f${i + 1}(inout uint x) { f${i}(x); }`);
  const source = glsl('f3000(data[0]);', `void f0(inout uint x) { x++; } ${callers}`);
  const { code } = compile(source, { filename: 'a.comp', to: 'wgsl', optimize: false });
  expect(code.match(/^fn /gm)).toHaveLength(3002);
});

test('a sum of 10,000 overrides', () => {
  const source = wgsl('data[1] = sum;', `override one = 1u; override sum = ${times(10_000, () => 'one', ' + ')};`);
  expect(run(compile(source, { from: 'wgsl', to: 'wgsl' }).code, 'wgsl', 0)).toBe(10_000);
});
