/** Makes the IR of expressions. Operands are evaluated from left to right. */
import { type Datum, encode } from '../../../../ir/bits.ts';
import { type Deref, Flag, type Value } from '../../../../ir/instr.ts';
import * as Op from '../../../../ir/ops.ts';
import { appendChannel, componentOf, componentsOf, maskOf } from '../../../../ir/swizzle.ts';
import { type ArrayType, childCount, childType, I32, type PointerType, type Type, U32 } from '../../../../ir/types.ts';
import { copyStored, loadStored, toStored } from '../../../../passes/interface/stored-booleans.ts';
import { fold, foldInteger } from '../fold.ts';
import { binary, combine, compare, construct, unary } from '../operations.ts';
import { constantsOf } from '../parse/constants.ts';
import { sized } from '../parse/sizes.ts';
import { Tok } from '../preprocess/tokens.ts';
import { type Definition, Fact, Is, Kind, type Node, qualifiersOf } from '../tree.ts';
import { emitCall } from './calls.ts';
import type { Emitter } from './emitter.ts';
import { emitStatement } from './statements.ts';
import { placeOfGlobal } from './variables.ts';

/** How many operations an operand may have and still be computed whether it is needed or not. */
const CHEAP_OPERATIONS = 4;

/** The value of an expression whose type is a scalar, a vector, a matrix or a buffer reference. */
export function emitValue(e: Emitter, node: Node): Value {
  const { kind, type } = node;
  if (kind === Kind.Literal) return e.module.scalar(type, encode(node.data as number, type));
  if (node.isKnown && !isOfLiterals(node)) return e.module.constant(type, (fold(node) as Datum).constant);
  switch (kind) {
    case Kind.Variable: {
      const { ir } = node.definition;
      return ir !== null && ir.op.kind !== 'deref' ? ir : load(e, node, emitPlace(e, node));
    }
    case Kind.Swizzle: {
      const whole = emitValue(e, node.a);
      return e.at(node).swizzle(whole, node.detail);
    }
    case Kind.Member:
      return load(e, node, emitPlace(e, node));
    case Kind.Index:
      return emitElement(e, node);
    case Kind.Unary: {
      const operand = emitValue(e, node.a);
      return unary(e.at(node), node.detail, type, operand);
    }
    case Kind.Binary:
    case Kind.Logical:
      return isOperator(node.a) ? emitChain(e, node) : emitOperator(e, node, null);
    case Kind.Construct: {
      const values = emitValues(e, node.list);
      return construct(e.at(node), node, values);
    }
    case Kind.Call:
      return emitCall(e, node, null);
    case Kind.Assign:
    case Kind.Update:
    case Kind.PostUpdate:
      return emitAssignment(e, node);
    case Kind.Select:
      return emitSelect(e, node);
    case Kind.Sequence:
      return emitValue(e, emitLeading(e, node));
    default:
      return emitLength(e, node);
  }
}

/** Whether it is a constructor that converts nothing, such as `vec3(0.0)`, which the builder folds faster. */
function isOfLiterals({ kind, list, type: { base, bits } }: Node): boolean {
  if (kind !== Kind.Construct) return false;
  for (const { kind, type } of list) {
    if (kind !== Kind.Literal || type.base !== base || type.bits !== bits) return false;
  }
  return true;
}

export function emitValues(e: Emitter, nodes: Node[]): Value[] {
  const values = new Array<Value>(nodes.length);
  for (let i = 0; i < nodes.length; i++) values[i] = emitValue(e, nodes[i]);
  return values;
}

/** Runs all of a sequence but its last part, which it returns. */
function emitLeading(e: Emitter, { list }: Node): Node {
  for (let i = 0; i < list.length - 1; i++) emitStatement(e, list[i]);
  return list[list.length - 1];
}

function load(e: Emitter, node: Node, place: Deref): Value {
  return loadStored(e.at(node), place, node.type);
}

/** Whether an expression names memory, and not a value that was never stored. */
function isInMemory(node: Node): boolean {
  if (node.kind === Kind.Variable) return node.definition.ir === null || node.definition.ir.op.kind === 'deref';
  return node.kind === Kind.Member || (node.kind === Kind.Index && node.a.type.kind === 'array');
}

function emitElement(e: Emitter, node: Node): Value {
  const { a: whole, b: index, type } = node;
  if (whole.type.kind === 'array' || (whole.type.columns > 1 && !index.isKnown)) {
    return load(e, node, emitPlace(e, node));
  }
  // The index may write to the vector, which is read afterwards, as an array would be.
  if (index.facts & Fact.HasEffects) return load(e, node, emitPlace(e, node));
  if (whole.type.columns > 1 && isInMemory(whole)) return load(e, node, emitPlace(e, node));
  const value = emitValue(e, whole);
  if (whole.type.columns > 1) return e.at(node).column(value, foldInteger(index));
  const position = emitValue(e, index);
  return e.at(node).emit(Op.vector_extract, type, value, position);
}

