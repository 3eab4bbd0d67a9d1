/**
 * Instructions for checked expressions, from left to right. Scalars, vectors and matrices are values; structs and
 * arrays live in memory that nothing changes once they are computed.
 */
import { Semantics } from '../../../../ir/attributes.ts';
import type { Builder } from '../../../../ir/builder.ts';
import type { Deref, Value } from '../../../../ir/instr.ts';
import * as Op from '../../../../ir/ops.ts';
import { componentOf, componentsOf } from '../../../../ir/swizzle.ts';
import { applyBinary, applyConversion, applyUnary } from '../arithmetic.ts';
import { emitBarrier, WORKGROUP_UNIFORM_LOAD } from '../builtins/intrinsics.ts';
import { isConversion } from '../check/constructors.ts';
import { type Constant, partOf, ZERO, zeroOf } from '../constants.ts';
import { isShortCircuit } from '../syntax/parse-expressions.ts';
import { Token } from '../syntax/tokens.ts';
import { chainStart, Expr, type Expression, Phase } from '../syntax/tree.ts';
import { partType, shaped, U32, type WgslType } from '../types.ts';
import type { Globals } from './globals.ts';

export class ExpressionEmitter {
  constructor(
    protected readonly globals: Globals,
    protected readonly b: Builder,
  ) {}

  /** The value of a numeric expression. */
  value(node: Expression): Value {
    const { b } = this;
    if (node.constant !== null) return this.globals.constant(node.constant, node.type);
    switch (node.kind) {
      case Expr.Binary:
        return this.chain(node);
      case Expr.Construct:
        return this.construct(node);
      case Expr.Builtin:
        return this.builtin(node) as Value;
      case Expr.Call:
        return this.call(node, null);
      case Expr.Swizzle:
        // Reading all of a vector that other invocations write parts of would be a race of the compiler's making.
        if (node.type.width === 1 && isShared(node)) break;
        return b.swizzle(this.operandOf(node), node.op);
      case Expr.Name:
        if (node.isReference) break;
        return node.declaration!.ir!;
      case Expr.Unary:
        if (node.isReference) break;
        return applyUnary(b, node, this.operandOf(node));
      default:
        if (node.isReference) break;
        if (node.left.type.numeric !== null) return this.extract(node);
        if (node.phase === Phase.Override) return this.overrideLeaves(node)[0];
    }
    const place = this.place(node);
    b.span = node.span;
    return b.load(place);
  }

  /** The memory behind a reference, a pointer or a handle, or that which holds a struct or an array. */
  protected place(node: Expression): Deref {
    const { b } = this;
    if (node.constant !== null) {
      return this.globals.table(
        node.constant,
        node.type,
        node.declaration?.kind === 'const' ? node.declaration.name : '',
      );
    }
    switch (node.kind) {
      case Expr.Name: {
        const deref = node.declaration!.ir!;
        return node.declaration!.isGlobal && deref.variable!.qualifiers.wrapped ? b.member(deref, 0) : deref;
      }
      case Expr.Unary:
        return this.place(node.left);
      case Expr.Member:
        return b.member(this.place(node.left), node.op);
      case Expr.Swizzle:
        return b.element(this.place(node.left), componentOf(node.op, 0));
      case Expr.Index:
        return this.element(node);
      default:
        return this.temporary(node);
    }
  }

  /** A struct or an array in function memory that no later effect changes. */
  protected snapshot(node: Expression): Deref {
    if (node.isReference || node.constant !== null) return this.temporary(node);
    const place = this.place(node);
    if (place.mode === 'function_temp') return place;
    const copy = this.local('', node.type);
    this.b.copy(copy, place);
    return copy;
  }

