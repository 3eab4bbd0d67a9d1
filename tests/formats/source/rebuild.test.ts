import { describe, expect, test } from 'vitest';
import { compile } from '../../../src/index.ts';
import { dispatch } from '../../../src/run/index.ts';
import { tangles } from './tangles.ts';

const TANGLES = Number(process.env.TANGLES ?? 8);

function wordsAfter(code, filename, input) {
  const words = Uint32Array.from(input);
  dispatch(code, { filename, optimize: false, resources: { '0.0': words }, engine: 'interpreter' });
  return [...words];
}

const shader = (body) => `#version 450
layout(local_size_x = 1) in;
layout(std430, set = 0, binding = 0) buffer Data { uint data[]; };
void main() { ${body} }`;

const WAYS = {
  optimised: {},
  minified: { minify: true },
  unoptimised: { optimize: false },
  'in plain SSA': { passes: ['vars_to_ssa'] },
};

function expectSameWords(source, inputs, ways = Object.values(WAYS)) {
  const expected = inputs.map((input) => wordsAfter(source, 'a.comp', input));
  const outputs = [];
  for (const [to, filename] of [
    ['glsl', 'b.comp'],
    ['wgsl', 'b.wgsl'],
  ]) {
    for (const options of ways) {
      const { code } = compile(source, { filename: 'a.comp', to, ...options });
      expect(
        inputs.map((input) => wordsAfter(code, filename, input)),
        `${source}\n\n${code}`,
      ).toEqual(expected);
      outputs.push(code);
    }
  }
  return outputs;
}

function deepestNesting(text, open, close) {
  let [depth, deepest] = [0, 0];
  for (const character of text) {
    depth += character === open ? 1 : character === close ? -1 : 0;
    deepest = Math.max(deepest, depth);
  }
  return deepest;
}

describe('rebuilt source gives the same words', () => {
  tangles(TANGLES, 1).forEach((source, index) => {
    test(`tangle ${index}`, () => {
      expectSameWords(source, [
        [1, 2, 3, 4, 0, 0, 0, 0, 2],
        [77, 6, 1000, 9, 0, 0, 0, 0, 3],
      ]);
    });
  });
});

test('a call that changes a variable is not nested in another that takes it', () => {
  const trade = 'uint trade(inout uint x, uint y) { if (y == 0u) return y; uint old = x; x = y + 1u; return old; }';
  const source = shader('uint a = data[0]; data[1] = trade(a, trade(a, data[2])); data[0] = a;');
  expectSameWords(source.replace('void main', `${trade}\nvoid main`), [[3, 0, 7]]);
});

test('a long sum is cut into expressions that compilers take', () => {
  const source = shader(
    `uint x = data[0]; data[1] = ${'(x ^ '.repeat(100)}x${' * 3u)'.repeat(100)}${' + x * x'.repeat(2000)};`,
  );
  for (const code of expectSameWords(source, [[3, 0]], [WAYS.unoptimised, WAYS.minified])) {
    expect(deepestNesting(code, '(', ')')).toBeLessThan(70);
    expect(Math.max(...code.split(';').map((statement) => statement.length))).toBeLessThan(600);
  }
});

test('a long else-if chain is cut into parts, with what it declares on the way', () => {
  const arms = Array.from(
    { length: 300 },
    (_, i) => `if (x * ${i + 2}u % 1000u == ${i}u) { data[1] = x + ${i}u; data[2] = x * ${i + 2}u; } else `,
  );
  const source = shader(`uint x = data[0]; ${arms.join('')} data[1] = 7u;`);
  for (const code of expectSameWords(
    source,
    [
      [1, 0, 0],
      [251, 0, 0],
      [500, 0, 0],
      [667, 0, 0],
    ],
    [WAYS.optimised, WAYS.minified],
  )) {
    expect(deepestNesting(code, '{', '}')).toBeLessThan(60);
  }
});

test('a literal that a masked store picks from a constructor has the type of its place', () => {
  const source = `nir 1
    var @x: shader_temp i32
    var @pair: shader_temp u32x2
    entry compute main @main() size(1u, 1u, 1u)
    fn @main() {
      %x: i32 = load_deref @x
      %1: i32x2 = vec -5, %x
      store_deref @pair, %1 [mask=x]
    }`;
  expect(compile(source, { from: 'nir', to: 'wgsl', optimize: false }).code).toContain('pair.x = 0xfffffffbu;');
});
