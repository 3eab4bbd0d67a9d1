import { expect, test } from 'vitest';
import { isUntyped, settleValueTypes, wantedType } from '../../src/analysis/value-types.ts';
import { formatType } from '../../src/ir/print.ts';
import { forEachInstr } from '../../src/ir/walk.ts';
import { parse } from '../support/text.ts';

/** Each cast that a writer would need, as `user: from -> to`. */
function casts(body) {
  const module = parse(`
    var @f: shader_temp f32
    var @i: shader_temp i32
    var @u: shader_temp u32
    fn @main() {
      %f: u32 = load_deref @f
      %i: f32 = load_deref @i
      %u: i32 = load_deref @u
      ${body}
    }`);
  const [fn] = module.functions;
  settleValueTypes(fn);
  const found = [];
  forEachInstr(fn.body, (instr) => {
    instr.sources().forEach((use, index) => {
      const wanted = wantedType(use, index);
      if (isUntyped(use.def) || wanted === use.def.type) return;
      found.push(`${instr.op.name}: ${formatType(use.def.type)} -> ${formatType(wanted)}`);
    });
  });
  return found;
}

test('wrong hints cost no cast', () => {
  expect(casts('%1: u32 = fadd %f, 1u\n %2: f32 = iadd %i, 1.0\n store_deref @f, %1\n store_deref @i, %2')).toEqual([]);
});

test('a cast stands where an opcode or a variable insists', () => {
  expect(casts('%1: u32 = ushr %i, %u\n store_deref @f, %1')).toEqual(['ushr: i32 -> u32', 'store_deref: u32 -> f32']);
});

test('integer arithmetic on a float reads it as unsigned', () => {
  expect(casts('%1: f32 = iand %f, 255u')).toEqual(['iand: f32 -> u32']);
});

test('the sources of a comparison agree', () => {
  expect(casts('%1: bool = ieq %i, %u\n %2: bool = ieq 1u, %i')).toEqual(['ieq: u32 -> i32']);
});

test('a choice between constants takes the type of its use', () => {
  expect(casts('%1: bool = flt %f, 0.0\n %2: u32 = bcsel %1, 1u, 0u\n store_deref @f, %2')).toEqual([]);
});

test('a loop phi follows what its back edge makes', () => {
  expect(casts('loop {\n %x: u32 = phi 0u, %y\n %y: u32 = fadd %x, 1.0\n }')).toEqual([]);
});
