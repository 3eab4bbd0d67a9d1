/** What GLSL's operators and constructors compute. It is written against `Algebra`, so it both folds and builds IR. */
import type { Algebra, Typed } from '../../../ir/algebra.ts';
import * as Op from '../../../ir/ops.ts';
import { appendChannel } from '../../../ir/swizzle.ts';
import { BOOL, scalarOf, type Type, vectorOf } from '../../../ir/types.ts';
import { convert, type Family, matrixProduct, OPERATORS, opcodeFor, perColumn } from '../../source/operators.ts';
import { PUNCTUATION, Tok } from './preprocess/tokens.ts';
import type { Node } from './tree.ts';

/** For the binary operators from `Times` to `Or`. */
const FAMILIES = PUNCTUATION.slice(Tok.Times - Tok.LeftParen, Tok.Assign - Tok.LeftParen).map(
  (spelling): Family => (spelling === '%' ? [Op.fmod, Op.imod, Op.umod] : OPERATORS[spelling]),
);

export function unary<V extends Typed>(m: Algebra<V>, operator: Tok, type: Type, a: V): V {
  if (operator === Tok.Plus) return a;
  if (type.columns > 1) return m.mat(m.columns(a).map((column) => m.fneg(column)));
  return m.emit(operator !== Tok.Minus ? Op.inot : type.base === 'float' ? Op.fneg : Op.ineg, type, a);
}

/** Applies a binary operator to each component. `operand` tells how the bits are read. */
export function perComponent<V extends Typed>(m: Algebra<V>, operator: Tok, type: Type, operand: Type, a: V, b: V): V {
  const op = opcodeFor(FAMILIES[operator - Tok.Times], operand);
  if (type.columns > 1) return perColumn(m, op, a, b);
  return operator === Tok.Greater || operator === Tok.LessEqual ? m.emit(op, type, b, a) : m.emit(op, type, a, b);
}

/** `==` or `!=` of two scalars, vectors or matrices, as one boolean. */
export function compare<V extends Typed>(m: Algebra<V>, operator: Tok, operand: Type, a: V, b: V): V {
  const { components, columns } = operand;
  if (columns > 1) {
    const type = vectorOf(operand, components);
    const results = m.columns(a).map((column, i) => compare(m, operator, type, column, m.column(b, i)));
    return combine(m, operator, results);
  }
  const each = perComponent(m, operator, vectorOf(BOOL, components), operand, a, b);
  return components === 1 ? each : m.emit(operator === Tok.Equal ? Op.ball : Op.bany, BOOL, each);
}

/** The comparison of a whole, from those of its parts. */
export function combine<V extends Typed>(m: Algebra<V>, operator: Tok, parts: V[]): V {
  return parts.reduce((all, part) => m.emit(operator === Tok.Equal ? Op.iand : Op.ior, BOOL, all, part));
}

/** The value of a node that has an operator and two operands, given theirs. */
export function binary<V extends Typed>(m: Algebra<V>, node: Node, a: V, b: V): V {
  const { type, detail: operator } = node;
  const left = node.a.type;
  const right = node.b.type;
  if (operator === Tok.Equal || operator === Tok.NotEqual) return compare(m, operator, left, a, b);
  const isProduct = operator === Tok.Times && left.columns + right.columns > 2;
  return isProduct ? matrixProduct(m, type, a, b) : perComponent(m, operator, type, left, a, b);
}

/** `count` components in a row, from `first` on. */
export function slice<V extends Typed>(m: Algebra<V>, value: V, first: number, count: number): V {
  let swizzle = 0;
  for (let i = 0; i < count; i++) swizzle = appendChannel(swizzle, first + i);
  return m.swizzle(value, swizzle);
}

/** The value of a constructor of a scalar, a vector, a matrix or a buffer reference, given those of its arguments. */
export function construct<V extends Typed>(m: Algebra<V>, { type, list }: Node, values: V[]): V {
  if (values.length === 0) return m.literal(type, 0);
  const from = list[0].type;
  if (type.kind === 'pointer' || from.kind === 'pointer') {
    return from.bits === type.bits ? values[0] : m.bitcast(values[0], type.bits);
  }
  if (values.length === 1 && from.components === 1) {
    const scalar = convert(m, values[0], from, type);
    if (type.columns === 1) return m.splat(scalar, type.components);
    return m.mat(Array.from({ length: type.columns }, (_, i) => m.vec(diagonalCells(m, type, i, 0, scalar))));
  }
  if (from.columns > 1 && type.columns > 1) return resizeMatrix(m, values[0], from, type);

  const columns: V[] = [];
  let parts: V[] = [];
  let filled = 0;
  for (let i = 0; i < values.length; i++) {
    const source = list[i].type;
    for (let index = 0; index < source.columns && columns.length < type.columns; index++) {
      const vector = source.columns === 1 ? values[i] : m.column(values[i], index);
      for (let used = 0; used < source.components && columns.length < type.columns; ) {
        const count = Math.min(source.components - used, type.components - filled);
        parts.push(convert(m, slice(m, vector, used, count), source, type));
        used += count;
        filled += count;
        if (filled < type.components) continue;
        if (type.columns === 1) return m.vec(parts);
        columns.push(m.vec(parts));
        parts = [];
        filled = 0;
      }
    }
  }
  return m.mat(columns);
}

/** The cells from `firstRow` on of a column of the matrix that has `diagonal` on its diagonal. */
function diagonalCells<V extends Typed>(m: Algebra<V>, type: Type, column: number, firstRow: number, diagonal: V): V[] {
  const zero = m.literal(scalarOf(type), 0);
  return Array.from({ length: type.components - firstRow }, (_, i) => (firstRow + i === column ? diagonal : zero));
}

/** Keeps the cells that both matrices have, and takes the others from the identity. */
function resizeMatrix<V extends Typed>(m: Algebra<V>, matrix: V, from: Type, to: Type): V {
  if (from === to) return matrix;
  const one = m.literal(scalarOf(to), 1);
  const columns: V[] = [];
  for (let i = 0; i < to.columns; i++) {
    const rows = i < from.columns ? Math.min(from.components, to.components) : 0;
    const kept = rows === 0 ? [] : [convert(m, slice(m, m.column(matrix, i), 0, rows), from, to)];
    columns.push(m.vec(rows === to.components ? kept : [...kept, ...diagonalCells(m, to, i, rows, one)]));
  }
  return m.mat(columns);
}