  /** Computes an expression of any storable type into memory that it does not read. */
  protected fill(destination: Deref, node: Expression): void {
    const { b } = this;
    if (node.type.numeric !== null) b.store(destination, this.value(node));
    else if (node.constant !== null) b.copy(destination, this.place(node));
    else if (node.kind === Expr.Call && destination.mode === 'function_temp') this.call(node, destination);
    else if (node.kind === Expr.Construct) {
      for (let i = 0; i < node.args.length; i++) this.fill(b.child(destination, i), node.args[i]);
    } else if (node.builtin === WORKGROUP_UNIFORM_LOAD) this.uniformLoad(node, (place) => b.copy(destination, place));
    else if (node.kind === Expr.Builtin) {
      const members = this.builtin(node) as Value[];
      for (let i = 0; i < members.length; i++) b.store(b.member(destination, i), members[i]);
    } else b.copy(destination, this.place(node));
  }

  protected zero(destination: Deref, type: WgslType): void {
    if (type.numeric !== null) this.b.store(destination, this.globals.constant(zeroOf(type), type));
    else this.b.copy(destination, this.globals.table(ZERO, type, ''));
  }

  /** A value, or a deref for whatever is not one. */
  protected operand(node: Expression): Value {
    if (node.type.numeric !== null) return this.value(node);
    return node.type.isAggregate ? this.snapshot(node) : this.place(node);
  }

  protected local(name: string, type: WgslType): Deref {
    return this.b.fn.addLocal(name, this.globals.types.of(type)).deref;
  }

  /** The operands of a call, in order. Leaves the builder with the call's span. */
  private operands(call: Expression): Value[] {
    const operands: Value[] = [];
    for (const arg of call.args) operands.push(this.operand(arg));
    this.b.span = call.span;
    return operands;
  }

  /** The value of `node.left`, through a pointer if it is one. Leaves the builder with the span of `node`. */
  private operandOf({ left, span }: Expression): Value {
    const value = left.type.kind === 'pointer' ? this.b.load(this.place(left)) : this.value(left);
    this.b.span = span;
    return value;
  }

  private temporary(node: Expression): Deref {
    const temporary = this.local('', node.type);
    this.fill(temporary, node);
    return temporary;
  }

  private element({ left, right, span }: Expression): Deref {
    const { b } = this;
    const isSwizzled = left.kind === Expr.Swizzle;
    const base = this.place(isSwizzled ? left.left : left);
    const index = this.value(right);
    b.span = span;
    if (!isSwizzled) return b.element(base, index);
    return b.element(
      base,
      b.vector_extract(this.globals.constant(componentsOf(left.op), shaped(U32, left.type.width)), index),
    );
  }

  /** A component of a vector or a column of a matrix, where that is a value. */
  private extract(node: Expression): Value {
    const { b } = this;
    const { left, right } = node;
    const base = this.operandOf(node);
    const isMatrix = left.type.kind === 'matrix';
    if (right.constant !== null) {
      const index = right.constant[0] as number;
      return isMatrix ? b.column(base, index) : b.channel(base, index);
    }
    const index = this.value(right);
    return isMatrix ? this.choose(b.columns(base), index) : b.vector_extract(base, index);
  }

  private choose(choices: readonly Value[], index: Value): Value {
    const { b } = this;
    return choices.reduce((chosen, choice, i) => b.bcsel(b.ieq(index, i), choice, chosen));
  }

  /** The values that make up an override expression, in order. Specialisations have no memory to put them in. */
  private overrideLeaves(node: Expression): Value[] {
    const { left, type } = node;
    if (node.constant !== null) return this.constantLeaves(node.constant, type);
    if (node.kind === Expr.Member || (node.kind === Expr.Index && left.type.kind === 'array')) {
      const leaves = this.overrideLeaves(left);
      const count = leafCount(type);
      const before = node.kind === Expr.Member ? left.type.members.slice(0, node.op) : [];
      const start = before.reduce((total, member) => total + leafCount(member.type!), 0);
      if (node.kind === Expr.Member) return leaves.slice(start, start + count);
      const index = this.value(node.right);
      if (index.isConstant) return leaves.splice(index.uintAt() * count, count);
      return leaves.slice(0, count).map((_, leaf) =>
        this.choose(
          leaves.filter((_, i) => i % count === leaf),
          index,
        ),
      );
    }
    if (type.numeric !== null) return [this.value(node)];
    return node.kind === Expr.Builtin
      ? (this.builtin(node) as Value[])
      : node.args.flatMap((arg) => this.overrideLeaves(arg));
  }

