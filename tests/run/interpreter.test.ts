import { expect, test } from 'vitest';
import { dispatch, draw } from '../../src/run/index.ts';
import { parse } from '../support/text.ts';

const shader = (body) => `#version 450

layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
  uint id = gl_GlobalInvocationID.x;
${body}
}`;

function run(body, options) {
  const data = Uint32Array.of(5, 6, 7, 8);
  dispatch(shader(body), { filename: 'a.comp', resources: { data }, ...options });
  return [...data];
}

function warnings(body) {
  const heard = [];
  run(body, { onWarning: ({ line, message }) => heard.push(`${line}: ${message}`) });
  return heard;
}

test('an undefined value is reported once, where it was read, if it reaches memory or a branch', () => {
  expect(warnings('uvec2 pair; pair.x = 1;\nuvec2 twice = pair * 2;\ndata[id] = twice.x;')).toEqual([]);
  expect(warnings('uint x; if (id == 1) x = 2;\ndata[id] = x +\n1;')).toEqual(['8: this reads an undefined value']);
  expect(warnings('bool b;\nif (b) return;')).toEqual(['8: this reads an undefined value']);
});

test('a select of either kind is defined if the side that it takes is', () => {
  const module = parse(`struct $Word [block] {
      value: f32 [offset=0]
    }
    var @word: ssbo $Word [binding=0 set=0]
    entry compute main @main() size(1u, 1u, 1u)
    fn @main() {
      %chosen: f32 = fcsel -0.0, undef(f32), 2.0
      %place: f32 = deref_member @word, 0
      store_deref %place, %chosen
    }`);
  const word = new Float32Array(1);
  dispatch(module, { resources: { word }, onWarning: ({ message }) => expect.fail(message) });
  expect(word[0]).toBe(2);
});

test('an access out of bounds is reported, reads 0 and writes nothing', () => {
  const body = 'data[id + 1] = 9;\nuint table[2] = uint[](1, 2);\nif (id == 3) data[0] = table[id];';
  expect(warnings(body)).toContain('7: this access is out of bounds');
  expect(warnings(body)).toContain('9: this access is out of bounds');
  expect(run(body, { engine: 'interpreter', optimize: false })).toEqual([0, 9, 9, 9]);
});

test('a trace tells the values of one invocation', () => {
  const steps = [];
  const trace = { invocation: [2], onStep: ({ line, name, value }) => steps.push(`${line}: ${name} = ${value}`) };
  run('vec2 v; v.y = 0.1 * float(id);\ndata[id] += 3;', { trace });
  expect(steps).toEqual(['6: id = 2', '7: v = (undefined, 0.2)', '8: data[2] = 10']);
});

test('a trace follows one pixel', () => {
  const steps = [];
  const trace = { invocation: [3, 1], onStep: ({ value }) => steps.push(value) };
  draw({ fragment: 'void main() { gl_FragColor = gl_FragCoord; }' }, { from: 'glsl', width: 4, height: 4, trace });
  expect(steps).toEqual(['(3.5, 1.5, 0.5, 1.0)']);
});

test('debug_printf prints', () => {
  const lines = [];
  const module = parse(`entry compute main @main()
    fn @main() {
      debug_printf 1u, f32x2(0.5, 2.0), -3 [format="%u: %.1v2f, %d%%"]
    }`);
  dispatch(module, { onPrint: (text) => lines.push(text) });
  expect(lines).toEqual(['1: 0.5, 2.0, -3%']);
});

test('the SIMD engine cannot be watched', () => {
  expect(() => run('', { engine: 'simd', onPrint() {} })).toThrow('only the interpreter');
});
