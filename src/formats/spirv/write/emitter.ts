/**
 * Writes the instructions of functions, and finds the id of each value in the form that a use wants.
 *
 * SPIR-V has no swizzles and is strictly typed, so a source may need a shuffle or a cast. Those, access chains and
 * loads of handles are made at their first use, and reused for as long as control stays in the list that made them.
 */
import { wantedType } from '../../../analysis/value-types.ts';
import { swizzleDatum } from '../../../ir/evaluate.ts';
import { Flag, type Instr, type Value } from '../../../ir/instr.ts';
import type { Func } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { broadcast, componentOf, compose, type Swizzle, widthOf } from '../../../ir/swizzle.ts';
import { type BaseType, numericType, type Type, U64, vectorOf } from '../../../ir/types.ts';
import { Decoration, type Glsl, Spv } from '../grammar.generated.ts';
import { Globals } from './globals.ts';
import { Section } from './section.ts';
import { buildVector, channelOf, channelsOf } from './vectors.ts';

/** Writing makes a few more instructions. */
const SPARE_IDS = 64;

class Scope {
  isOpen = true;
}

/** An id that was made from a value: `key` says how, as a swizzle or a `Derivation`, and `type` is its type's id. */
class Derived {
  constructor(
    readonly key: number,
    readonly type: number,
    public id: number,
    public scope: Scope,
    readonly next: Derived | null,
  ) {}
}

export const enum Derivation {
  Chain = -1,
  Handle = -2,
  Image = -3,
  /** Less the id of its coordinate. */
  Texel = -4,
}

export class Emitter extends Globals {
  readonly code = new Section();
  /** The label of the block being written. */
  label = 0;
  /** Set while writing specialisations, whose instructions go among the declarations. */
  isSpecializing = false;
  glslImport = 0;
  printfImport = 0;
  /** For a local array: the stores that are filling it. */
  readonly fillings = new Map<Instr, Instr[] | null>();
  private scope = new Scope();
  /** By instruction id. */
  private readonly derived = new Array<Derived | undefined>(this.module.idBound + SPARE_IDS);
  private readonly functionIds = new Map<Func, number>();
  private nonUniformIds: Set<number> | null = null;
  private stringIds: Map<string, number> | null = null;

  /** Runs `write` in a scope of its own. */
  scoped<Result>(write: () => Result): Result {
    const outer = this.scope;
    const inner = new Scope();
    this.scope = inner;
    const result = write();
    inner.isOpen = false;
    this.scope = outer;
    return result;
  }

  /** What `remember` was told in a scope that is still open, or 0. */
  recall(from: Instr, key: number, type = 0): number {
    for (let known = this.derived[from.id] ?? null; known !== null; known = known.next) {
      if (known.key === key && known.type === type) return known.scope.isOpen ? known.id : 0;
    }
    return 0;
  }

  remember(from: Instr, key: number, type: number, id: number): number {
    const first = this.derived[from.id] ?? null;
    let known = first;
    while (known !== null && (known.key !== key || known.type !== type)) known = known.next;
    if (known === null) this.derived[from.id] = new Derived(key, type, id, this.scope, first);
    else {
      known.id = id;
      known.scope = this.scope;
    }
    return id;
  }

  functionId(fn: Func): number {
    if (!this.functionIds.has(fn)) this.functionIds.set(fn, this.newId());
    return this.functionIds.get(fn)!;
  }

  string(text: string): number {
    this.stringIds ??= new Map();
    if (!this.stringIds.has(text)) {
      this.stringIds.set(text, this.newId());
      this.strings.emitString(Spv.String, text, this.bound - 1);
    }
    return this.stringIds.get(text)!;
  }

  /** An instruction with a result and up to four operands. */
  op(opcode: Spv, type: number, a?: number, b?: number, c?: number, d?: number): number {
    const id = this.newId();
    if (this.isSpecializing) this.declarations.emit(Spv.SpecConstantOp, type, id, opcode, a, b, c);
    else this.code.emit(opcode, type, id, a, b, c, d);
    return id;
  }

  opList(opcode: Spv, type: number, operands: readonly number[]): number {
    const section = this.isSpecializing ? this.declarations : this.code;
    const start = section.length;
    const id = this.newId();
    if (this.isSpecializing && opcode === Spv.CompositeConstruct) section.emit(Spv.SpecConstantComposite, type, id);
    else if (this.isSpecializing) section.emit(Spv.SpecConstantOp, type, id, opcode);
    else section.emit(opcode, type, id);
    section.extend(start, operands);
    return id;
  }

  glsl(which: Glsl, type: number, a: number, b?: number, c?: number): number {
    this.glslImport ||= this.newId();
    const id = this.newId();
    this.code.emit(Spv.ExtInst, type, id, this.glslImport, which, a, b, c);
    return id;
  }

  /** Gives an instruction the id of its result, with the decorations that its flags stand for. */
  result(instr: Instr, id: number): void {
    this.define(instr, id);
    if ((instr.flags & Flag.Inherited) === 0 || this.isSpecializing) return;
    if (instr.has(Flag.Relaxed) && instr.type.bits === 32) this.decorate(id, Decoration.RelaxedPrecision);
    if (instr.has(Flag.Exact) && instr.op.kind === 'alu' && instr.op.output.base === 'float') {
      this.decorate(id, Decoration.NoContraction);
    }
    if (instr.has(Flag.NonUniform)) this.markNonUniform(id);
  }

