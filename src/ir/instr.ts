/** Instructions, which are also the SSA values that they yield, and the uses that join them. */
import type { Attributes, TextureSource, VariableMode } from './attributes.ts';
import { type Bits, decodeFloat, decodeInt, unboxed } from './bits.ts';
import { type Block, type Construct, type Edge, edgeSource } from './control-flow.ts';
import type { Span } from './diagnostics.ts';
import { listOf } from './list.ts';
import type { Func, Variable } from './module.ts';
import type { Opcode } from './ops/define.ts';
import { deref_cast, deref_var } from './ops/structure.ts';
import { maskOf, type Swizzle, widthOf } from './swizzle.ts';
import type { Type } from './types.ts';

export const enum Flag {
  None = 0,
  /** May only be optimised in ways that keep every bit. */
  Exact = 1,
  /** May be computed at medium precision. */
  Relaxed = 2,
  /** A resource index, or the deref that it selects, that may differ between invocations. */
  NonUniform = 4,
  /** A minimum, maximum or clamp whose source relies on what it does with NaN. */
  NanAware = 8,
  /** Proved equal in all invocations that run together. Without it a value is divergent. */
  Uniform = 16,
  /** Usable anywhere, outside all control flow: constants, undefs, variables, parameters and specialisations. */
  Floating = 32,
  /** The optimiser found no rewrite for it, and its sources are still the same. */
  Settled = 64,
  /** The flags that a rewrite passes on to what it builds. */
  Inherited = Exact | Relaxed | NonUniform | NanAware,
}

/** An instruction seen as the value that it yields. */
export type Value = Instr;
/** An instruction of kind `deref`. Its type is that of the memory which it names. */
export type Deref = Instr;

/** One source of an instruction, and one entry in the use list of the value that it reads. */
export class Use {
  prev: Use | null = null;
  next: Use | null;

  constructor(
    readonly user: Instr,
    public def: Value,
    /** Only ALU sources may differ from the whole value in order. */
    public swizzle: Swizzle,
    /** The edge of a phi source, or the role of a texture source. */
    public label: Edge | TextureSource | null,
  ) {
    this.next = def.firstUse;
    if (this.next !== null) this.next.prev = this;
    def.firstUse = this;
  }

  /** How many channels it reads. */
  get width(): number {
    return widthOf(this.swizzle);
  }

  /** Whether it reads the whole value, in order. */
  get isWhole(): boolean {
    return this.swizzle === this.def.type.components;
  }

  /** Where the value is needed: for a phi, the end of the predecessor; for an if, the end of the block before it. */
  get block(): Block {
    const { user } = this;
    if (user.op.kind === 'phi') return edgeSource(this.label as Edge);
    return user.op.kind === 'branch' ? user.construct.prev : user.block!;
  }

  /** Reads another value. The swizzle stays unless one is given. */
  set(def: Value, swizzle = this.swizzle): void {
    this.unlink();
    this.user.flags &= ~Flag.Settled;
    this.def = def;
    this.swizzle = swizzle;
    this.prev = null;
    this.next = def.firstUse;
    if (this.next !== null) this.next.prev = this;
    def.firstUse = this;
  }

  unlink(): void {
    if (this.prev !== null) this.prev.next = this.next;
    else this.def.firstUse = this.next;
    if (this.next !== null) this.next.prev = this.prev;
  }
}

const NO_ATTRIBUTES: Attributes = Object.freeze({});

/** One class for every kind of instruction, so that each access is monomorphic. `op.kind` tells them apart. */
export class Instr {
  // What every walk reads comes first, so that it shares a cache line.
  next: Instr | null = null;
  prev: Instr | null = null;
  /** Scratch for the running pass: compare with a number from `Module.newMark()`. */
  mark = 0;
  firstUse: Use | null = null;
  /** The number of sources. */
  arity = 0;
  private use0: Use | null = null;
  private use1: Use | null = null;
  /** Null if it floats or was removed. */
  block: Block | null = null;
  flags: Flag = Flag.None;
  /** A member or column index, or a write mask. */
  imm = 0;
  /** What `constant`, `variable`, `callee`, `construct` and `attrs` read. */
  data: unknown = null;
  /** Scratch for the running pass, meaningful only under its own `mark`. */
  note: unknown = null;
  private use2: Use | null = null;
  private use3: Use | null = null;
  private moreUses: Use[] | null = null;
  /** What the source called this value. Only writers care. */
  name = '';
  span: Span = 0;

  /** Use `Module.create` or a builder. */
  constructor(
    /** Dense within the module. */
    readonly id: number,
    public op: Opcode,
    /** For a value, its shape and a hint of its base type. `VOID` if there is no result. */
    public type: Type,
  ) {}

  use(index: number): Use {
    if (index < 2) return (index === 0 ? this.use0 : this.use1)!;
    return (index === 2 ? this.use2 : index === 3 ? this.use3 : this.moreUses![index - 4])!;
  }

  /** The value behind a source. On an ALU instruction mind `use(index).swizzle`, or call `Builder.read`. */
  src(index: number): Value {
    return this.use(index).def;
  }

