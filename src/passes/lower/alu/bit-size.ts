/**
 * Does narrow arithmetic at a wider size: extends the sources by their type, computes, and narrows the result.
 *
 *     %s: u8 = ushr %a, %n     →     %1: u32 = u2u %a
 *                                    %2: u32 = iand %n, 7u
 *                                    %3: u32 = ushr %1, %2
 *                                    %s: u8 = u2u %3
 */
import type { Builder } from '../../../ir/builder.ts';
import type { Instr, Value } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import { type Opcode, type OperandType, TIED } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { withBits } from '../../../ir/types.ts';
import { rewriteInstrs } from '../../pass.ts';
import { isDerivative } from '../scalarize.ts';
import { Lacks, workingBits } from './lacks.ts';
import { buildWithout, replaceDeeply } from './lower-alu.ts';

export interface BitSizeOptions {
  /** The sizes that arithmetic has. An operation at 8 or 16 bits takes the next of them. */
  sizes?: readonly number[];
  /** Names the size for an instruction instead; its own size leaves it alone. */
  sizeFor?: (instr: Instr, bits: number) => number;
}

const MOVES = [Op.mov, Op.vec, Op.mat, Op.column, Op.bitcast];
const CONVERSIONS = [Op.f2f, Op.f2i, Op.f2u, Op.i2f, Op.u2f, Op.i2i, Op.u2u, Op.b2f, Op.b2i];
const SHIFTS = [Op.ishl, Op.ishr, Op.ushr];

/** Their results depend on where the top bit is, so they are taken apart at the old size. */
const SIZE_DEPENDENT = [
  Op.imul_high,
  Op.umul_high,
  Op.uadd_carry,
  Op.urol,
  Op.uror,
  Op.bitfield_reverse,
  Op.ubitfield_extract,
  Op.ibitfield_extract,
  Op.bitfield_insert,
];

/** Whether an operation computes at one size, as opposed to moving, packing or converting between sizes. */
export function isArithmetic(op: Opcode): boolean {
  if (op.kind !== 'alu') return isDerivative(op);
  return op.inputs.some(({ bits }) => bits === TIED) && !MOVES.includes(op) && !CONVERSIONS.includes(op);
}

const conversionFor = ({ base }: OperandType): Opcode => (base === 'float' ? Op.f2f : base === 'int' ? Op.i2i : Op.u2u);

function widen(b: Builder, instr: Instr, wideBits: number): Value {
  const { op, type } = instr;
  const bits = workingBits(instr);
  if (op.expand !== null || SIZE_DEPENDENT.includes(op)) return buildWithout(b, instr, new Lacks([]));
  const [x, y, z] = instr.sources().map((use, i) => {
    if (op.input(i).bits === TIED) return b.convert(conversionFor(op.input(i)), b.read(use), wideBits);
    return SHIFTS.includes(op) ? b.iand(b.read(use), bits - 1) : b.read(use);
  });
  if (op.output.bits !== TIED) return b.emit(op, type, x, y, z);
  return b.emit(conversionFor(op.output), type, b.emit(op, withBits(type, wideBits), x, y, z));
}

export function lowerBitSize(module: Module, { sizes = [32], sizeFor }: BitSizeOptions = {}): boolean {
  const wideBitsOf = (instr: Instr): number => {
    const bits = workingBits(instr);
    if ((bits !== 8 && bits !== 16) || !isArithmetic(instr.op)) return 0;
    const wideBits = sizeFor?.(instr, bits) ?? Math.min(32, ...sizes.filter((size) => size >= bits));
    return wideBits > bits ? wideBits : 0;
  };
  return rewriteInstrs(
    module,
    (b, first) =>
      wideBitsOf(first) !== 0 &&
      replaceDeeply(b, first, (instr) => (wideBitsOf(instr) === 0 ? null : widen(b, instr, wideBitsOf(instr)))),
  );
}
