/**
 * For each thing that a profile lacks, a shader that holds it: the checker must find it, the pipeline must remove it,
 * and the results must stay.
 */
import { describe, expect, test } from 'vitest';
import { CompileError, validate } from '../../src/ir/index.ts';
import { checkTarget, formatViolation, lowerForTarget, PROFILES } from '../../src/targets/index.ts';
import { spelledOut, USUALLY_LACKING } from '../../src/targets/operations.ts';
import { instructionOf, shader } from '../support/operations.ts';
import { expectSameResults } from '../support/prove.ts';
import { parse } from '../support/text.ts';

function expectLowered(text, profile, lacks) {
  const module = parse(text);
  const found = checkTarget(module, profile).map(({ lack }) => lack);
  for (const lack of lacks) expect(found).toContainEqual(expect.stringMatching(lack));
  lowerForTarget(module, profile);
  validate(module);
  expect(checkTarget(module, profile).map(formatViolation)).toEqual([]);
  expectSameResults(parse(text), module, { seeds: [2] });
}

const stageOf = ({ stages }) => (stages?.includes('fragment') === false ? 'vertex' : 'fragment');

describe.each([...PROFILES.values()].map((profile) => [profile.name, profile]))('%s', (_, profile) => {
  const stage = stageOf(profile);
  const hasIntegers = profile.bool !== 'float';
  const lowers = (body, lacks, { globals, inStage = stage } = {}) =>
    expectLowered(shader(inStage, body, [['r', body.match(/%r: (\w+)/)[1]]], globals), profile, lacks);

  test('the operations that it lacks', () => {
    const has = spelledOut(profile.has ?? []).map((operation) => operation.split('@')[0]);
    const needsIntegers = /insert|iequal|inequal|fquantize|mul|ro[lr]/;
    const operations = spelledOut([...profile.lacks, ...USUALLY_LACKING])
      .filter((name) => !has.includes(name) && name !== 'bitcast' && name !== 'fcsel')
      .filter((name) => hasIntegers || !needsIntegers.test(name));
    const instructions = operations.map(instructionOf);
    const text = shader(
      stage,
      instructions.flatMap(({ lines }) => lines).join('\n'),
      instructions.map(({ result }) => result),
    );
    expectLowered(
      text,
      profile,
      operations.map((operation) => new RegExp(`^${operation.split('@')[0]}$`)),
    );
  });

  test('matrices, switches, continue lists and early returns', () => {
    const body = `%m: f32x2x2 = mat %p.xy, %p.zw
      %i: i32 = mov %n.x
      loop {
        %k: i32 = phi 0, %next
        %r: f32x2 = phi f32x2(1.0, 2.0), %turned
        %done: bool = ige %k, %i
        if %done {
          break
        }
        %turned: f32x2 = mat_times_vec %m, %r
      } continuing {
        %next: i32 = iadd %k, 1
      }
      switch %i {
        case 1 {
          store_deref @r, f32x2(7.0)
          return
        }
        case default { }
      }`;
    lowers(body, [/matrices/, /switch/, /continue lists/, /return/]);
  });

  test.runIf(profile.width < 16)('wide operations, 1-bit booleans and derefs of outputs', () => {
    const body = `%root: f32x4 = frsq %p
      %less: boolx4 = flt %p, %root
      %r: f32x4 = bcsel %less, %p, %root.wzyx`;
    const lacks = [
      (profile.widths?.frsq ?? profile.width) === 1 && /frsq on 4/,
      profile.widths?.select && /bcsel on 4/,
      profile.bool !== 'b1' && /1-bit/,
      !profile.derefs?.includes('outputs') && /derefs of shader_out/,
    ];
    lowers(body, lacks.filter(Boolean));
  });

  test.runIf(!profile.sizes.includes(8))('narrow arithmetic', () => {
    const half = '%h: f16x2 = f2f %p.xy\n%square: f16x2 = fmul %h, %h\n%r: f32x2 = f2f %square';
    if (!profile.sizes.includes(16)) lowers(half, [/16-bit fmul/]);
    if (hasIntegers) lowers('%b: u8x2 = u2u %n.xy\n%s: u8x2 = imul %b, u8x2(77)\n%r: f32x2 = u2f %s', [/8-bit imul/]);
  });

  test.runIf(!profile.sizes.includes(64))('64-bit integers are split, and doubles refused', () => {
    const integers = `%wide: i64 = i2i %n.x
      loop {
        %power: i64 = phi i64(3), %higher
        %higher: i64 = imul %power, i64(1000003)
        %large: bool = ult i64(1099511627776), %higher
        if %large {
          break
        }
        %stop: bool = ieq %wide, i64(2)
        if %stop {
          break
        }
      }
      %r: f32 = u2f %higher`;
    if (hasIntegers) lowers(integers, [/^imul$/, /64-bit phis/]);
    const doubles = parse(shader(stage, '%d: f64 = f2f %p.x\n%s: f64 = fsqrt %d\n%r: f32 = f2f %s', [['r', 'f32']]));
    expect(() => lowerForTarget(doubles, profile)).toThrow('has no 64-bit floats');
  });

  test('indexing', () => {
    const body = `var @t: function_temp array<f32, 3>
      %i: i32 = imin %n.x, 2
      %j: i32 = imin %n.y, 2
      copy_deref @t, @u
      %ue: f32 = deref_array @u, %j
      %uv: f32 = load_deref %ue
      %ie: f32 = deref_array @in, %i
      %iv: f32 = load_deref %ie
      %te: f32 = deref_array @t, %i
      store_deref %te, %iv
      %oe: f32 = deref_array @out, %j
      store_deref %oe, %uv
      %again: f32 = deref_array @t, %j
      %r: f32 = load_deref %again`;
    const globals =
      'var @u: uniform array<f32, 3>\nvar @in: shader_in array<f32, 3> [location=2]\nvar @out: shader_out array<f32, 3> [location=2]';
    const indexes = (stages) => stages === true || stages?.includes?.(stage);
    const { uniforms, temporaries, inputs, outputs } = profile.indirect;
    const lacks = [
      !uniforms && /indexing of uniform/,
      !temporaries && /indexing of function_temp/,
      temporaries === 'scratch' && /derefs of function_temp/,
      !indexes(inputs) && /indexing of shader_in/,
      !indexes(outputs) && /indexing of shader_out/,
    ];
    lowers(body, lacks.filter(Boolean), { globals });
  });

  const TEXTURE_FORMS = {
    txp: ['arrayed dim="2d"', 'f32x4 = txl texture: @t, coord: %xyz, projector: %w, lod: 0.0'],
    offset: ['dim="2d"', 'f32x4 = txf texture: @t, coord: i32x2(1), offset: i32x2(1), lod: 0'],
    oneDimensional: ['dim="1d"', 'f32x4 = tex texture: @t, coord: %w'],
    txbClamp: ['dim="2d"', 'f32 = txb texture: @t, coord: %xy, comparator: %w, bias: 1.0, min_lod: 1.0'],
    txd: ['dim=cube', 'f32x4 = txd texture: @t, coord: %xyz, ddx: f32x3(0.1), ddy: f32x3(0.2, 0.0, 0.3)'],
    txsLod: ['dim="2d"', 'i32x2 = txs texture: @t, lod: 2'],
    tg4Offsets: ['dim="2d" offsets=(0, 1, 1, 0, -1, 0, 2, 2)', 'f32x4 = tg4 texture: @t, coord: %xy'],
    tg4Swizzle: ['dim="2d"', 'f32x4 = tg4 texture: @t, coord: %xy'],
    cubemap: ['dim=cube', 'f32x4 = txl texture: @t, coord: %xyz, lod: 0.0'],
    packed: ['dim="2d"', 'f32x4 = tex texture: @t, coord: %xy, projector: %w'],
  };

  test.each(Object.keys(profile.textures ?? {}))('the texture form %s', (form) => {
    const [attrs, lookup] = TEXTURE_FORMS[form];
    const body = `%xy: f32x2 = mov %p.xy\n%xyz: f32x3 = mov %p.xyz\n%w: f32 = fadd %p.w, 3.0\n%r: ${lookup} [${attrs}]`;
    const globals = `var @t: uniform image<f32 [${attrs.replace(/ offsets.*/, '')} usage=combined]> [binding=0 set=0]`;
    lowers(body, [{ cubemap: /cube directions/, packed: /separate/ }[form] ?? new RegExp(form)], { globals });
  });

  const BUFFER = 'struct $Data [block] {\n  v: f32x3 [offset=0]\n}\nvar @data: ssbo $Data [binding=0 set=0]';
  const QUIRKS = {
    clip_w: ['%r: f32x4 = load_deref @at', /FragCoord/, 'var @at: system_value f32x4 [builtin=FragCoord]'],
    instance_index: [
      '%r: i32 = load_deref @id',
      /InstanceId/,
      'var @id: system_value i32 [builtin=InstanceId]',
      'vertex',
    ],
    whole_stores: ['%r: f32x3 = mov %p.xyz\nstore_ssbo @data, 0u, %r [mask=xz]', /write masks/, BUFFER],
    power_of_two_loads: [
      '%v: f32x3 = mov %p.xyz\nstore_shared @tile, 0u, %v [mask=xyz]\n%r: f32x3 = load_shared @tile, 0u',
      /loads of this size/,
      'var @tile: shared array<u32, 4>',
    ],
  };

  test.each(profile.quirks ?? [])('the quirk %s', (quirk) => {
    const [body, lack, globals, inStage] = QUIRKS[quirk];
    lowers(body, [lack], { globals, inStage });
  });

  test.runIf(profile.scalarIo)('vectors between stages', () => {
    const body = '%r: f32x4 = fneg %p\nstore_output %r, 0 [base=1 location=1 mask=xyzw slots=1]';
    lowers(body, [/store_output of vectors/], { inStage: 'vertex' });
  });

  test.runIf(profile.subgroups)('vectors between lanes', () => {
    lowers('%r: f32x4 = quad_swap_vertical %p', [/of vectors/]);
  });

  test.runIf(profile.stages)('a stage that it does not have is refused', () => {
    const module = parse(
      shader('tess_eval', '%r: f32 = mov 1.0', [['r', 'f32']]).replaceAll(/load_deref @\w/g, 'mov undef(f32x4)'),
    );
    expect(checkTarget(module, profile)[0].lack).toBe('tess_eval shaders');
    expect(() => lowerForTarget(module, profile)).toThrow(CompileError);
  });
});
