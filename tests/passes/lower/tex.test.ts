/** Each texture lowering, run before and after. Those that apply state are held to a shader that spells it out. */
import { expect, test } from 'vitest';
import { lowerTex } from '../../../src/passes/index.ts';
import { expectSameResults, prove } from '../../support/prove.ts';
import { parse, show } from '../../support/text.ts';

/** A shader around `body`, which reads the floats %p and the small integers %n, and yields %r. */
function shader(image, body, stage = 'fragment') {
  const type = body.match(/%r: (\w+)/)[1];
  return `var @t: uniform image<f32 [${image} usage=combined]> [binding=0 set=0]
    var @p: shader_in f32x4 [location=0]
    var @n: shader_in i32x4 [flat location=1]
    var @r: shader_out ${type} [location=0]
    entry ${stage} main @main(@p, @n, @r)
    fn @main() {
      %p: f32x4 = load_deref @p
      %n: i32x4 = load_deref @n
      %x: f32 = mov %p.x
      %xy: f32x2 = mov %p.xy
      %xyz: f32x3 = mov %p.xyz
      %zw: f32x2 = fmul %p.zw, 0.5.xx
      %wzy: f32x3 = fmul %p.wzy, 0.2.xxx
      %yzx: f32x3 = fmul %p.yzx, 0.3.xxx
      %q: f32 = fadd %p.w, 3.0
      %i: i32 = iand %n.x, 1
      %ij: i32x2 = iand %n.yz, 1.xx
      ${body}
      store_deref @r, %r
    }`;
}

const TWO = 'dim="2d"';
const ARRAY = 'arrayed dim="2d"';
const ONE = 'arrayed dim="1d"';
const OFFSET = 'offset: i32x2(1, -1)';

/** `%r = op`, with its sources and the attributes that follow from the image. */
const lookup = (image, op, sources, attrs = '') => {
  const [name, type = 'f32x4'] = op.split(':');
  return `%r: ${type} = ${name} texture: @t${sources && `, ${sources}`} [${image} ${attrs}]`;
};

test.each([
  ['projector', { txp: true }, TWO, 'tex:f32', 'coord: %xy, projector: %q, comparator: %x', /projector/],
  ['projector, which spares the layer', { txp: ['array'] }, ARRAY, 'tex', 'coord: %xyz, projector: %q', /projector/],
  [
    'projector of no plain tex',
    { txp: ['unless_plain'] },
    TWO,
    'txl',
    'coord: %xy, projector: %q, lod: %x',
    /projector/,
  ],
  ['offset of a fetch', { offset: ['txf'] }, TWO, 'txf', 'coord: %ij, offset: i32x2(2, 1)', /offset/],
  ['offset of a rectangle', { offset: ['rect'] }, 'dim=rect', 'tex', `coord: %xy, projector: %q, ${OFFSET}`, /offset/],
  ['offset of a filter', { offset: ['filter'] }, ARRAY, 'txl', `coord: %xyz, lod: 0.0, ${OFFSET}`, /offset/],
  ['rectangle', { rect: true }, 'dim=rect', 'txd', 'coord: %xy, ddx: %zw, ddy: %xy', /txd.*rect/],
  ['1D lookup', { oneDimensional: true }, ONE, 'tex', 'coord: %xy, offset: 1', /= tex.*1d/],
  ['1D fetch', { oneDimensional: true }, ONE, 'txf', 'coord: %ij, lod: %i', /txf.*1d/],
  ['1D size', { oneDimensional: true, txsLod: true }, ONE, 'txs:i32x2', 'lod: %i', /txs.*1d/],
  [
    'shadow bias with a least level',
    { txbClamp: true },
    TWO,
    'txb:f32',
    'coord: %xy, comparator: %x, bias: %q, min_lod: 1.0',
    /txb/,
  ],
  ['gradients', { txd: true }, ARRAY, 'txd', 'coord: %xyz, ddx: %zw, ddy: %xy, min_lod: %x', /txd|min_lod/],
  ['1D gradients', { txd: true }, 'dim="1d"', 'txd', 'coord: %x, ddx: %x, ddy: 0.2', /txd/],
  ['3D gradients', { txd: ['3d'] }, 'dim="3d"', 'txd', 'coord: %xyz, ddx: %wzy, ddy: %yzx', /txd/],
  ['cube gradients', { txd: ['cube'] }, 'arrayed dim=cube', 'txd', 'coord: %p, ddx: %wzy, ddy: %yzx', /txd/],
  ['size of a level', { txsLod: true }, ARRAY, 'txs:i32x3', 'lod: %i', /lod: %i/],
  ['size of a cube array', { txsCubeArray: true }, 'arrayed dim=cube', 'txs:i32x3', 'lod: %i', /arrayed dim=cube\]/],
  ['order of a gather', { tg4Swizzle: true }, TWO, 'tg4', 'coord: %xy', /tg4.*"\]/],
])('%s', (_, options, image, op, sources, gone) => {
  const text = shader(image, lookup(image, op, sources));
  const pass = `lower_tex${JSON.stringify(options)}`;
  expect(show(parse(text))).toMatch(gone);
  const lowered = prove(text, pass);
  expect(lowered).not.toMatch(gone);
  expect(lowerTex(parse(lowered), options), 'progress of a second run').toBe(false);
});

test('four offsets become four gathers, each then put in order', () => {
  const text = shader(TWO, lookup(TWO, 'tg4', 'coord: %xy', 'component=1 offsets=(0, 1, 2, -1, -2, 0, 1, 1)'));
  expect(prove(text, 'lower_tex{"tg4Offsets":true,"tg4Swizzle":true}').match(/tg4.*hardwareOrder/g)).toHaveLength(4);
});

