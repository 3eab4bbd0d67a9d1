/** Types the operators, and inserts the implicit conversions. */

import type { Span } from '../../../../ir/diagnostics.ts';
import { MAX_SPLIT_VALUES, PART_WEIGHT } from '../../../../ir/limits.ts';
import {
  BOOL,
  holdsHandle,
  holdsUnsizedArray,
  I32,
  leafCount,
  numericType,
  scalarOf,
  type Type,
  U64,
  vectorOf,
} from '../../../../ir/types.ts';
import { ARRAY_VALUES, feature, INTEGERS } from '../dialect.ts';
import { punctuation, Tok } from '../preprocess/tokens.ts';
import { Fact, gathering, Kind, literal, type Node, operation, preferringInteger } from '../tree.ts';
import {
  aType,
  contains,
  conversionCost,
  conversionHint,
  equalTypes,
  isInteger,
  NO_CONVERSION,
  scalarConversionCost,
  typeName,
} from '../types.ts';
import type { Parser } from './parser.ts';
import { markWritten } from './permissions.ts';

const POINTER_ARITHMETIC = feature('EXT_buffer_reference2');

/** The node as a `type` of the same shape. Whether that is allowed is the caller's concern. */
export function converted(node: Node, type: Type): Node {
  if (node.type === type || type.shape === 0) return node;
  if (node.kind === Kind.Literal && type.base === 'float' && node.type.base !== 'float' && node.type.bits <= 32) {
    return literal(type, node.data as number, node.span);
  }
  return gathering(Kind.Construct, type, node.span, [node]);
}

/** Converts a value for a place that needs `type`. `what` is the place: `the result`. */
export function convertedFor(p: Parser, node: Node, type: Type, what: string): Node {
  if (node.type === type) return node;
  if (conversionCost(p.dialect, node.type, type) !== NO_CONVERSION) return converted(node, type);
  if (preferringInteger(node).type === type) return preferringInteger(node);
  const { kind, components } = node.type;
  const canConstruct =
    type.kind === 'numeric' && kind === 'numeric' && (components >= type.components || components === 1);
  const hint = canConstruct ? `; convert it with ${typeName(type)}(...)` : '';
  return p.fail(node.span, `${what} needs ${aType(type)}, not ${aType(node.type)}${hint}`);
}

export function checkCondition(p: Parser, condition: Node): Node {
  if (condition.type !== BOOL) p.fail(condition.span, `a condition must be a 'bool', not ${aType(condition.type)}`);
  return condition;
}

/** Checks that a struct or an array may be assigned, compared or chosen as a whole. */
export function checkWhole(p: Parser, type: Type, span: Span): void {
  if (holdsHandle(type) || holdsUnsizedArray(type) || (type.kind === 'struct' && type.block)) {
    p.fail(span, `${aType(type)} cannot be used as a whole`);
  }
  if (type.kind === 'array' || (p.dialect.es && contains(type, ({ kind }) => kind === 'array'))) {
    p.require(ARRAY_VALUES, span, 'using an array as a whole');
  }
}

const isNumber = (type: Type): boolean => type.kind === 'numeric' && type.bits > 1;

export function unaryOperation(p: Parser, operator: Tok, span: Span, operand: Node): Node {
  const { type } = operand;
  if (operator === Tok.Complement) p.require(INTEGERS, span, "'~'");
  const fits = operator === Tok.Not ? type === BOOL : operator === Tok.Complement ? isInteger(type) : isNumber(type);
  if (!fits) p.fail(span, `'${punctuation(operator)}' does not apply to ${aType(type)}`);
  if (operator === Tok.Minus && operand.kind === Kind.Literal) {
    if (type.base === 'float') return literal(type, -(operand.data as number), span);
    if (type === I32) return literal(type, -(operand.data as number) | 0, span);
  }
  return operation(Kind.Unary, type, span, operator, operand);
}

export function binaryOperation(p: Parser, operator: Tok, span: Span, left: Node, right: Node): Node {
  const { type } = left;
  // Most operations are arithmetic on two floats or vectors of one type.
  if (
    type === right.type &&
    type.base === 'float' &&
    type.columns === 1 &&
    operator <= Tok.Minus &&
    operator !== Tok.Remainder
  ) {
    return operation(Kind.Binary, type, span, operator, left, right);
  }
  const node = typedOperation(p, operator, span, left, right);
  if (node !== null) return node;
  const operands = `'${typeName(type)}' and '${typeName(right.type)}'`;
  return p.fail(
    span,
    `'${punctuation(operator)}' does not apply to ${operands}${hintOn(p, operator, type, right.type)}`,
  );
}

function hintOn(p: Parser, operator: Tok, left: Type, right: Type): string {
  if (!isNumber(left) || !isNumber(right)) return '';
  if (operator === Tok.Remainder && left.base === 'float') return "; use 'mod'";
  if (operator >= Tok.Less && operator <= Tok.GreaterEqual && left.components > 1) return "; use 'lessThan' or its kin";
  return left.base === right.base ? '' : conversionHint(p.dialect);
}

