/** The typing rules of unary and binary operators, and the errors that constant operands can raise. */
import { evaluator } from '../../../../ir/evaluate.ts';
import { applyBinary, applyUnary } from '../arithmetic.ts';
import {
  type Constant,
  EvaluationError,
  fitsInteger,
  fromDatum,
  outOfRange,
  type Scalar,
  toDatum,
} from '../constants.ts';
import { isComparison, isShortCircuit } from '../syntax/parse-expressions.ts';
import { SPELLINGS, Token } from '../syntax/tokens.ts';
import { chainStart, type Expression, Phase } from '../syntax/tree.ts';
import {
  ABSTRACT_INT,
  BOOL,
  commonScalar,
  concrete,
  converts,
  Domain,
  shaped,
  U32,
  type WgslType,
  withScalar,
} from '../types.ts';
import type { Checker } from './checker.ts';
import { checkValue } from './expressions.ts';

/** The operators that can overflow an abstract integer, with unbounded results. */
const EXACT = new Map<Token, (a: bigint, b: bigint) => bigint>([
  [Token.Plus, (a, b) => a + b],
  [Token.Minus, (a, b) => a - b],
  [Token.Star, (a, b) => a * b],
  [Token.Slash, (a, b) => a / b],
  [Token.ShiftLeft, (a, b) => a << (b < 64n ? b : 64n)],
  [Token.ShiftRight, (a, b) => a >> b],
]);

export function checkUnary(c: Checker, node: Expression): void {
  const { op, left } = node;
  const type = checkValue(c, left);
  const domain = op === Token.Minus ? Domain.Signed : op === Token.Not ? Domain.Bool : Domain.Integer;
  if (!type.isOf(domain)) c.fail(node, `there is no operator '${SPELLINGS[op]}' for ${type.name}`);
  node.type = type;
  node.phase = left.phase;
  if (left.constant !== null) c.fold(node, type, () => foldUnary(node, left.constant as Scalar[]));
}

function foldUnary(node: Expression, operand: readonly Scalar[]): Constant {
  const { op, type } = node;
  if (op === Token.Minus && type.domain & Domain.Float) return operand.map((value) => -value);
  if (op === Token.Minus && type.scalar === ABSTRACT_INT) {
    return operand.map((value) => BigInt.asIntN(64, -(value as bigint)));
  }
  return fromDatum(applyUnary(evaluator, node, toDatum(operand, type)), type);
}

function abstractInteger(value: bigint): bigint {
  if (fitsInteger(value, ABSTRACT_INT)) return value;
  throw outOfRange(value, ABSTRACT_INT);
}

export function checkBinary(c: Checker, last: Expression): void {
  let node = chainStart(last);
  checkValue(c, node.left);
  for (; ; node = node.outer!) {
    if (isShortCircuit(node.op)) checkShortCircuit(c, node);
    else {
      checkValue(c, node.right);
      checkOperator(c, node);
    }
    if (node === last) return;
  }
}

function checkShortCircuit(c: Checker, node: Expression): void {
  const { op, left, right } = node;
  const { isConditional, isUnevaluated } = c;
  const isDecided = left.type === BOOL && left.constant?.[0] === (op === Token.OrOr ? 1 : 0);
  c.isConditional = true;
  c.isUnevaluated ||= isDecided;
  checkValue(c, right);
  c.isConditional = isConditional;
  c.isUnevaluated = isUnevaluated;
  if (left.type !== BOOL || right.type !== BOOL) refuse(c, node);
  node.type = BOOL;
  // As in Tint, a right side that is never evaluated need not be constant.
  node.phase = isDecided ? Phase.Constant : Math.max(left.phase, right.phase);
  if (node.phase === Phase.Constant) node.constant = isDecided ? left.constant : right.constant;
}

function refuse(c: Checker, { op, left, right, span }: Expression): never {
  return c.fail({ span }, `there is no operator '${SPELLINGS[op]}' for ${left.type.name} and ${right.type.name}`);
}