function emitLength(e: Emitter, node: Node): Value {
  const array = emitPlace(e, node.a);
  const { length, specLength } = array.type as ArrayType;
  const b = e.plain(node);
  return specLength ?? (length > 0 ? b.int(length) : b.emit(Op.mov, I32, b.intrinsic(Op.array_length, U32, [array])));
}

const isOperator = ({ kind, isKnown }: Node): boolean => (kind === Kind.Binary || kind === Kind.Logical) && !isKnown;

/** Goes along the left operands in a loop, since a sum may have thousands of terms. */
function emitChain(e: Emitter, last: Node): Value {
  const nodes: Node[] = [];
  for (let node = last; isOperator(node); node = node.a) nodes.push(node);
  let value: Value | null = null;
  for (let i = nodes.length - 1; i >= 0; i--) value = emitOperator(e, nodes[i], value);
  return value!;
}

function emitOperator(e: Emitter, node: Node, given: Value | null): Value {
  if (node.a.type.shape === 0) {
    const left = node.b.facts & Fact.HasEffects ? emitCopy(e, node.a) : emitPlace(e, node.a);
    return compareWhole(e, node, node.a.type, left, emitPlace(e, node.b));
  }
  const left = given ?? emitValue(e, node.a);
  if (node.kind === Kind.Logical && costOf(node.b, CHEAP_OPERATIONS) > CHEAP_OPERATIONS) {
    const right = (): Value => emitValue(e, node.b);
    const b = e.plain(node);
    return node.detail === Tok.And
      ? b.conditional(left, right, () => b.bool(false))
      : b.conditional(left, () => b.bool(true), right);
  }
  const right = emitValue(e, node.b);
  return binary(e.at(node), node, left, right);
}

function compareWhole(e: Emitter, node: Node, type: Type, left: Deref, right: Deref): Value {
  const b = e.at(node);
  if (type.shape !== 0) return compare(b, node.detail, type, loadStored(b, left, type), loadStored(b, right, type));
  const parts = Array.from({ length: childCount(type) }, (_, i) =>
    compareWhole(e, node, childType(type, i), b.child(left, i), b.child(right, i)),
  );
  return combine(b, node.detail, parts);
}

/** How many operations an expression takes; more than `limit` if they are many, or not safe to run unasked. */
function costOf(node: Node, limit: number): number {
  const { kind, a, b } = node;
  if (node.isKnown) return 0;
  if (limit < 0) return 1;
  if (kind === Kind.Variable) {
    return node.definition.mode === 'ssbo' || node.definition.mode === 'shared' ? limit + 1 : 0;
  }
  if (kind === Kind.Swizzle || kind === Kind.Member || (kind === Kind.Index && b.isKnown)) return costOf(a, limit);
  if (kind === Kind.Unary) return costOf(a, limit - 1) + 1;
  const divides = node.type.base !== 'float' && (node.detail === Tok.Divide || node.detail === Tok.Remainder);
  if ((kind !== Kind.Binary && kind !== Kind.Logical) || divides || a.type.columns !== 1 || b.type.columns !== 1) {
    return limit + 1;
  }
  return costOf(a, limit - 1) + costOf(b, limit - 1) + 1;
}

function emitSelect(e: Emitter, node: Node): Value {
  const { type, b: first, c: second } = node;
  const condition = emitValue(e, node.a);
  if (condition.isConstant) return emitValue(e, condition.uintAt() ? first : second);
  if (type.columns === 1 && costOf(first, 1) <= 1 && costOf(second, 1) <= 1) {
    const values = emitValues(e, [first, second]);
    return e.at(node).emit(Op.bcsel, type, condition, values[0], values[1]);
  }
  const phi = e.plain(node).conditional(
    condition,
    () => emitValue(e, first),
    () => emitValue(e, second),
  );
  phi.flags |= e.at(node).flags & Flag.Relaxed;
  return phi;
}

// Memory

/** The memory that an expression names. A value that is in none is put in a temporary. */
export function emitPlace(e: Emitter, node: Node): Deref {
  switch (node.kind) {
    case Kind.Variable: {
      const place = placeOfVariable(e, node.definition, node);
      return place.op.kind === 'deref' ? place : emitCopy(e, node);
    }
    case Kind.Member: {
      const whole = emitPlace(e, node.a);
      return e.plain(node).member(whole, node.detail);
    }
    case Kind.Index: {
      const whole = emitPlace(e, node.a);
      const index = emitValue(e, node.b);
      const element = e.plain(node).element(whole, index);
      if (node.b.facts & Fact.NonUniform && !index.isConstant) element.flags |= Flag.NonUniform;
      return element;
    }
    case Kind.Swizzle: {
      if (node.type.components > 1) return emitCopy(e, node);
      const whole = emitPlace(e, node.a);
      return whole.type.components === 1 ? whole : e.plain(node).element(whole, componentOf(node.detail, 0));
    }
    case Kind.Dereference: {
      const address = emitValue(e, node.a);
      return e.plain(node).cast(address, (node.a.type as PointerType).pointee);
    }
    case Kind.Sequence:
      return emitPlace(e, emitLeading(e, node));
    case Kind.Assign:
      return node.type.shape === 0 ? emitWholeAssignment(e, node) : emitCopy(e, node);
    default:
      return node.isKnown && node.type.kind === 'array' ? constantTable(e, node) : emitCopy(e, node);
  }
}

