/** Lowerings of control flow, subgroups, system values and types, each run before and after. */
import { describe, expect, test } from 'vitest';
import { lowerBaseVertex, lowerSamplePosition } from '../../../src/passes/index.ts';
import { expectSameResults, prove } from '../../support/prove.ts';
import { parse } from '../../support/text.ts';

/** A shader around `body`, which reads the floats %p and the small integers %n, and yields %r. */
function shader(body, { stage = 'vertex', builtins = {}, globals = '' } = {}) {
  const declared = Object.entries(builtins).map(
    ([name, type]) => `var @${name}: system_value ${type} [builtin=${name}]`,
  );
  return `${globals}
    var @p: shader_in f32x4 [location=0]
    var @n: shader_in i32x4 [flat location=1]
    var @r: shader_out ${body.match(/%r: (\w+)/)[1]} [location=0]
    ${declared.join('\n')}
    entry ${stage} main @main(${['p', 'n', 'r', ...Object.keys(builtins)].map((name) => `@${name}`).join(', ')})
    fn @main() {
      %p: f32x4 = load_deref @p
      %n: i32x4 = load_deref @n
      %i: i32 = isub %n.x, 1
      %odd: bool = flt %p.x, %p.y
      ${body}
      store_deref @r, %r
    }`;
}

describe('switch', () => {
  test('a tree, with interleaved values and the default among them', () => {
    const body = `switch %i {
        case 0, 4 { %a: f32 = fneg %p.x }
        case 3, default { }
        case 4294967295 {
          %b: f32 = fabs %p.y
          break
        }
        case 1, 2 { }
        case 5 { }
      }
      %r: f32 = phi %a, 2.0, %b, 4.0, 5.0`;
    expect(prove(shader(body), 'lower_switch')).not.toMatch(/switch|loop|break/);
  });

  test('early breaks and continues, nested, inside a loop that carries values', () => {
    const body = `loop {
        %k: i32 = phi 0, %next, %next
        %sum: i32 = phi %i, %bumped, %s
        %done: bool = ige %k, 5
        if %done {
          break
        }
        %next: i32 = iadd %k, 1
        switch %k {
          case 0 {
            if %odd {
              break
            }
            %twice: i32 = imul %sum, 2
          }
          case 1, 3 {
            switch %i {
              case 0 {
                if %odd {
                  break
                }
                %bumped: i32 = iadd %sum, 100
                continue
              }
              case default { }
            }
          }
          case default { }
        }
        %t: i32 = phi 7, %twice, %sum, %k
        %s: i32 = iadd %t, %sum
      }
      %r: i32 = mov %sum`;
    expect(prove(shader(body), 'lower_switch')).not.toContain('switch');
  });
});

describe('subgroups', () => {
  const lower = 'lower_subgroups{"ballotWords":1,"scalar":true,"votes":true,"masks":true,"shuffles":true}';

  test.each([
    'shuffle_xor %p, 1u',
    'shuffle_up %p, 1u',
    'shuffle_down %p, 2u',
    'rotate %p, 3u',
    'rotate %p, 1u [clusterSize=2]',
    'quad_broadcast %p, 2u',
    'quad_swap_horizontal %p',
    'quad_swap_vertical %p',
    'quad_swap_diagonal %p',
    'inclusive_scan %p [reduction=fadd]',
  ])('%s', (operation) => {
    expect(prove(shader(`%r: f32x4 = ${operation}`), lower)).not.toMatch(
      /shuffle_|rotate|quad_|f32x4 = (shuffle|inclusive)/,
    );
  });

  test.each([
    'u32 = ballot_bit_count %b',
    'u32 = ballot_bit_count_inclusive %b',
    'u32 = ballot_bit_count_exclusive %b',
    'u32 = ballot_find_lsb %b',
    'u32 = ballot_find_msb %b',
    'bool = inverse_ballot %b',
    'bool = ballot_bit_extract %b, 2u',
    'bool = vote_ieq %b',
    'bool = vote_feq %p',
  ])('%s', (operation) => {
    const result = operation.startsWith('bool') ? '%r: u32 = b2i %v' : '%r: u32 = mov %v';
    const lowered = prove(shader(`%b: u32x4 = ballot %odd\n%v: ${operation}\n${result}`), lower);
    expect(lowered).not.toMatch(/ballot_|_ballot|vote_.eq|u32x4 = ballot/);
  });

  test.each(['Eq', 'Lt', 'Le', 'Gt', 'Ge'])('the %s mask', (relation) => {
    const name = `Subgroup${relation}Mask`;
    const text = shader(`%r: u32x4 = load_deref @${name}`, { builtins: { [name]: 'u32x4' } });
    expect(prove(text, 'lower_subgroups{"masks":true,"size":4}')).not.toMatch(/builtin=Subgroup(..Mask|Size)/);
  });
});

