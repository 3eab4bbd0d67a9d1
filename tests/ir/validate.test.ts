import { expect, test } from 'vitest';
import { Op, validate } from '../../src/ir/index.ts';
import { parse } from '../support/text.ts';

const PRELUDE = `var @in: shader_in f32x2
var @out: shader_out f32x2
var @map: uniform image<f32 [dim="2d" usage=combined]>
fn @f(%x: f32, %v: f32x2, %c: bool) {\n`;
const ARRAYS = 'var @a: function_temp array<f32, 2>\nvar @b: function_temp array<f32, 3>\n';

test.each([
  ['%1: f32 = fadd %x, f16(1.0)', "the bit size of source 1 fits 'f f -> f'"],
  ['%1: f32x2 = fadd %v, %x', "the width of source 1 fits 'f f -> f'"],
  ['%1: f32 = fneg %v.z', 'a swizzle reads components that exist'],
  ['%1: f32 = fdot %v, %v.xyx', 'the vectors of one operation have one width'],
  ['%1: f32 = fneg %x, %x', 'fneg takes 1 sources'],
  ['store_deref @out, %v.yx', 'only ALU sources are swizzled'],
  ['store_deref @out, %x', 'a stored value has the whole shape of its deref'],
  ['store_deref @out, %v [mask=z]', 'a write mask names some of the components'],
  ['store_deref @in, %v', 'read-only memory is not written'],
  ['%1: i32 = deref_array @in, 0', "a deref's type follows from its parent's"],
  ['%1: f32x4 = txl texture: @map, lod: %x [dim="2d"]', 'txl has a coord'],
  ['%1: i32x2 = txs texture: @map, projector: %x [dim="2d"]', 'a query has no projector'],
  ['%1: f32x4 = tex texture: @in, coord: %v [dim="2d"]', 'a texture or a sampler has the type of one'],
  ['%1: f32x4 = tex texture: @map, coord: %x [dim="2d"]', 'a coordinate has a component an axis'],
  ['%1: f32x4 = txb texture: @map, coord: %v, bias: %v [dim="2d"]', 'a texture source has the shape of its role'],
  ['%1: f32x4 = image_load texture: @map, coord: %v [dim="2d"]', 'exactly the image operations take a storage image'],
  ['%1: f32 = inverse %x', 'only a square matrix has an inverse or a determinant'],
  ['%1: f32 = spec_constant %x, %x', 'a specialisation constant has at most one default'],
  ['%1: bool = isub %c, %c', "the bit size of the result fits 'n n -> n'"],
  [`${ARRAYS}%1: f32 = deref_wildcard @a\n%2: f32 = load_deref %1`, 'only a copy takes a wildcard'],
  [`${ARRAYS}%1: f32 = deref_wildcard @a\n%2: f32 = deref_wildcard @b\ncopy_deref %1, %2`, 'the same wildcards'],
  ['%1: f32 = reduce %x', 'a reduction names its operation'],
  ['%1: u32 = array_length @in', 'only a member without a length is asked for it'],
  ['var @n: function_temp u32\n%1: u32 = deref_atomic @n, 1u', 'an atomic names its operation'],
  ['var @n: function_temp u32\n%1: u32 = deref_atomic @n, 1u [atomic=cmpxchg]', 'only cmpxchg has a comparand'],
  ['%1: f32x4 = txl texture: @map, lod: %x, lod: %x [dim="2d"]', 'no texture source stands twice'],
  ['if %c {\n %1: f32 = fsin %x\n}\n%2: f32 = fcos %1', 'a definition dominates its uses'],
  ['if %c {\n}\n%1: f32 = phi %x', 'a phi has one source a predecessor'],
  ['if %c {\n}\n%1: f32 = phi %x, %v', "a phi's sources have its shape"],
  ['if %c {\n}\ndemote\n%1: f32 = phi %x, %x', 'phis come first in a block'],
  ['halt\ndemote', 'a jump comes last in its block'],
  ['loop {\n} continuing {\nreturn\n}', 'a continue list is left only by break'],
  ['switch 1 {\ncase 1 {\n}\n}', 'a switch has one default'],
  ['return %x', "a return has the function's result"],
  ['call @f, %x, %v, %c', "'f' calls itself"],
])('%j breaks a rule', (body, rule) => {
  expect(() => parse(`${PRELUDE}${body}\n}`)).toThrow(rule);
});

test('a broken use list is found', () => {
  const module = parse(`${PRELUDE}%1: f32 = fsin %x\n%2: f32 = fcos %1\n}`);
  module.functions[0].start.last.use(0).unlink();
  expect(() => validate(module)).toThrow('a use list matches the sources exactly');
});

test('the message names the rule and shows the instruction', () => {
  const module = parse(`${PRELUDE}%1: f32 = fsin %x\n}`);
  module.functions[0].start.first.op = Op.fadd;
  expect(() => validate(module)).toThrow(/fadd takes 2 sources[\s\S]*%1: f32 = fadd %x {2}<-- here/);
});