  markNonUniform(id: number): void {
    this.features.need('ShaderNonUniform');
    this.nonUniformIds ??= new Set();
    if (this.nonUniformIds.has(id)) return;
    this.nonUniformIds.add(id);
    this.decorate(id, Decoration.NonUniform);
  }

  /** A source in the type that the IR's shared analysis wants it in. */
  source(instr: Instr, index: number): number {
    const use = instr.use(index);
    return this.read(use.def, use.swizzle, wantedType(use, index));
  }

  /** A source of an instruction that takes integers of either sign. */
  signless(instr: Instr, index: number): number {
    const use = instr.use(index);
    const wanted = wantedType(use, index);
    const { type } = use.def;
    return this.read(use.def, use.swizzle, isInteger(wanted) && isInteger(type) && !use.def.isConstant ? type : wanted);
  }

  whole(value: Value, wanted: Type = value.type): number {
    return this.read(value, value.type.components, wanted);
  }

  /** A whole value as `base`, which for `integer` is the sign that it has. */
  as(value: Value, base: BaseType | 'integer'): number {
    const { bits, components, base: own } = value.type;
    return this.whole(value, numericType(base !== 'integer' ? base : own === 'int' ? own : 'uint', bits, components));
  }

  /** `value.swizzle`. Of `wanted` only the base counts, or the pointee if it is a pointer. */
  read(value: Value, swizzle: Swizzle, wanted: Type): number {
    const { op, type: own } = value;
    const isWritten = value.mark === this.mark;
    if (swizzle === own.components && wanted === own) {
      if (isWritten) return value.note as number;
      if (op === Op.constant && own.kind === 'numeric') return this.constant(value);
    }
    if (op === Op.mov && !isWritten) return this.read(value.src(0), compose(value.use(0).swizzle, swizzle), wanted);
    const width = widthOf(swizzle);
    const type = wanted.kind === 'pointer' ? wanted : numericType(wanted.base, own.bits, width, own.columns);
    if (op === Op.undef) return this.constant(this.module.undef(type));
    if (op === Op.constant && type.kind === 'numeric') {
      return this.constant(this.module.constant(type, swizzleDatum(value, swizzle).constant));
    }
    const typeId = this.type(type);
    if (isWritten && swizzle === own.components && typeId === this.type(own)) return value.note as number;
    return (
      this.recall(value, swizzle, typeId) || this.remember(value, swizzle, typeId, this.derive(value, swizzle, type))
    );
  }

  private derive(value: Value, swizzle: Swizzle, type: Type): number {
    const width = widthOf(swizzle);
    const own = value.op === Op.constant ? U64 : value.type;
    const typeId = this.type(type);
    if (value.op === Op.vec && width === 1) {
      const { def, component } = channelOf(value, componentOf(swizzle, 0));
      return this.read(def, broadcast(component), type);
    }
    if (value.op === Op.vec && value.mark !== this.mark) return buildVector(this, channelsOf(value, swizzle), type);
    // A vector that is read in several ways is cast once, whole.
    const castsFirst = own.components > 1 && swizzle !== own.components && !value.hasOneUse && type.kind === 'numeric';
    if (!castsFirst && (own.base !== type.base || own.kind === 'pointer' || type.kind === 'pointer')) {
      const from = own.kind === 'pointer' ? own : vectorOf(own, width);
      return this.cast(this.read(value, swizzle, from), from, type);
    }
    const first = componentOf(swizzle, 0);
    if (
      value.op === Op.column &&
      value.mark !== this.mark &&
      own.base === type.base &&
      (width === 1 || swizzle === own.components)
    ) {
      return this.op(
        Spv.CompositeExtract,
        typeId,
        this.whole(value.src(0)),
        value.imm,
        width === 1 ? first : undefined,
      );
    }
    if (value.mark !== this.mark && value.op !== Op.column) {
      throw this.module.error('a value is used where SPIR-V cannot see it', value);
    }
    const whole = this.whole(value, type);
    if (width === 1) return this.op(Spv.CompositeExtract, typeId, whole, first);
    const isSplat = own.components === 1;
    const operands = new Array<number>(isSplat ? width : width + 2);
    for (let i = 0; i < operands.length; i++) operands[i] = isSplat || i < 2 ? whole : componentOf(swizzle, i - 2);
    return this.opList(isSplat ? Spv.CompositeConstruct : Spv.VectorShuffle, typeId, operands);
  }

  private cast(id: number, from: Type, to: Type): number {
    const typeId = this.type(to);
    // A specialisation has no bitcast, but an addition may change the sign.
    if (this.isSpecializing) return this.op(Spv.IAdd, typeId, id, this.constant(this.module.zero(to)));
    if ((from.kind === 'pointer') === (to.kind === 'pointer')) return this.op(Spv.Bitcast, typeId, id);
    return this.op(to.kind === 'pointer' ? Spv.ConvertUToPtr : Spv.ConvertPtrToU, typeId, id);
  }
}

function isInteger({ kind, base }: Type): boolean {
  return kind === 'numeric' && (base === 'int' || base === 'uint');
}