/** Checks a binary operator whose operands are checked. */
export function checkOperator(c: Checker, node: Expression): void {
  const { op, left, right } = node;
  node.phase = Math.max(left.phase, right.phase);
  if (left.type.numeric === null || right.type.numeric === null) refuse(c, node);
  const isShift = op === Token.ShiftLeft || op === Token.ShiftRight;
  node.type = (isShift ? shiftType(c, node) : operatorType(c, node)) ?? refuse(c, node);
  if (right.constant === null) return;
  const problem = node.type.domain & Domain.Integer ? problemWithOperands(node) : null;
  if (problem !== null && !c.isUnevaluated) c.fail(node, problem);
  if (left.constant === null) return;
  c.fold(node, node.type, () => {
    if (problem !== null) throw new EvaluationError(problem);
    return foldBinary(node);
  });
}

function shiftType(c: Checker, node: Expression): WgslType | null {
  const { left, right } = node;
  const countType = shaped(U32, left.type.width);
  if (!left.type.isOf(Domain.Integer) || !converts(right.type, countType)) return null;
  c.coerce(right, countType);
  if (node.phase !== Phase.Constant) c.coerce(left, concrete(left.type));
  return left.type;
}

function operatorType(c: Checker, { op, left, right }: Expression): WgslType | null {
  const hasMatrix = left.type.columns > 1 || right.type.columns > 1;
  const scalar = commonScalar(left.type.scalar, right.type.scalar, hasMatrix ? Domain.Float : domainOf(op));
  if (scalar === null) return null;
  const a = withScalar(left.type, scalar);
  const b = withScalar(right.type, scalar);
  const type = hasMatrix ? matrixResult(op, a, b) : vectorResult(op, a, b);
  if (type === null) return null;
  c.coerce(left, a);
  c.coerce(right, b);
  return type;
}

function domainOf(op: Token): Domain {
  if (op === Token.Equal || op === Token.NotEqual) return Domain.Any;
  if (op === Token.And || op === Token.Or) return Domain.Integer | Domain.Bool;
  return op === Token.Xor ? Domain.Integer : Domain.Number;
}

function vectorResult(op: Token, a: WgslType, b: WgslType): WgslType | null {
  if (a === b) return isComparison(op) ? shaped(BOOL, a.width) : a;
  if (op > Token.Percent) return null;
  return a.width === 1 ? b : b.width === 1 ? a : null;
}

function matrixResult(op: Token, a: WgslType, b: WgslType): WgslType | null {
  if (op !== Token.Star) return a === b && op <= Token.Minus ? a : null;
  if (a.width === 1) return b;
  if (b.width === 1) return a;
  if (a.length !== b.width) return null;
  return a.columns === 1 ? shaped(a, b.columns) : shaped(a, a.width, b.columns);
}

/** Each pair of components of two constants, of which either may be a scalar. */
function pairs({ left, right, type }: Expression): [bigint, bigint][] {
  const at = (constant: Constant, i: number): bigint => BigInt((constant[i] ?? constant[0]) as Scalar);
  return Array.from({ length: type.width }, (_, i) => [at(left.constant!, i), at(right.constant!, i)]);
}

/** What is wrong with an integer operator whose right side is constant. */
function problemWithOperands(node: Expression): string | null {
  const { op, left, right, type } = node;
  const values = right.constant as Scalar[];
  if (op === Token.Slash || op === Token.Percent) {
    if (values.some((value) => Number(value) === 0)) return 'this divides by zero';
    const overflows = ([a, b]: bigint[]): boolean => b === -1n && !fitsInteger(-a, type.scalar);
    return left.constant !== null && pairs(node).some(overflows)
      ? `the quotient does not fit ${type.scalar.name}`
      : null;
  }
  if ((op !== Token.ShiftLeft && op !== Token.ShiftRight) || type.isAbstract) return null;
  if (values.some((count) => count >= type.bits)) return `a shift count must be less than ${type.bits}`;
  if (op === Token.ShiftRight || left.constant === null) return null;
  return pairs(node).every(([a, b]) => fitsInteger(a << b, type.scalar))
    ? null
    : `this shift overflows ${type.scalar.name}`;
}

function foldBinary(node: Expression): Constant {
  const { op, left, right, type } = node;
  const exact = type.scalar === ABSTRACT_INT ? EXACT.get(op) : undefined;
  if (exact !== undefined) return pairs(node).map(([a, b]) => abstractInteger(exact(a, b)));
  const result = applyBinary(evaluator, node, toDatum(left.constant!, left.type), toDatum(right.constant!, right.type));
  return fromDatum(result, type);
}
