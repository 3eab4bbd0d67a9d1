import { describe, expect, test } from 'vitest';
import { lowerComposites, lowerExplicitIo } from '../../src/passes/index.ts';
import { compareOutcomes, differenceBetween, runSeeded } from '../../src/run/index.ts';
import { parse } from '../support/text.ts';

const fragment = (body, declarations = '') =>
  parse(`${declarations}
  var @uv: shader_in f32x2 [location=0]
  var @color: shader_out f32x2 [location=0]
  entry fragment main @main(@uv, @color)
  fn @main() {
    %uv: f32x2 = load_deref @uv
    ${body}
    store_deref @color, %result
  }`);

const SAMPLED = 'var @map: uniform image<f32 [dim="2d" usage=combined]> [binding=1]';

describe('differenceBetween', () => {
  test('finds a changed operation, and says where', () => {
    const [sum, product] = ['fadd', 'fmul'].map((op) => fragment(`%result: f32x2 = ${op} %uv, %uv.yx`));
    expect(differenceBetween(sum, product)).toMatch(/^seed 0: invocation 0, location 0.x was .* and is /);
    expect(differenceBetween(sum, sum, { exact: true })).toBeNull();
  });

  test('allows rounding unless it is told to be exact', () => {
    const quotient = fragment('%result: f32x2 = fdiv %uv, f32x2(3.0)');
    const product = fragment('%result: f32x2 = fmul %uv, f32x2(0.33333334)');
    expect(differenceBetween(quotient, product)).toBeNull();
    expect(differenceBetween(quotient, product, { exact: true })).not.toBeNull();
  });

  test('does not judge what rounding alone can change', () => {
    const noise = (first) => fragment(`${first}\n%2: f32x2 = fmul %1, f32x2(43758.5)\n%result: f32x2 = ffract %2`);
    const [before, after] = [
      noise('%1: f32x2 = fdiv %uv, f32x2(3.0)'),
      noise('%1: f32x2 = fmul %uv, f32x2(0.33333334)'),
    ];
    expect(compareOutcomes(runSeeded(before), runSeeded(after))).not.toBeNull();
    expect(differenceBetween(before, after)).toBeNull();
  });

  test('takes a result that is all rounding error to be zero on some machine', () => {
    const singular = '%1: f32x2 = fmul %uv, f32x2(3.0)\n%2: f32x2x2 = mat %uv, %1\n%3: f32 = determinant %2';
    const ratio = fragment(`${singular}\n%result: f32x2 = fdiv %3.xx, %3.xx`);
    const nothing = fragment('%result: f32x2 = fdiv f32x2(0.0), f32x2(0.0)');
    expect(compareOutcomes(runSeeded(ratio), runSeeded(nothing))).not.toBeNull();
    expect(differenceBetween(ratio, nothing)).toBeNull();
  });

  test('lets an undefined component become anything, but not a defined one undefined', () => {
    const partly = fragment('%result: f32x2 = vec %uv.x, undef(f32)');
    const wholly = fragment('%result: f32x2 = vec %uv.x, 7.0');
    expect(differenceBetween(partly, wholly)).toBeNull();
    expect(differenceBetween(wholly, partly)).toContain('location 0.y was 7 and is undefined');
  });

  test('finds a lost discard and a loop that no longer ends', () => {
    const guarded = (jump) =>
      fragment(`%result: f32x2 = mov %uv\nloop {\n%1: bool = flt %uv.x, 100.0\nif %1 {\n${jump}\n}\nbreak\n}`);
    expect(differenceBetween(guarded('terminate'), guarded('break'))).toContain('discarded was 1 and is 0');
    expect(differenceBetween(guarded('break'), guarded('continue'))).toContain('a loop no longer ends');
  });

  test('tells levels of detail apart', () => {
    const sampled = (lookUp) => fragment(`%1: f32x4 = ${lookUp} [dim="2d"]\n%result: f32x2 = mov %1.xw`, SAMPLED);
    const implicit = sampled('tex texture: @map, coord: %uv');
    expect(differenceBetween(implicit, sampled('txb texture: @map, coord: %uv, bias: 0.0'))).toBeNull();
    expect(differenceBetween(implicit, sampled('txl texture: @map, coord: %uv, lod: 0.0'))).not.toBeNull();
  });

  test('gives a uniform the same value when it is loose and in a block', () => {
    const loose = fragment('%result: f32x2 = load_deref @tint', 'var @tint: uniform f32x2');
    const block =
      'struct $All [block] {\npad: f32 [offset=0]\ntint: f32x2 [offset=8]\n}\nvar @all: ubo $All [binding=0]';
    const gathered = fragment('%1: f32x2 = deref_member @all, 1\n%result: f32x2 = load_deref %1', block);
    expect(differenceBetween(loose, gathered, { exact: true })).toBeNull();
  });

  test('sees storage buffers, through derefs and through offsets', () => {
    const compute = (op) =>
      parse(`struct $Data [block] {
        turn: f32x2x2 [matrixStride=16 offset=0 rowMajor]
        points: array<f32x2 [stride=8]> [offset=32]
      }
      var @data: ssbo $Data [binding=0]
      var @id: system_value u32x3 [builtin=GlobalInvocationId]
      entry compute main @main(@id)
      fn @main() {
        %id: u32x3 = load_deref @id
        %i: u32 = mov %id.x
        %1: f32x2x2 = deref_member @data, 0
        %turn: f32x2x2 = load_deref %1
        %2: array<f32x2 [stride=8]> = deref_member @data, 1
        %3: f32x2 = deref_array %2, %i
        %point: f32x2 = load_deref %3
        %4: f32x2 = ${op}
        store_deref %3, %4
      }`);
    const lowered = compute('mat_times_vec %turn, %point');
    lowerComposites(lowered);
    expect(lowerExplicitIo(lowered, { modes: ['ssbo'] })).toBe(true);
    expect(differenceBetween(compute('mat_times_vec %turn, %point'), lowered)).toBeNull();
    expect(differenceBetween(compute('vec_times_mat %point, %turn'), lowered)).toContain('ssbo 0.0, byte 32');
  });
});
