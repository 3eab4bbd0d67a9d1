/** The state of making IR for one stage: the functions still to build, and the builder of the current one. */
import { Builder } from '../../../../ir/builder.ts';
import { type Deref, Flag } from '../../../../ir/instr.ts';
import type { Func, Module } from '../../../../ir/module.ts';
import { childCount, isAggregate, type Type } from '../../../../ir/types.ts';
import {
  type Definition,
  flagsOf,
  Kind,
  type Node,
  PRECISION_NAMES,
  Precision,
  type Signature,
  type Unit,
} from '../tree.ts';

export const isRelaxed = (precision: Precision): boolean =>
  precision === Precision.Medium || precision === Precision.Low;

/** A boolean has no precision, but the comparison that makes it has that of its operands. */
function comparedPrecision({ kind, a, b, list }: Node): Precision {
  if (kind === Kind.Binary) return Math.max(a.precision, b.precision);
  return kind === Kind.Call && list.length === 2 ? Math.max(list[0].precision, list[1].precision) : Precision.None;
}

function isShortArray(type: Type): boolean {
  return type.kind === 'array' && type.length <= 4 && type.specLength === null && type.element.shape !== 0;
}

export class Emitter {
  b: Builder;
  /** Added to the flags of each operation: `Exact` while a precise variable's value is computed. */
  flags = Flag.None;
  /** The function being built, and where it returns a struct or an array. */
  signature: Signature = null!;
  result: Deref | null = null;
  /** The functions that have been called so far, in the order that they get their bodies. */
  readonly reached: Signature[] = [];
  /** WebGL promises that variables begin as zero, and shaders count on it. */
  readonly zeroes: boolean;
  private readonly zeroTables = new Map<Type, Deref>();

  constructor(
    readonly module: Module,
    readonly unit: Unit,
  ) {
    this.b = new Builder(module.specializations);
    this.zeroes = unit.dialect.es && unit.dialect.version <= 300;
  }

  begin(signature: Signature, fn: Func): void {
    this.b = new Builder(fn);
    this.signature = signature;
    this.result = isAggregate(signature.returnType) ? fn.params[fn.params.length - 1] : null;
  }

  /** The builder, ready for the operation of a node: with its span, and its precision. */
  at(node: Node): Builder {
    const { b } = this;
    const { span, precision, type } = node;
    b.span = span;
    const relaxes = type.bits === 32 ? isRelaxed(precision) : type.bits === 1 && isRelaxed(comparedPrecision(node));
    b.flags = relaxes ? this.flags | Flag.Relaxed : this.flags;
    return b;
  }

  /** The builder, ready for what has no precision. */
  plain({ span }: Node): Builder {
    const { b } = this;
    b.span = span;
    b.flags = Flag.None;
    return b;
  }

  temporary(type: Type, precision = Precision.None): Deref {
    return this.b.fn.addLocal('', type, isRelaxed(precision) ? { precision: PRECISION_NAMES[precision] } : undefined)
      .deref;
  }

  local({ name, is, precision }: Definition, type: Type): Deref {
    const qualifiers = flagsOf(is);
    if (isRelaxed(precision)) qualifiers.precision = PRECISION_NAMES[precision];
    return this.b.fn.addLocal(name, type, qualifiers).deref;
  }

  storeZero(place: Deref): void {
    const { b } = this;
    const { type } = place;
    if (type.shape !== 0) b.store(place, b.zero(type));
    else if (type.kind === 'struct') for (let i = 0; i < childCount(type); i++) this.storeZero(b.member(place, i));
    else if (isShortArray(type)) for (let i = 0; i < childCount(type); i++) this.storeZero(b.element(place, i));
    else b.copy(place, this.zeroTable(type));
  }

  private zeroTable(type: Type): Deref {
    let table = this.zeroTables.get(type);
    if (table === undefined) {
      const variable = this.module.addVariable('zeros', type, 'constant');
      variable.initializer = 'zero';
      table = variable.deref;
      this.zeroTables.set(type, table);
    }
    return table;
  }
}