  private constantLeaves(constant: Constant, type: WgslType): Value[] {
    if (type.numeric !== null) return [this.globals.constant(constant, type)];
    const length = type.length || type.members.length;
    return Array.from({ length }, (_, i) => this.constantLeaves(partOf(constant, type, i), partType(type, i))).flat();
  }

  private chain(last: Expression): Value {
    let node = chainStart(last);
    for (let value = this.value(node.left); ; node = node.outer!) {
      value = this.binary(node, value);
      if (node === last) return value;
    }
  }

  /** Applies a binary operator to the value of its left side. */
  protected binary(node: Expression, left: Value): Value {
    const { b } = this;
    if (isShortCircuit(node.op) && !isHarmless(node.right)) {
      const right = (): Value => this.value(node.right);
      const decided = (): Value => b.bool(node.op === Token.OrOr);
      b.span = node.span;
      return node.op === Token.AndAnd ? b.conditional(left, right, decided) : b.conditional(left, decided, right);
    }
    const right = this.value(node.right);
    b.span = node.span;
    return applyBinary(b, node, left, right);
  }

  private construct(node: Expression): Value {
    const { b } = this;
    const { type } = node;
    const parts = this.operands(node);
    if (isConversion(node)) return applyConversion(b, parts[0], node.args[0].type, type);
    if (type.kind === 'vector') return parts.length === 1 ? b.splat(parts[0], type.width) : b.vec(parts);
    if (parts.length === type.columns) return b.mat(parts);
    return b.mat(
      Array.from({ length: type.columns }, (_, i) => b.vec(parts.slice(i * type.width, (i + 1) * type.width))),
    );
  }

  protected builtin(node: Expression): Value | Value[] {
    const { b } = this;
    const builtin = node.builtin!;
    if (builtin === WORKGROUP_UNIFORM_LOAD) return this.uniformLoad(node, (place) => b.load(place));
    const args = this.operands(node);
    return builtin.compute === null ? builtin.emit!(b, args, node) : builtin.compute(b, args, node);
  }

  private uniformLoad(node: Expression, read: (place: Deref) => Value): Value {
    const { b } = this;
    const [place] = this.operands(node);
    emitBarrier(b, Semantics.SharedMemory);
    const isAtomic = node.args[0].type.element.kind === 'atomic';
    const result = isAtomic
      ? b.intrinsic(Op.deref_atomic_load, place.type, [place], { scope: 'Workgroup' })
      : read(place);
    emitBarrier(b, Semantics.SharedMemory);
    return result;
  }

  /** @param destination Receives the result if that is a struct or an array. */
  private call(node: Expression, destination: Deref | null): Value {
    const args = this.operands(node);
    if (destination !== null) args.push(destination);
    return this.b.call(this.globals.functions.get(node.declaration!)!, args);
  }
}

function isShared({ isReference, root }: Expression): boolean {
  return isReference && root!.access === 'read_write' && (root!.space === 'workgroup' || root!.space === 'storage');
}

function leafCount(type: WgslType): number {
  if (type.kind === 'array') return type.length * leafCount(type.element);
  return type.kind === 'struct' ? type.members.reduce((total, member) => total + leafCount(member.type!), 0) : 1;
}

/** Whether a small expression can be computed even where it is not needed, which spares a branch. */
function isHarmless(node: Expression, budget = 3): boolean {
  if (node.phase !== Phase.Runtime) return true;
  if (budget === 0 || isShared(node)) return false;
  switch (node.kind) {
    case Expr.Name:
      return true;
    case Expr.Unary:
    case Expr.Member:
    case Expr.Swizzle:
      return isHarmless(node.left, budget - 1);
    case Expr.Binary:
      return isHarmless(node.left, budget - 1) && isHarmless(node.right, budget - 1);
    default:
      return false;
  }
}
