import { expect, test } from 'vitest';
import { attachTransformFeedback, fixupIoLocations } from '../../../src/passes/index.ts';
import { prove } from '../../support/prove.ts';
import { parse } from '../../support/text.ts';

const threeInputs = (stage) => `var @a: shader_in f32 [location=0]
  var @b: shader_in f32 [location=1]
  var @c: shader_in f32 [location=2]
  var @out: shader_out f32 [location=5]
  entry ${stage} main @main(@c, @out, @b, @a)
  fn @main() {
    var @unread: function_temp f32
    %a: f32 = load_deref @a
    %b: f32 = load_deref @b
    store_deref @unread, %b
    %c: f32 = load_deref @c
    %sum: f32 = fadd %a, %c
    store_deref @out, %sum
  }`;

const basesOf = (text) =>
  Array.from(text.matchAll(/_input .*base=(\d+) location=(\d+)/g), ([, base, at]) => `${at}:${base}`);

test('S21: bases are recomputed after dead code is gone', () => {
  const lowered = prove(threeInputs('fragment'), 'lower_io_group');
  expect(basesOf(lowered)).toEqual(['0:0', '2:1']);
  expect(lowered).toContain('@main(@a, @b, @c, @out) InputSlots(2) OutputSlots(1)');
});

test('vertex inputs are renumbered only on request', () => {
  expect(basesOf(prove(threeInputs('vertex'), 'lower_io_group'))).toEqual(['0:0', '2:2']);
  expect(basesOf(prove(threeInputs('vertex'), 'lower_io_group{"renumberVertexInputs":true}'))).toEqual(['0:0', '2:1']);
});

const indexed = (captured = '') => `var @i: shader_in i32 [location=0]
  var @in: shader_in array<f32x2, 4> [location=1]
  var @out: shader_out array<f32x2, 4> [location=0 ${captured}]
  var @last: shader_out i32 [location=9]
  entry vertex main @main(@i, @in, @out, @last)
  fn @main() {
    %i: i32 = load_deref @i
    %from: f32x2 = deref_array @in, %i
    %v: f32x2 = load_deref %from
    %to: f32x2 = deref_array @out, %i
    store_deref %to, %v
    %early: bool = ieq %i, 1
    if %early {
      return
    }
    store_deref @last, %i
  }`;
const ANY_INDEX = 'lower_io_group{"indirect":["shader_in","shader_out"]}';

test('an indirect access uses all its slots', () => {
  const lowered = prove(indexed(), ANY_INDEX);
  expect(lowered).toMatch(/store_output %v, %i \[base=0 location=0 mask=xy slots=4\]/);
  expect(lowered).toMatch(/base=4 location=9/);
});

test('without indirects, inputs are copied in, and outputs copied out at every exit', () => {
  expect(prove(indexed(), 'lower_io_group')).not.toMatch(/slots=4|put (%\w+, )?%i \[/);
});

test('transform feedback forbids indirect outputs', () => {
  const lowered = prove(indexed('xfbBuffer=1 xfbOffset=8'), ANY_INDEX);
  expect(lowered).toContain('location=3 mask=xy slots=1 xfb=([buffer=1 component=0 length=2 offset=8])');
  expect(lowered).toContain('XfbStrides(0, 10, 0, 0)');
});

test('each run of stored and captured components gets its place, once', () => {
  const text = `struct $Block [block] {
      skipped: f32 [location=1]
      wide: f64x3 [location=2 xfbOffset=16]
    }
    var @p: shader_in f32x4 [location=0]
    var @v: shader_out f32x4 [location=0 xfbBuffer=0 xfbOffset=4 xfbStride=64]
    var @block: shader_out $Block [xfbBuffer=2]
    entry vertex main @main(@p, @v, @block)
    fn @main() {
      %p: f32x4 = load_deref @p
      store_deref @v, %p [mask=xzw]
      %skipped: f32 = deref_member @block, 0
      store_deref %skipped, 1.0
      %wide: f64x3 = deref_member @block, 1
      %doubles: f64x3 = f2f %p.xyz
      store_deref %wide, %doubles
    }`;
  const lowered = prove(text, 'lower_io{"split64":true}, settle_io');
  expect(lowered.match(/xfb=.*\)/g)).toEqual([
    'xfb=([buffer=0 component=0 length=1 offset=1], [buffer=0 component=2 length=2 offset=3])',
    'xfb=([buffer=2 component=0 length=4 offset=4])',
    'xfb=([buffer=2 component=0 length=2 offset=8])',
  ]);
  expect(lowered).toContain('XfbStrides(16, 0, 10, 0)');
  expect(attachTransformFeedback(parse(lowered))).toBe(false);
  expect(prove(lowered, 'lower_io_to_scalar')).toContain('xfb=([buffer=0 component=3 length=1 offset=4])');
});

test('a geometry shader copies its outputs before each vertex', () => {
  const text = `var @in: shader_in array<f32, 3> [location=0]
    var @a: shader_out f32 [location=0]
    var @b: shader_out f32 [location=1 stream=1]
    entry geometry main @main(@in, @a, @b) Triangles
    fn @main() {
      %second: f32 = deref_array @in, 1
      %v: f32 = load_deref %second
      store_deref @a, %v
      emit_vertex
      store_deref @b, 2.0
      emit_vertex [stream=1]
    }`;
  expect(prove(text, 'lower_io_group')).toMatch(
    /store_output %v.*\n.*emit_vertex\n(.*\n)?.*store_output 2.0.*stream=1.*\n.*emit_vertex/,
  );
});

test('two stages that are given the same locations number them alike', () => {
  const module = parse(threeInputs('fragment').replace('location=2', 'location=7').replace('location=1', 'location=4'));
  expect(fixupIoLocations(module, { mode: 'shader_in', taken: [7, 0, 2, 4] })).toBe(true);
  expect(module.variables.map(({ qualifiers }) => qualifiers.location)).toEqual([0, 2, 3, 5]);
});

test('what the shader never writes is not stored, and takes no base', () => {
  const text = `var @out: shader_out array<f32x2, 3> [location=0]
    entry vertex main @main(@out)
    fn @main() {
      %last: f32x2 = deref_array @out, 2
      store_deref %last, f32x2(1.0, 2.0) [mask=y]
    }`;
  expect(prove(text, 'lower_io_group').match(/store_output.*/g)).toEqual([
    expect.stringContaining('base=0 location=2 mask=y'),
  ]);
});