describe('system values', () => {
  test('the fragment coordinate is rebuilt from the clip w', () => {
    const text = shader('%r: f32x4 = load_deref @FragCoord', { stage: 'fragment', builtins: { FragCoord: 'f32x4' } });
    expect(prove(text, 'lower_frag_coord_w, lower_frag_coord_w').match(/frcp/g)).toHaveLength(1);
  });

  test('a helper covers no sample, or was demoted', () => {
    const body = `if %odd {
        demote
      }
      %h: bool = is_helper_invocation
      %f: f32 = b2f %h
      %r: f32 = ddx_fine %f`;
    expect(prove(shader(body, { stage: 'fragment' }), 'lower_helper_invocation')).not.toContain('is_helper');
  });

  test('the instance id counts from the base instance', () => {
    const text = shader('%r: i32 = load_deref @InstanceId', { builtins: { InstanceId: 'i32' } });
    const adapt = (invocations) => ({
      ...invocations,
      input: (lane, row, ...rest) => invocations.input(lane, row, ...rest) + (row >= 4 * 64 ? 5 : 0),
      builtin: () => [5],
    });
    prove(text, 'lower_base_instance', { after: { adapt } });
  });

  test('the base vertex is 0 unless the draw is indexed', () => {
    const module = parse(shader('%r: i32 = load_deref @BaseVertex', { builtins: { BaseVertex: 'i32' } }));
    expect([lowerBaseVertex(module), lowerBaseVertex(module)]).toEqual([true, false]);
    const body = '%u: u32 = load_deref @nir_draw_is_indexed\n%r: i32 = bcsel %u, 9, 0';
    const expected = parse(shader(body, { globals: 'var @nir_draw_is_indexed: uniform u32' }));
    expectSameResults(expected, module, {
      after: { adapt: (invocations) => ({ ...invocations, builtin: () => [9] }) },
    });
  });

  test('the sample position is read from a table, in 256ths', () => {
    const options = { stage: 'fragment', builtins: { SamplePosition: 'f32x2' } };
    const module = parse(shader('%r: f32x2 = load_deref @SamplePosition', options));
    expect(lowerSamplePosition(module)).toBe(true);
    const body = `%e: u32 = deref_array @nir_sample_positions, 3
      %word: u32 = load_deref %e
      %halves: u16x2 = bitcast %word
      %f: f32x2 = u2f %halves
      %r: f32x2 = fdiv %f, 256.0.xx`;
    const expected = parse(
      shader(body, { stage: 'fragment', globals: 'var @nir_sample_positions: uniform array<u32, 16>' }),
    );
    expectSameResults(expected, module, {
      after: { adapt: (invocations) => ({ ...invocations, builtin: () => [3] }) },
    });
  });
});

describe('booleans and integers', () => {
  const logic = `%half: f16x2 = f2f %p.zw
    %near: boolx2 = flt %half, %half.yx
    %front: bool = load_deref @FrontFacing
    if %front {
      %either: bool = ior %near.x, %odd
    }
    %merged: bool = phi %either, true
    %not: bool = inot %merged
    %same: boolx2 = ieq %near, %not.xx
    %both: boolx2 = iand %same, %odd.xx
    %other: boolx2 = ixor %both, boolx2(true, false)
    %one: f32 = b2f %other.y
    %r: f32x2 = bcsel %other, %p.xy, %one.xx`;
  const options = { stage: 'fragment', builtins: { FrontFacing: 'bool' } };

  test.each(['int32', 'sized', 'float'])('booleans as %s', (form) => {
    for (const io of ['', 'lower_io{"modes":["system_value"]}, ']) {
      expect(prove(shader(logic, options), `${io}lower_bool_to_${form}`)).not.toMatch(
        io ? /%\w+: bool|true/ : /bool|true/,
      );
    }
  });

  test('tables and temporaries of booleans', () => {
    const body = `%e: bool = deref_array @table, %i
      %v: bool = load_deref %e
      store_deref @kept, %v
      %w: bool = load_deref @kept
      %not: bool = inot %w
      %r: f32 = b2f %not`;
    const globals = 'var @table: constant array<bool, 3> = {true, false, true}\nvar @kept: shader_temp bool';
    expect(prove(shader(body, { globals }), 'lower_bool_to_int32')).not.toContain('bool');
  });

  test.each(['idiv', 'irem', 'imod', 'imin', 'isub'])('%s on floats', (name) => {
    const body = `%scaled: f32x4 = fmul %p, 900.0.xxxx
      %whole: i32x4 = f2i %scaled
      if %odd { }
      %divisor: i32x4 = phi i32x4(41, -7, 1, 3), i32x4(-41, 47, -1, 55)
      %multiple: i32x4 = imul %n, %divisor
      %dividend: i32x4 = vec %whole.x, %whole.y, %multiple.x, %multiple.y
      %q: i32x4 = ${name} %dividend, %divisor.zwxy
      %r: f32x4 = i2f %q`;
    expect(prove(shader(body), 'lower_io, lower_int_to_float', { tolerance: 1e-9 })).not.toMatch(/%\w+: i32/);
  });

  test('64-bit phis', () => {
    const body = `%wide: i64x2 = i2i %n.xy
      if %odd {
        %shifted: i64x2 = ishl %wide, 31u.xx
      }
      %r: i64x2 = phi %shifted, i64x2(-5)`;
    expect(prove(shader(body), 'lower_64bit_phis')).not.toMatch(/64x2 = phi/);
  });
});