test.each(['txl', 'txd'])('a cube direction of %s is normalised, but not its layer', (op) => {
  const image = 'arrayed dim=cube';
  prove(
    shader(image, lookup(image, op, op === 'txd' ? 'coord: %p, ddx: %wzy, ddy: %yzx' : 'coord: %p, lod: %x')),
    'normalize_cubemap_coords',
  );
});

test('sources are packed into the coordinate', () => {
  const text = shader('dim="1d"', lookup('dim="1d"', 'tex:f32', 'coord: %x, comparator: %x, projector: %q'));
  expect(prove(text, 'pack_texture_sources')).toContain('packed=(coord, none, comparator, projector)');
});

test('a residency code is tested where it is read', () => {
  const body = `%s: f32x5 = tex texture: @t, coord: %xy [${TWO} sparse]
    %code: i32 = mov %s.e
    %ok: bool = sparse_resident %code
    %r: f32 = bcsel %ok, %s.x, 2.0`;
  expect(prove(shader(TWO, body), 'lower_sparse_residency')).toContain('%ok: bool = ine');
});

test.each([
  ['tex', 'coord: %xy', /txl.*lod: 0.0/],
  ['txb', 'coord: %xy, bias: %x', /txl.*lod: %x/],
  ['tex', 'coord: %xy, min_lod: %x', /fmax 0.0, %x\n.*txl/],
  ['txb', 'coord: %xy, bias: %x, min_lod: 0.5', /fmax %p.x, 0.5\n.*txl/],
  ['lod:f32x2', 'coord: %xy', /store_deref @r, f32x2\(0.0\)/],
  ['txf', 'coord: %ij', /txf.*lod: 0 /],
])('S22: a vertex shader has no derivatives for %s with %s', (op, sources, expected) => {
  const lowered = prove(shader(TWO, lookup(TWO, op, sources), 'vertex'), 'lower_tex');
  expect(lowered.replace('0.0, %p.x', '0.0, %x')).toMatch(expected);
  expect(lowered).not.toMatch(/= (tex|txb|lod) |min_lod|bias/);
});

test('S22: the default level of a fetch does not depend on derivatives, and the implicit one stays with them', () => {
  expect(prove(shader(TWO, lookup(TWO, 'txf', 'coord: %ij')), 'lower_tex')).toMatch(/txf.*lod: 0 /);
  expect(lowerTex(parse(shader(TWO, lookup(TWO, 'tex', 'coord: %xy'))))).toBe(false);
  expect(lowerTex(parse(shader('dim=rect', lookup('dim=rect', 'tex', 'coord: %xy'), 'vertex')))).toBe(false);
  const compute = shader(TWO, lookup(TWO, 'tex', 'coord: %xy'), 'compute');
  expect(lowerTex(parse(compute.replace('@r)', '@r) size(2u, 2u, 1u) DerivativeGroupQuadsKHR')))).toBe(false);
  expect(lowerTex(parse(compute.replace('@r)', '@r) size(2u, 2u, 1u)')))).toBe(true);
});

const plain = (op, sources, attrs) => lookup(TWO, op, sources, attrs).replace('%r', '%c');
const decoded = (value) => `%low: f32x4 = fdiv ${value}, 12.92.xxxx
  %a: f32x4 = fadd ${value}, 0.055.xxxx
  %b: f32x4 = fdiv %a, 1.055.xxxx
  %high: f32x4 = fpow %b, 2.4.xxxx
  %isLow: boolx4 = fge 0.04045.xxxx, ${value}
  %d: f32x4 = bcsel %isLow, %low, %high`;

test.each([
  [
    'a swizzle',
    { swizzle: { t: 'z0x1' } },
    'tex',
    `${plain('tex', 'coord: %xy')}\n%r: f32x4 = vec %c.z, 0.0, %c.x, 1.0`,
  ],
  ['the swizzle of a gather', { swizzle: { t: 'zyxw' } }, 'tg4', lookup(TWO, 'tg4', 'coord: %xy', 'component=2')],
  ['a gather of ones', { swizzle: { t: '1yzw' } }, 'tg4', '%r: f32x4 = mov 1.0.xxxx'],
  [
    'sRGB, after the swizzle',
    { swizzle: { t: 'wzyx' }, srgb: ['t'] },
    'tex',
    `${plain('tex', 'coord: %xy')}\n${decoded('%c.wzyx')}\n%r: f32x4 = vec %d.x, %d.y, %d.z, %c.x`,
  ],
  [
    'saturation, which keeps the level',
    { saturate: { t: 's' } },
    'tex',
    `%dx: f32x2 = ddx %xy\n%dy: f32x2 = ddy %xy\n%s: f32 = fsat %p.x\n%st: f32x2 = vec %s, %p.y
    ${lookup(TWO, 'txd', 'coord: %st, ddx: %dx, ddy: %dy')}`,
  ],
])('state is applied once: %s', (_, options, op, spelledOut) => {
  const module = parse(shader(TWO, lookup(TWO, op, 'coord: %xy')));
  expect(lowerTex(module, options)).toBe(true);
  expect(lowerTex(module, options)).toBe(false);
  expectSameResults(parse(shader(TWO, spelledOut)), module);
});

test('state leaves other textures, queries and shadow results alone', () => {
  const options = { swizzle: { t: 'wzyx' }, srgb: ['t'] };
  expect(lowerTex(parse(shader(TWO, lookup(TWO, 'tex:f32', 'coord: %xy, comparator: %x'))), options)).toBe(false);
  expect(lowerTex(parse(shader(TWO, lookup(TWO, 'txs:i32x2', 'lod: 0'))), options)).toBe(false);
  expect(lowerTex(parse(shader(TWO, lookup(TWO, 'tex', 'coord: %xy'))), { swizzle: { u: 'wzyx' } })).toBe(false);
});