  /** A copy of the list of sources. Hot loops count up to `arity` instead. */
  sources(): Use[] {
    const sources: Use[] = [];
    for (let i = 0; i < this.arity; i++) sources.push(this.use(i));
    return sources;
  }

  /** A copy of the use list. Hot loops follow `firstUse` instead. */
  uses(): Use[] {
    const uses: Use[] = [];
    for (let use = this.firstUse; use !== null; use = use.next) uses.push(use);
    return uses;
  }

  get hasOneUse(): boolean {
    return this.firstUse !== null && this.firstUse.next === null;
  }

  /** A bit for each component that some use reads. */
  get readMask(): number {
    let mask = 0;
    for (let use = this.firstUse; use !== null; use = use.next) mask |= maskOf(use.swizzle);
    return mask;
  }

  addSource(def: Value, swizzle: Swizzle = def.type.components, label: Use['label'] = null): this {
    this.place(this.arity++, new Use(this, def, swizzle, label));
    return this;
  }

  removeSource(index: number): void {
    this.use(index).unlink();
    for (let i = index + 1; i < this.arity; i++) this.place(i - 1, this.use(i));
    if (--this.arity >= 4) this.moreUses!.pop();
  }

  clearSources(): void {
    for (let i = 0; i < this.arity; i++) this.use(i).unlink();
    this.arity = 0;
    this.moreUses = null;
  }

  /** The index of a phi's source for an edge, or of a texture instruction's source with a role; else -1. */
  indexOfLabel(label: Edge | TextureSource): number {
    for (let i = this.arity - 1; i >= 0; i--) if (this.use(i).label === label) return i;
    return -1;
  }

  labelled(label: Edge | TextureSource): Value | null {
    const index = this.indexOfLabel(label);
    return index < 0 ? null : this.src(index);
  }

  /** Adds, changes or (with null) removes a labelled source. */
  setLabelled(label: Edge | TextureSource, def: Value | null): void {
    const index = this.indexOfLabel(label);
    if (def === null) {
      if (index >= 0) this.removeSource(index);
    } else if (index < 0) this.addSource(def, def.type.components, label);
    else this.use(index).set(def, def.type.components);
  }

  /** Makes every user read `value`, which has the same shape, instead. */
  replaceUses(value: Value): void {
    if (value === this) return;
    while (this.firstUse !== null) this.firstUse.set(value);
  }

  /** Takes it out of its block and off its sources' use lists. A jump needs `removeJump`. */
  remove(): void {
    this.clearSources();
    this.block!.detach(this);
  }

  /** Hands its uses and its name to `value`, and removes it. */
  replaceWith(value: Value): void {
    if (value.name === '' && !value.floats) value.name = this.name;
    this.replaceUses(value);
    this.remove();
  }

  has(flag: Flag): boolean {
    return (this.flags & flag) !== 0;
  }

  get floats(): boolean {
    return (this.flags & Flag.Floating) !== 0;
  }

  get divergent(): boolean {
    return (this.flags & Flag.Uniform) === 0;
  }

  set divergent(divergent: boolean) {
    this.flags = divergent ? this.flags & ~Flag.Uniform : this.flags | Flag.Uniform;
  }

  get isConstant(): boolean {
    return this.op.kind === 'constant';
  }

  /** A constant's bits. */
  get constant(): readonly Bits[] {
    return this.data as readonly Bits[];
  }

  /** A component of a constant, read as a float. */
  floatAt(component = 0): number {
    return decodeFloat(this.constant[component], this.type.bits);
  }

  intAt(component = 0): number {
    return decodeInt(this.constant[component], this.type.bits);
  }

  uintAt(component = 0): number {
    return unboxed(Number(this.constant[component]));
  }

  /** An intrinsic's or a texture instruction's constant indices. */
  get attrs(): Attributes {
    return (this.data as Attributes | null) ?? NO_ATTRIBUTES;
  }

  set attrs(attrs: Attributes) {
    this.data = attrs;
  }

  get callee(): Func {
    return this.data as Func;
  }

  /** The if or switch whose condition this is. */
  get construct(): Construct {
    return this.data as Construct;
  }

  /** The `deref_var` or `deref_cast` that a deref chain starts at. */
  get root(): Deref {
    let deref: Deref = this;
    while (deref.op !== deref_var && deref.op !== deref_cast) deref = deref.use0!.def;
    return deref;
  }

  /** The variable that a deref chain starts at; null if it starts at a cast. */
  get variable(): Variable | null {
    return this.root.data as Variable | null;
  }

  get mode(): VariableMode {
    return this.variable?.mode ?? 'global';
  }

  private place(index: number, use: Use): void {
    if (index === 0) this.use0 = use;
    else if (index === 1) this.use1 = use;
    else if (index === 2) this.use2 = use;
    else if (index === 3) this.use3 = use;
    else if (this.moreUses === null) this.moreUses = listOf(use);
    else this.moreUses[index - 4] = use;
  }
}
