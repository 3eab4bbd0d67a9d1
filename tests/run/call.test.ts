import { expect, test } from 'vitest';
import { functionOf } from '../../src/run/index.ts';

const WGSL = `struct Hit { distance: f32, inside: bool }
  @group(0) @binding(0) var<uniform> radius: f32;
  fn sphere(at: vec3f) -> Hit { let d = length(at) - radius; return Hit(d, d < 0); }
  fn advance(seed: ptr<function, u32>) -> mat2x2f { *seed += 1; return mat2x2f(1, 2, 3, 4); }
  @compute @workgroup_size(1) fn main() {}`;

test('calls a function that no entry point reaches, with a uniform, and returns its struct', () => {
  const sphere = functionOf(WGSL, 'sphere', { from: 'wgsl', resources: { radius: 2 } });
  expect(sphere([3, 0, 4])).toEqual({ distance: 3, inside: false });
  expect(sphere([0, 1, 0])).toEqual({ distance: -1, inside: true });
});

test('returns what is written through a pointer beside the result', () => {
  expect(functionOf(WGSL, 'advance', { from: 'wgsl' })(0xffffffff)).toEqual({
    seed: 0,
    result: [
      [1, 2],
      [3, 4],
    ],
  });
});

test('refuses a wrong name and wrong arguments', () => {
  expect(() => functionOf(WGSL, 'spere', { from: 'wgsl' })).toThrow("did you mean 'sphere'?");
  expect(() => functionOf(WGSL, 'sphere', { from: 'wgsl' })([1, 2])).toThrow("do not fit 'sphere', which takes (at)");
});

test('calls GLSL without a main, choosing among overloads', () => {
  const source = `float bias = 0.5;
    float lift(float x) { return x + bias; }
    vec2 lift(vec2 v) { return v * 2.0; }
    void split(float x, out float whole, inout int calls) { whole = floor(x); calls++; }`;
  const lift = functionOf(source, 'lift', { from: 'glsl' });
  expect([lift(1), lift([1, 2])]).toEqual([1.5, [2, 4]]);
  expect(functionOf(source, 'split', { from: 'glsl' })(-1.5, 6)).toEqual({ whole: -2, calls: 7 });
});

test("calls a function of a Shadertoy shader, with Shadertoy's uniforms", () => {
  const source =
    'float wave(float x) { return x * iTime; }\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(wave(p.x)); }';
  expect(functionOf(source, 'wave', { from: 'glsl', resources: { iTime: 3 } })(2)).toBe(6);
});
