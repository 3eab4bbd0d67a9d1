/** What the operators and conversions do, written once for constants and for instructions. */
import type { Algebra, Typed } from '../../../ir/algebra.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { Token } from './syntax/tokens.ts';
import type { Expression } from './syntax/tree.ts';
import { BOOL, Domain, type WgslType } from './types.ts';

/** An operation for floats, for signed integers, and for unsigned integers and bools. */
export type ByType = readonly [float: Opcode | null, signed: Opcode | null, unsigned: Opcode | null];

export function forType(choices: ByType, { domain }: WgslType): Opcode {
  return choices[domain & Domain.Float ? 0 : domain & Domain.Signed ? 1 : 2]!;
}

const LESS: ByType = [Op.flt, Op.ilt, Op.ult];
const GREATER_EQUAL: ByType = [Op.fge, Op.ige, Op.uge];
const TOTAL_DIVISION: ByType = [Op.fdiv, Op.idiv_total, Op.udiv_total];

const OPERATORS = new Map<Token, ByType>([
  [Token.Plus, [Op.fadd, Op.iadd, Op.iadd]],
  [Token.Minus, [Op.fsub, Op.isub, Op.isub]],
  [Token.Star, [Op.fmul, Op.imul, Op.imul]],
  [Token.Slash, [Op.fdiv, Op.idiv, Op.udiv]],
  [Token.Percent, [Op.frem, Op.irem, Op.umod]],
  [Token.And, [null, Op.iand, Op.iand]],
  [Token.Or, [null, Op.ior, Op.ior]],
  [Token.Xor, [null, Op.ixor, Op.ixor]],
  [Token.ShiftLeft, [null, Op.ishl, Op.ishl]],
  [Token.ShiftRight, [null, Op.ishr, Op.ushr]],
  [Token.Less, LESS],
  [Token.Greater, LESS],
  [Token.LessEqual, GREATER_EQUAL],
  [Token.GreaterEqual, GREATER_EQUAL],
  [Token.Equal, [Op.feq, Op.ieq, Op.ieq]],
  [Token.NotEqual, [Op.fneu, Op.ine, Op.ine]],
  [Token.AndAnd, [null, null, Op.iand]],
  [Token.OrOr, [null, null, Op.ior]],
]);

export function applyBinary<V extends Typed>(m: Algebra<V>, node: Expression, a: V, b: V): V {
  const { op, left, right } = node;
  if (left.type.columns > 1 || right.type.columns > 1) return applyToMatrix(m, op, a, b);
  const mayDivideByZero = op === Token.Slash && right.constant === null;
  const opcode = forType(mayDivideByZero ? TOTAL_DIVISION : OPERATORS.get(op)!, left.type);
  const type = node.type.numeric!;
  return op === Token.Greater || op === Token.LessEqual ? m.emit(opcode, type, b, a) : m.emit(opcode, type, a, b);
}

function applyToMatrix<V extends Typed>(m: Algebra<V>, op: Token, a: V, b: V): V {
  if (op !== Token.Star) {
    const opcode = op === Token.Plus ? Op.fadd : Op.fsub;
    return m.mat(m.columns(a).map((column, i) => m.alu(opcode, column, m.column(b, i))));
  }
  if (b.type.components === 1) return m.mat_times_scalar(a, b);
  if (a.type.components === 1) return m.mat_times_scalar(b, a);
  if (a.type.columns === 1) return m.vec_times_mat(a, b);
  return b.type.columns === 1 ? m.mat_times_vec(a, b) : m.mat_times_mat(a, b);
}

export function applyUnary<V extends Typed>(m: Algebra<V>, { op, type }: Expression, a: V): V {
  return m.emit(op !== Token.Minus ? Op.inot : type.domain & Domain.Float ? Op.fneg : Op.ineg, type.numeric!, a);
}

/** Between concrete types of one shape. */
export function applyConversion<V extends Typed>(m: Algebra<V>, value: V, from: WgslType, to: WgslType): V {
  if (from === to || (from.domain & Domain.Integer && to.domain & Domain.Integer)) return value;
  if (to.columns > 1) return m.mat(m.columns(value).map((column) => m.convert(Op.f2f, column, to.bits)));
  const type = to.numeric!;
  if (to.scalar === BOOL) {
    return m.emit(forType([Op.fneu, Op.ine, Op.ine], from), type, value, m.literal(from.scalar.numeric!, 0));
  }
  if (from.scalar === BOOL) return m.emit(forType([Op.b2f, Op.b2i, Op.b2i], to), type, value);
  const opcode =
    to.domain & Domain.Float ? forType([Op.f2f, Op.i2f, Op.u2f], from) : forType([null, Op.f2i, Op.f2u], to);
  return m.emit(opcode, type, value);
}