function placeOfVariable(e: Emitter, variable: Definition, at: Node): Deref {
  if (variable.ir !== null) return variable.ir;
  if (variable.mode !== 'function_temp') return placeOfGlobal(e, variable, at);
  variable.ir = e.local(variable, sizedType(e, variable));
  return variable.ir;
}

function sizedType(e: Emitter, { type }: Definition): Type {
  return type.kind === 'array' ? sized(e.unit, type) : type;
}

function constantTable(e: Emitter, node: Node): Deref {
  const table = e.module.addVariable('', node.type, 'constant');
  table.initializer = constantsOf(e.module, fold(node));
  return table.deref;
}

/** A new temporary that holds the value of an expression. */
export function emitCopy(e: Emitter, node: Node): Deref {
  const copy = e.temporary(node.type, node.precision);
  emitInto(e, node, copy);
  return copy;
}

/** Sets memory that the expression does not read. */
export function emitInto(e: Emitter, node: Node, target: Deref): void {
  const { kind, list, type } = node;
  if (type.shape !== 0) {
    const value = emitValue(e, node);
    e.plain(node).store(target, value);
  } else if (kind === Kind.Construct && list.length === 0) e.storeZero(target);
  else if (kind === Kind.Construct && !(node.isKnown && type.kind === 'array')) {
    for (let i = 0; i < list.length; i++) emitInto(e, list[i], e.plain(node).child(target, i));
  } else if (kind === Kind.Call) emitCall(e, node, target);
  else if (kind === Kind.Select) {
    const condition = emitValue(e, node.a);
    e.plain(node).if(
      condition,
      () => emitInto(e, node.b, target),
      () => emitInto(e, node.c, target),
    );
  } else {
    const origin = emitPlace(e, node);
    copyStored(e.plain(node), target, origin);
  }
}

/** The memory that an assignment to `target` writes all or part of. Its indices are evaluated once, here. */
export function emitTarget(e: Emitter, target: Node): Deref {
  return emitPlace(e, target.kind === Kind.Swizzle ? target.a : target);
}

export function readTarget(e: Emitter, target: Node, place: Deref): Value {
  if (target.kind !== Kind.Swizzle) return load(e, target, place);
  return e.b.swizzle(load(e, target.a, place), target.detail);
}

export function writeTarget(e: Emitter, target: Node, place: Deref, value: Value): void {
  const b = e.plain(target);
  const stored = toStored(b, value, place.type);
  if (target.kind !== Kind.Swizzle) b.store(place, stored);
  else {
    // Each component of the vector reads the channel that goes to it; those outside the mask read any.
    const written = componentsOf(target.detail);
    let spread = 0;
    for (let i = 0; i < place.type.components; i++) spread = appendChannel(spread, Math.max(0, written.indexOf(i)));
    b.store(place, b.swizzle(stored, spread), maskOf(target.detail));
  }
}

function emitAssignment(e: Emitter, node: Node): Value {
  const { a: target, kind } = node;
  const { flags } = e;
  const place = emitTarget(e, target);
  if (qualifiersOf(target) & Is.Precise) e.flags |= Flag.Exact;
  const operand = emitValue(e, node.b);
  const old = kind === Kind.Assign ? operand : readTarget(e, target, place);
  const value = kind === Kind.Assign ? operand : binary(e.at(node), node, old, operand);
  e.flags = flags;
  writeTarget(e, target, place, value);
  return kind === Kind.PostUpdate ? old : value;
}

function emitWholeAssignment(e: Emitter, node: Node): Deref {
  const target = emitPlace(e, node.a);
  const origin = emitPlace(e, node.b);
  copyStored(e.plain(node), target, origin);
  return target;
}

/** Gives a local its first value. One that never gets another is that value, and needs no variable. */
export function emitDeclaration(e: Emitter, node: Node): void {
  const variable = node.definition;
  const initializer: Node | null = node.a;
  if (initializer === null) {
    if (e.zeroes && variable.isUsed) e.storeZero(placeOfVariable(e, variable, node));
    return;
  }
  const { flags } = e;
  if (variable.is & Is.Precise) e.flags |= Flag.Exact;
  if (variable.isWritten || variable.type.shape === 0 || variable.is & Is.Precise) {
    emitInto(e, initializer, placeOfVariable(e, variable, node));
  } else {
    variable.ir = emitValue(e, initializer);
    if (variable.ir.name === '' && !variable.ir.floats) variable.ir.name = variable.name;
  }
  e.flags = flags;
}