function typedOperation(p: Parser, operator: Tok, span: Span, left: Node, right: Node): Node | null {
  if (operator >= Tok.And) {
    if (left.type !== BOOL || right.type !== BOOL) return null;
    return operation(operator === Tok.Xor ? Kind.Binary : Kind.Logical, BOOL, span, operator, left, right);
  }
  const isEquality = operator === Tok.Equal || operator === Tok.NotEqual;
  if (!isNumber(left.type) || !isNumber(right.type)) {
    if (!isEquality) return left.type.kind === 'pointer' ? offsetPointer(p, operator, span, left, right) : null;
    if (!equalTypes(left.type, right.type) || left.type.kind === 'void') return null;
    if (left.type.shape === 0) checkWhole(p, left.type, span);
    if (leafCount(left.type) > MAX_SPLIT_VALUES) {
      p.fail(span, `more than ${MAX_SPLIT_VALUES} values cannot be compared at once`);
    }
    p.module.latest = span;
    p.module.grow(PART_WEIGHT * leafCount(left.type));
    return operation(Kind.Binary, BOOL, span, operator, left, right);
  }
  if (operator === Tok.Remainder || (operator >= Tok.ShiftLeft && operator <= Tok.BitOr)) {
    p.require(INTEGERS, span, `'${punctuation(operator)}'`);
    if (!isInteger(left.type) || !isInteger(right.type)) return null;
  }
  if (operator === Tok.ShiftLeft || operator === Tok.ShiftRight) {
    if (right.type.components !== 1 && right.type.components !== left.type.components) return null;
    const shift = operation(Kind.Binary, left.type, span, operator, left, right);
    shift.precision = left.precision;
    return shift;
  }
  const scalar = commonScalar(p, left.type, right.type);
  if (scalar === null) return null;
  const a = converted(left, withScalar(left.type, scalar));
  const b = converted(right, withScalar(right.type, scalar));
  if (operator >= Tok.Less) {
    const fits = a.type === b.type && (isEquality || a.type.components === 1);
    return fits ? operation(Kind.Binary, BOOL, span, operator, a, b) : null;
  }
  const type = arithmeticType(operator, a.type, b.type);
  return type === null ? null : operation(Kind.Binary, type, span, operator, a, b);
}

function withScalar(type: Type, { base, bits }: Type): Type {
  return type.base === base && type.bits === bits ? type : numericType(base, bits, type.components, type.columns);
}

/** Whichever of the two has components that the other's convert to. */
function commonScalar(p: Parser, a: Type, b: Type): Type | null {
  if (scalarConversionCost(p.dialect, b, a) !== NO_CONVERSION) return a;
  return scalarConversionCost(p.dialect, a, b) !== NO_CONVERSION ? b : null;
}

function arithmeticType(operator: Tok, a: Type, b: Type): Type | null {
  if (a.components === 1) return b;
  if (b.components === 1) return a;
  if (operator !== Tok.Times || a.columns + b.columns === 2) return a === b ? a : null;
  if (a.columns === 1) return a.components === b.components ? vectorOf(a, b.columns) : null;
  return a.columns === b.components ? numericType('float', a.bits, a.components, b.columns) : null;
}

/** A buffer reference plus or minus a number of blocks. */
function offsetPointer(p: Parser, operator: Tok, span: Span, pointer: Node, count: Node): Node | null {
  const { type } = pointer;
  if ((operator !== Tok.Plus && operator !== Tok.Minus) || !isInteger(count.type) || count.type.components > 1) {
    return null;
  }
  p.require(POINTER_ARITHMETIC, span, 'arithmetic on a buffer reference');
  // A block with a refused member has NaN for its size.
  const size = literal(U64, BigInt(p.referenceSizes.get(type) || 0), span);
  return operation(
    Kind.Binary,
    type,
    span,
    operator,
    pointer,
    operation(Kind.Binary, U64, span, Tok.Times, converted(count, U64), size),
  );
}

export function conditional(p: Parser, span: Span, condition: Node, first: Node, second: Node): Node {
  checkCondition(p, condition);
  const type = conversionCost(p.dialect, second.type, first.type) === NO_CONVERSION ? second.type : first.type;
  if (conversionCost(p.dialect, first.type, type) === NO_CONVERSION) {
    p.fail(span, `the two results of '?:' differ: '${typeName(first.type)}' and '${typeName(second.type)}'`);
  }
  if (type.shape === 0) checkWhole(p, type, span);
  const node = operation(Kind.Select, type, span, 0, condition, converted(first, type));
  node.inherit(second).c = converted(second, type);
  return node;
}

function writing(kind: Kind, span: Span, operator: Tok, target: Node, value: Node): Node {
  const node = operation(kind, target.type, span, operator, target, value);
  node.facts |= Fact.Varies | Fact.HasEffects;
  if (kind === Kind.Assign) node.precision = target.precision;
  return node;
}

export function assignment(p: Parser, operator: Tok, span: Span, target: Node, value: Node): Node {
  markWritten(p, target);
  const { type } = target;
  if (operator === Tok.Assign) {
    if (type.shape === 0) checkWhole(p, type, span);
    return writing(Kind.Assign, span, operator, target, convertedFor(p, value, type, 'this assignment'));
  }
  const result = binaryOperation(p, operator - Tok.TimesAssign + Tok.Times, span, target, value);
  if (result.type !== type) {
    p.fail(span, `'${punctuation(operator)}' gives ${aType(result.type)}, which does not fit ${aType(type)}`);
  }
  return writing(Kind.Update, span, result.detail, target, result.b);
}

/** `++` or `--`, before or after. */
export function step(p: Parser, kind: Kind, operator: Tok, span: Span, target: Node): Node {
  if (!isNumber(target.type)) p.fail(span, `'${punctuation(operator)}' does not apply to ${aType(target.type)}`);
  markWritten(p, target);
  return writing(
    kind,
    span,
    operator === Tok.Increment ? Tok.Plus : Tok.Minus,
    target,
    literal(scalarOf(target.type), 1, span),
  );
}
