/**
 * What the operators and conversions of GLSL and WGSL compute. It is written against `Algebra`, so it both folds
 * constants and builds IR.
 */
import type { Algebra, Typed } from '../../ir/algebra.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { scalarOf, type Type, vectorOf } from '../../ir/types.ts';

/** One opcode for floats, one for signed integers, and one for unsigned integers and booleans. */
export type Family = readonly [float: Opcode | null, signed: Opcode | null, unsigned: Opcode | null];

export function opcodeFor(family: Family, { base }: Type): Opcode {
  return family[base === 'float' ? 0 : base === 'int' ? 1 : 2]!;
}

const LESS: Family = [Op.flt, Op.ilt, Op.ult];
const AT_LEAST: Family = [Op.fge, Op.ige, Op.uge];

/** The binary operators by their spelling, but for `%`. `>` and `<=` take their operands the other way round. */
export const OPERATORS: Readonly<Record<string, Family>> = {
  '+': [Op.fadd, Op.iadd, Op.iadd],
  '-': [Op.fsub, Op.isub, Op.isub],
  '*': [Op.fmul, Op.imul, Op.imul],
  '/': [Op.fdiv, Op.idiv, Op.udiv],
  '<<': [null, Op.ishl, Op.ishl],
  '>>': [null, Op.ishr, Op.ushr],
  '&': [null, Op.iand, Op.iand],
  '|': [null, Op.ior, Op.ior],
  '^': [null, Op.ixor, Op.ixor],
  '<': LESS,
  '>': LESS,
  '<=': AT_LEAST,
  '>=': AT_LEAST,
  '==': [Op.feq, Op.ieq, Op.ieq],
  '!=': [Op.fneu, Op.ine, Op.ine],
  '&&': [null, null, Op.iand],
  '||': [null, null, Op.ior],
  '^^': [null, null, Op.ine],
};

/** Applies an operation to each column. One of the two may be a scalar. */
export function perColumn<V extends Typed>(m: Algebra<V>, op: Opcode, a: V, b: V): V {
  const column = (value: V, index: number): V => (value.type.columns > 1 ? m.column(value, index) : value);
  const length = Math.max(a.type.columns, b.type.columns);
  return m.mat(Array.from({ length }, (_, i) => m.alu(op, column(a, i), column(b, i))));
}

/** `a * b`, where at least one is a matrix. */
export function matrixProduct<V extends Typed>(m: Algebra<V>, type: Type, a: V, b: V): V {
  if (a.type.components === 1) return m.emit(Op.mat_times_scalar, type, b, a);
  if (b.type.components === 1) return m.emit(Op.mat_times_scalar, type, a, b);
  if (a.type.columns === 1) return m.emit(Op.vec_times_mat, type, a, b);
  return m.emit(b.type.columns === 1 ? Op.mat_times_vec : Op.mat_times_mat, type, a, b);
}

/** Converts a value whose components are like those of `from` to ones like those of `to`. */
export function convert<V extends Typed>(m: Algebra<V>, value: V, from: Type, to: Type): V {
  if (from.base === to.base && from.bits === to.bits) return value;
  if (value.type.columns > 1) return m.mat(m.columns(value).map((column) => convert(m, column, from, to)));
  const type = vectorOf(to, value.type.components);
  if (to.base === 'bool') return m.emit(opcodeFor(OPERATORS['!='], from), type, value, m.literal(scalarOf(from), 0));
  if (from.base === 'bool') return m.emit(to.base === 'float' ? Op.b2f : Op.b2i, type, value);
  if (to.base === 'float') return m.emit(opcodeFor([Op.f2f, Op.i2f, Op.u2f], from), type, value);
  if (from.base === 'float') return m.emit(to.base === 'int' ? Op.f2i : Op.f2u, type, value);
  return m.emit(from.bits === to.bits ? Op.mov : from.base === 'int' ? Op.i2i : Op.u2u, type, value);
}
