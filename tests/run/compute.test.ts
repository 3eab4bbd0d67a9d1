import { describe, expect, test } from 'vitest';
import { dispatch, Kernel, StepBudgetError } from '../../src/run/index.ts';
import { parse } from '../support/text.ts';
import { compute, ENGINES } from './support.ts';

describe.each(ENGINES)('on the %s engine', (engine) => {
  test('lanes that part at loops, switches and calls get their own results', () => {
    const declarations =
      'fn steps(from_: u32) -> u32 { var n = from_; for (var i = 0u; ; i++) { switch n % 2 { case 0 { n /= 2; continue; } default { if n == 1 { return i; } } } n = 3 * n + 1; } }';
    const data = Uint32Array.of(1, 2, 3, 6, 7, 27);
    expect(compute('data[id.x] = steps(data[id.x]);', data, { engine, declarations, size: 3, workgroups: 2 })).toEqual([
      0, 1, 7, 8, 16, 111,
    ]);
  });

  test('a workgroup shares memory across barriers', () => {
    const body = `let i = id.x % 8; sums[i] = data[id.x];
      for (var reach = 4u; reach > 0; reach /= 2) { workgroupBarrier(); if i < reach { sums[i] += sums[i + reach]; } }
      workgroupBarrier(); data[id.x] = sums[0];`;
    const data = Uint32Array.from({ length: 16 }, (_, i) => i);
    const sums = compute(body, data, {
      engine,
      declarations: 'var<workgroup> sums: array<u32, 8>;',
      size: 8,
      workgroups: 2,
    });
    expect(sums).toEqual([...new Array(8).fill(28), ...new Array(8).fill(92)]);
  });

  test('atomics hand each invocation another old value', () => {
    const next = new Uint32Array(1);
    const declarations = '@group(0) @binding(1) var<storage, read_write> next: atomic<u32>;';
    const tickets = compute('data[id.x] = atomicAdd(&next, 1u);', new Uint32Array(6), {
      engine,
      declarations,
      size: 6,
      resources: { next },
    });
    expect([tickets.sort(), next[0]]).toEqual([[0, 1, 2, 3, 4, 5], 6]);
  });

  test.each([
    ['subgroupAdd(x)', [8, 0, 8, 8, 11, 11]],
    ['subgroupExclusiveMul(x)', [1, 0, 1, 3, 1, 5]],
    ['subgroupBallot(x > 1).x', [12, 0, 12, 12, 3, 3]],
    ['subgroupBroadcastFirst(x)', [1, 0, 1, 1, 5, 5]],
  ])('%s takes the active lanes of a subgroup', (operation, expected) => {
    const declarations = 'enable subgroups; diagnostic(off, subgroup_uniformity);';
    const body = `let x = data[id.x]; if x != 0 { data[id.x] = ${operation}; }`;
    expect(compute(body, Uint32Array.of(1, 0, 3, 4, 5, 6), { engine, declarations, size: 6 })).toEqual(expected);
  });

  test('an endless loop is an error at its line, and the budget can be raised', () => {
    const count = (maxSteps) =>
      compute('\nwhile data[0] < 500 { data[0]++; }', new Uint32Array(1), { engine, maxSteps });
    expect(() => count(100)).toThrow(StepBudgetError);
    expect(() => count(100)).toThrow(/^<input>:5:.*after 100 steps/);
    expect(count(1000)).toEqual([500]);
  });

  test('uniforms are set by name, by path and as objects, and stay between dispatches', () => {
    const source = `struct Light { color: vec3f, turn: mat2x2f }
      struct Scene { gain: f32, lights: array<Light, 2> }
      @group(0) @binding(0) var<uniform> scene: Scene;
      @group(0) @binding(1) var<storage, read_write> out: vec2f;
      @compute @workgroup_size(1) fn main() { out = scene.gain * (scene.lights[1].turn * scene.lights[1].color.yz); }`;
    const kernel = new Kernel(source, { engine, from: 'wgsl' });
    const out = new Float32Array(2);
    kernel.dispatch({
      out,
      scene: {
        gain: 2,
        lights: [
          {},
          {
            color: [1, 2, 3],
            turn: [
              [0, 1],
              [-1, 0],
            ],
          },
        ],
      },
    });
    expect([...out]).toEqual([-6, 4]);
    kernel.dispatch({ 'scene.lights[1].color': [0, 5, 0] });
    expect([...out]).toEqual([0, 10]);
    expect(() => kernel.dispatch({ scnee: 1 })).toThrow("no uniform or resource 'scnee'");
    expect(() => kernel.dispatch({ 'scene.lights[0].color': [1, 2] })).toThrow(
      "'scene.lights[0].color' takes 3 numbers",
    );
    expect(() => dispatch(source, { engine, from: 'wgsl' })).toThrow("the shader uses 'out', which was not given");
  });

  test('blocks that have neither a name nor a binding are told apart', () => {
    const source = '#version 450\nbuffer A { int a; }; buffer B { int b; }; void main() { a += 1; b *= a; }';
    const [a, b] = [Int32Array.of(2), Int32Array.of(5)];
    dispatch(source, { engine, from: 'glsl', resources: { a, B: b } });
    expect([a[0], b[0]]).toEqual([3, 15]);
  });

  test('a uniform starts with every bit of its initialiser', () => {
    const source = `#version 450
      #extension GL_ARB_gpu_shader_int64 : require
      uniform int64_t start = -0x7000000000000001l;
      buffer Out { int64_t copy; };
      void main() { copy = start; }`;
    const copy = new BigInt64Array(1);
    dispatch(source, { engine, from: 'glsl', resources: { copy } });
    expect(copy[0]).toBe(-0x7000000000000001n);
  });

  test('a halt in a callee ends the invocation and keeps what it wrote', () => {
    const module = parse(`struct $Data [block] { word: u32 [offset=0] }
      var @data: ssbo $Data [binding=0]
      entry compute main @main()
      fn @stop() {
        %1: u32 = deref_member @data, 0
        store_deref %1, 1u
        halt
      }
      fn @main() {
        call @stop
        %1: u32 = deref_member @data, 0
        store_deref %1, 2u
      }`);
    const data = new Uint32Array(1);
    dispatch(module, { engine, resources: { data } });
    expect(data[0]).toBe(1);
  });
});

test('calls that double at each level run out of steps', () => {
  const levels = Array.from({ length: 40 }, (_, i) => `fn f${i + 1}(n: u32) -> u32 { return f${i}(f${i}(n)); }`);
  const declarations = `fn f0(n: u32) -> u32 { return n * n + 1; } ${levels.join(' ')}`;
  const run = () => compute('data[0] = f40(data[0]);', new Uint32Array(1), { declarations, maxSteps: 100 });
  expect(run).toThrow(/calls still run after 100 steps/);
});
