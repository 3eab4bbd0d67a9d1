/** What the operators and conversions do, written once for constants and for instructions. */
import type { Algebra, Typed } from '../../../ir/algebra.ts';
import * as Op from '../../../ir/ops.ts';
import { convert, type Family, matrixProduct, OPERATORS, opcodeFor, perColumn } from '../../source/operators.ts';
import { SPELLINGS, Token } from './syntax/tokens.ts';
import type { Expression } from './syntax/tree.ts';
import { Domain, type WgslType } from './types.ts';

const TOTAL_DIVISION: Family = [Op.fdiv, Op.idiv_total, Op.udiv_total];

/** By the token of a binary operator. */
const FAMILIES = SPELLINGS.slice(0, Token.Assign).map(
  (spelling): Family => (spelling === '%' ? [Op.frem, Op.irem, Op.umod] : OPERATORS[spelling]),
);

export function applyBinary<V extends Typed>(m: Algebra<V>, node: Expression, a: V, b: V): V {
  const { op, left, right } = node;
  const type = node.type.numeric!;
  const mayDivideByZero = op === Token.Slash && right.constant === null;
  const opcode = opcodeFor(mayDivideByZero ? TOTAL_DIVISION : FAMILIES[op], left.type.numeric!);
  if (left.type.columns > 1 || right.type.columns > 1) {
    return op === Token.Star ? matrixProduct(m, type, a, b) : perColumn(m, opcode, a, b);
  }
  return op === Token.Greater || op === Token.LessEqual ? m.emit(opcode, type, b, a) : m.emit(opcode, type, a, b);
}

export function applyUnary<V extends Typed>(m: Algebra<V>, { op, type }: Expression, a: V): V {
  return m.emit(op !== Token.Minus ? Op.inot : type.domain & Domain.Float ? Op.fneg : Op.ineg, type.numeric!, a);
}

/** Between concrete types of one shape. */
export function applyConversion<V extends Typed>(m: Algebra<V>, value: V, from: WgslType, to: WgslType): V {
  return from.domain & Domain.Integer && to.domain & Domain.Integer
    ? value
    : convert(m, value, from.numeric!, to.numeric!);
}
