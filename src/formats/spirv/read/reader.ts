/** The state of one reading: what each id stands for, and where the IR is being built. */

import { Builder } from '../../../ir/builder.ts';
import { BrokenRule } from '../../../ir/check.ts';
import { type Deref, Flag, Instr, type Value } from '../../../ir/instr.ts';
import { newList } from '../../../ir/list.ts';
import { type Func, Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { TypeSizes } from '../../../ir/type-limits.ts';
import { isValueType, pointerType, type Type } from '../../../ir/types.ts';
import { validateInstr } from '../../../ir/validate-instr.ts';
import type { StorageClass } from '../grammar.generated.ts';
import { Aggregate } from './aggregate.ts';
import { Annotations } from './annotations.ts';
import type { BasicBlock } from './blocks.ts';
import { Lines } from './lines.ts';
import { isLocal, type Local, type LocalComponent, Locals } from './locals.ts';
import { Words } from './words.ts';

export class TypeEntry {
  constructor(
    /** For a logical pointer, what it points at: the IR's derefs have the type of their memory. */
    readonly type: Type,
    /** The storage class of a logical pointer; else -1. */
    readonly storage: StorageClass | -1 = -1,
  ) {}
}

/** An image and the sampler that OpSampledImage gave it. */
export class SampledImage {
  constructor(
    readonly texture: Deref,
    readonly sampler: Deref,
  ) {}
}

export class TexelPointer {
  constructor(
    readonly texture: Deref,
    readonly coord: Value,
    readonly sample: Value,
  ) {}
}

/** A function that is read only if an entry point reaches it. */
export class FunctionEntry {
  fn: Func | null = null;
  /** The calls in it, which is all that the search for recursion needs. */
  readonly calls: Instr[] = newList();

  constructor(readonly offset: number) {}
}

/** A value or a pointer is an `Instr`, as is a loaded image or sampler. A string is an OpString or an import. */
export type Entity =
  | Instr
  | Local
  | LocalComponent
  | Aggregate
  | TypeEntry
  | SampledImage
  | TexelPointer
  | FunctionEntry
  | BasicBlock
  | string;

export class Reader extends Words {
  readonly module = new Module();
  readonly annotations: Annotations = new Annotations(this);
  readonly locals = new Locals(this.annotations);
  b: Builder = new Builder(this.module.specializations);
  /** The functions that are named but not yet read. */
  readonly pending: FunctionEntry[] = newList();
  /** Those of the function being read. */
  calls: Instr[] = [];
  /** The structs decorated BufferBlock, which turn a uniform buffer into a storage buffer. */
  readonly bufferBlocks = new Set<Type>();
  /** The ArrayStride of each buffer reference type that has one. */
  readonly pointerStrides = new Map<Type, number>();
  /** By id: the result type of each cast that is its operand itself. */
  readonly castTypes = new Map<number, Type>();
  /** By id: for a parameter or a chain on one, the id of the parameter's type. */
  parameterTypes: (number | undefined)[] | null = null;
  readonly typeSizes = new TypeSizes();
  readonly lines = new Lines(this.filename);
  /** Whether a switch was restructured, or a value used outside its construct, so that dominance needs a look. */
  hasEscapes = false;
  /** The mark of lists that the reading has left. */
  readonly closed = this.module.newMark();
  /** The types again, in a list of their own, since every other instruction asks for one. */
  private readonly types = new Array<TypeEntry | undefined>(this.bound);
  private readonly entities = new Array<Entity | undefined>(this.bound);
  /** The ids of the function being read, which the next one must not see. */
  private readonly localIds: number[] = [];

  define(index: number, entity: Entity): void {
    const id = this.id(index);
    if (this.entities[id] !== undefined) throw this.fault(`the id ${id} is defined twice`);
    this.entities[id] = entity;
    if (this.b.fn !== this.module.specializations) this.localIds.push(id);
  }

  defineType(entry: TypeEntry): void {
    this.define(1, entry);
    this.types[this.id(1)] = entry;
  }

  forgetLocals(): void {
    while (this.localIds.length > 0) this.entities[this.localIds.pop()!] = undefined;
  }

  /** What an id stands for, if anything. */
  peek(id: number): Entity | undefined {
    return this.entities[id];
  }

  entity(index: number): Entity {
    const entity = this.entities[this.id(index)];
    if (entity === undefined) throw this.fault(`the id ${this.word(index)} is not defined here`);
    if (entity instanceof Instr && entity.block !== null && entity.block.list.mark === this.closed) {
      this.hasEscapes = true;
    }
    return entity;
  }

  misuse(index: number, expected: string): Error {
    return this.fault(`the id ${this.word(index)} is not ${expected}`);
  }

  typeEntry(index: number): TypeEntry {
    const entry = this.types[this.id(index)];
    if (entry === undefined) throw this.misuse(index, 'a type');
    return entry;
  }

  /** Any type but a logical pointer. */
  type(index: number): Type {
    const { type, storage } = this.typeEntry(index);
    if (storage >= 0) throw this.fault('variable pointers are not supported');
    return type;
  }

  valueType(index: number): Type {
    const type = this.type(index);
    if (!isValueType(type)) throw this.misuse(index, 'a scalar, vector or matrix type');
    return type;
  }

  value(index: number): Value {
    const entity = this.entity(index);
    if (entity instanceof Instr) {
      if (entity.op.kind !== 'deref') return entity;
      if (entity.op === Op.deref_cast) return entity.src(0);
      if (entity.mode === 'global') return this.b.emit(Op.deref_address, pointerType(entity.type), entity);
    }
    throw this.misuse(index, 'a scalar, a vector or a matrix');
  }

  /** A value of the given type, or a struct or an array. */
  operand(index: number, type: Type): Value | Aggregate {
    const operand = isValueType(type) ? this.value(index) : this.entity(index);
    if (
      operand instanceof Instr
        ? operand.type.shape === type.shape && isValueType(type)
        : operand instanceof Aggregate && operand.fits(type)
    ) {
      return operand as Value | Aggregate;
    }
    throw this.fault(`the id ${this.word(index)} has the wrong type`);
  }

  pointer(index: number): Deref {
    const entity = this.entity(index);
    if (entity instanceof Instr) {
      if (entity.op.kind === 'deref') return entity;
      if (entity.type.kind === 'pointer') return this.b.cast(entity, entity.type.pointee);
    }
    if (isLocal(entity)) return this.locals.escape(this.b, entity);
    throw this.misuse(index, 'a pointer');
  }

  /** Whether the source declared a value as a float. A cast that keeps the bits leaves no trace in the IR. */
  isFloat(index: number): boolean {
    return (this.castTypes.get(this.id(index)) ?? this.value(index).type).base === 'float';
  }

  /** The value of an integer constant. */
  integer(index: number): number {
    const value = this.value(index);
    if (!value.isConstant || value.type.components !== 1) throw this.misuse(index, 'a constant');
    return value.uintAt();
  }

  /** Gets the builder ready for the current instruction, whose result id is its word 2. */
  begin(): Builder {
    const { b } = this;
    b.flags = (b.flags & Flag.Floating) | this.annotations.flags[this.id(2)];
    return b;
  }

  /** Checks an instruction that was built from operands whose types nothing has looked at. */
  checked(instr: Instr): Instr {
    try {
      validateInstr(instr, this.b.fn);
    } catch (error) {
      throw error instanceof BrokenRule ? this.fault(`its types break a rule: ${error.message}`) : error;
    }
    return instr;
  }
}
