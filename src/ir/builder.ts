/**
 * Makes instructions at a cursor.
 *
 *     const b = new Builder(fn);
 *     const light = b.fmax(b.fdot(b.load(normal), b.load(toSun)), 0);
 *     b.if(b.flt(light, 0.1), () => b.terminate());
 *     b.store(color, b.fmul(b.load(albedo), light));
 */
import { Algebra } from './algebra.ts';
import type { Attributes, TextureSource } from './attributes.ts';
import type { Bits } from './bits.ts';
import { type Block, type Construct, type Edge, If, Loop, Switch } from './control-flow.ts';
import type { Cursor } from './cursor.ts';
import type { Span } from './diagnostics.ts';
import { addJump, insertConstruct } from './edit.ts';
import { joinBits, swizzleDatum } from './evaluate.ts';
import { type Deref, Flag, type Instr, type Use, type Value } from './instr.ts';
import { type Func, type Module, Variable } from './module.ts';
import { type Opcode, TIED } from './ops/define.ts';
import * as Op from './ops.ts';
import { broadcast, componentOf, compose, fullMask, type Swizzle, widthOf } from './swizzle.ts';
import {
  type BaseType,
  BOOL,
  childType,
  F32,
  I32,
  isValueType,
  numericType,
  type Type,
  U32,
  VOID,
  vectorOf,
  withoutArrays,
} from './types.ts';

/** Memory: a deref, or a whole variable. */
export type Place = Deref | Variable;

export type TextureSources = { texture: Deref } & { [source in TextureSource]?: Value | null };

function derefOf(place: Place): Deref {
  return place instanceof Variable ? place.deref : place;
}

export class Builder extends Algebra<Value> {
  readonly module: Module;
  block: Block;
  /** New instructions go before this one, or at the end of the block. */
  next: Instr | null;
  /** Given to each new instruction, as is `span`. */
  flags: Flag;
  span: Span = 0;

  /** Starts at the end of the function, before its final jump. */
  constructor(readonly fn: Func) {
    super();
    this.module = fn.module;
    this.block = fn.body.last;
    this.next = this.block.jump;
    this.flags = fn === fn.module.specializations ? Flag.Floating : Flag.None;
  }

  get cursor(): Cursor {
    return { block: this.block, next: this.next };
  }

  at({ block, next }: Cursor): this {
    return this.moveTo(block, next);
  }

  moveTo(block: Block, next: Instr | null): this {
    this.block = block;
    this.next = next;
    return this;
  }

  /** Gets ready to build what replaces `instr`: before it (after the phis, for a phi), with its flags and span. */
  replacing(instr: Instr): this {
    this.flags = instr.flags & (Flag.Inherited | Flag.Floating);
    this.span = instr.span;
    return this.moveTo(instr.block!, instr.op.kind === 'phi' ? instr.block!.firstAfterPhis : instr);
  }

  /** Whether the cursor is behind a jump, where nothing may be built. */
  get hasJumped(): boolean {
    return this.next === null && this.block.jump !== null;
  }

  /** Inserts an instruction that has no sources yet. */
  create(op: Opcode, type: Type): Instr {
    this.module.latest = this.span;
    const instr = this.module.create(op, type);
    instr.flags = this.flags;
    instr.span = this.span;
    this.block.insert(instr, this.next);
    return instr;
  }

  // Values

  constant(type: Type, bits: readonly Bits[]): Value {
    return this.module.constant(type, bits);
  }

  float(...values: number[]): Value {
    return this.literal(vectorOf(F32, values.length), ...values);
  }

  int(value: number): Value {
    return this.module.scalar(I32, value >>> 0);
  }

  uint(value: number): Value {
    return this.module.scalar(U32, value >>> 0);
  }

  bool(value: boolean): Value {
    return this.module.scalar(BOOL, value ? 1 : 0);
  }

  zero(type: Type): Value {
    return this.module.zero(type);
  }

  undef(type: Type): Value {
    return this.module.undef(type);
  }

  emit(op: Opcode, type: Type, a?: Value, b?: Value, c?: Value, d?: Value): Instr {
    const instr = this.create(op, type);
    if (a !== undefined) this.addOperand(instr, a);
    if (b !== undefined) this.addOperand(instr, b);
    if (c !== undefined) this.addOperand(instr, c);
    if (d !== undefined) this.addOperand(instr, d);
    return instr;
  }

  /** What a source reads, as a value of its own. */
  read(use: Use): Value {
    return this.swizzle(use.def, use.swizzle);
  }

  vec(parts: readonly Value[]): Value {
    if (parts.length === 1) return parts[0];
    let components = 0;
    let allConstant = true;
    for (const part of parts) {
      components += part.type.components;
      allConstant &&= part.isConstant;
    }
    const type = vectorOf(parts[0].type, components);
    if (allConstant) return this.constant(type, joinBits(parts));
    const instr = this.create(Op.vec, type);
    for (const part of parts) {
      for (let i = 0; i < part.type.components; i++) addSwizzled(instr, part, broadcast(i));
    }
    return instr;
  }

  /** `vector` with its components at `swizzle` replaced by those of `value`, as in `vector.zx = value`. */
  insert(vector: Value, swizzle: Swizzle, value: Value): Value {
    const instr = this.create(Op.vec, vector.type);
    for (let component = 0; component < vector.type.components; component++) {
      let channel = widthOf(swizzle) - 1;
      while (channel >= 0 && componentOf(swizzle, channel) !== component) channel--;
      if (channel < 0) addSwizzled(instr, vector, broadcast(component));
      else addSwizzled(instr, value, broadcast(channel));
    }
    return instr;
  }

  mat(columns: readonly Value[]): Value {
    const type = numericType('float', columns[0].type.bits, columns[0].type.components, columns.length);
    if (columns.every((column) => column.isConstant)) return this.constant(type, joinBits(columns));
    const instr = this.create(Op.mat, type);
    for (const column of columns) this.addOperand(instr, column);
    return instr;
  }

  column(matrix: Value, index: number): Value {
    const instr = this.emit(Op.column, childType(matrix.type), matrix);
    instr.imm = index | 0;
    return instr;
  }

  bitcast(value: Value, bits: number, base: BaseType = 'uint'): Value {
    const { type } = value;
    if (bits === type.bits) return value;
    return this.emit(Op.bitcast, numericType(base, bits, (type.components * type.bits) / bits), value);
  }

  intrinsic(op: Opcode, type: Type, sources: readonly Value[] = [], attrs?: Attributes): Instr {
    const instr = this.create(op, type);
    for (const source of sources) instr.addSource(source);
    if (attrs !== undefined) instr.attrs = attrs;
    return instr;
  }

  /** A texture or image instruction. `dim` and `arrayed` come from the texture's type. */
  texture(op: Opcode, type: Type, sources: TextureSources, attrs?: Attributes): Instr {
    const instr = this.create(op, type);
    const image = withoutArrays(sources.texture.type);
    instr.addSource(sources.texture, 0, 'texture');
    for (const label in sources) {
      const source = sources[label as TextureSource];
      if (source && label !== 'texture') instr.addSource(source, source.type.components, label as TextureSource);
    }
    if (image.kind === 'image') instr.attrs = { dim: image.image.dim, arrayed: image.image.arrayed, ...attrs };
    return instr;
  }

  call(callee: Func, args: readonly Place[]): Instr {
    const instr = this.create(Op.call, callee.returnType);
    instr.data = callee;
    for (const arg of args) instr.addSource(derefOf(arg));
    return instr;
  }

  // Memory

  member(place: Place, index: number): Deref {
    const parent = derefOf(place);
    const deref = this.step(Op.deref_member, parent, childType(parent.type, index));
    deref.imm = index | 0;
    return deref;
  }

  /** An element of an array, a column of a matrix or a component of a vector. */
  element(place: Place, index: Value | number): Deref {
    const parent = derefOf(place);
    // Constant indices share one type, so that equal derefs look equal.
    const known = typeof index === 'number' ? index : index.isConstant ? index.intAt() : null;
    const value = known === null ? (index as Value) : this.int(known);
    const deref = this.step(Op.deref_array, parent, childType(parent.type)).addSource(value);
    deref.flags |= value.flags & Flag.NonUniform;
    return deref;
  }

  /** A member of a struct, or an element of anything else. */
  child(place: Place, index: number): Deref {
    return place.type.kind === 'struct' ? this.member(place, index) : this.element(place, index);
  }

  wildcard(place: Place): Deref {
    return this.step(Op.deref_wildcard, derefOf(place), childType(place.type));
  }

  /** Takes the same step from `parent` that `deref` takes from its own. */
  follow(parent: Deref, deref: Deref): Deref {
    if (deref.op === Op.deref_member) return this.member(parent, deref.imm);
    const next = deref.op === Op.deref_array ? this.element(parent, deref.src(1)) : this.wildcard(parent);
    next.flags |= deref.flags & Flag.NonUniform;
    return next;
  }

  /** The `type` in global memory at a 64-bit address. */
  cast(address: Value, type: Type): Deref {
    return this.emit(Op.deref_cast, type, address);
  }

  load(place: Place): Value {
    return this.create(Op.load_deref, place.type).addSource(derefOf(place));
  }

  store(place: Place, value: Value, mask = fullMask(value.type.components)): Instr {
    const instr = this.create(Op.store_deref, VOID).addSource(derefOf(place)).addSource(value);
    instr.imm = mask;
    return instr;
  }

  /** A load and a store for a value, and one `copy_deref` for a struct or an array. */
  copy(destination: Place, origin: Place): Instr {
    if (isValueType(origin.type)) return this.store(destination, this.load(origin));
    return this.emit(Op.copy_deref, VOID, derefOf(destination), derefOf(origin));
  }

  // Control flow

  /** Inserts an if and moves into its then list. `enter(node.elseList)` and `leave(node)` go on from there. */
  pushIf(condition: Value): If {
    const node = new If(this.fn, condition);
    node.test.span = this.span;
    insertConstruct(this.cursor, node);
    this.enter(node.thenList);
    return node;
  }

  /** Inserts a loop and moves into its body. `enter(loop.addContinueList())` starts a continue list. */
  pushLoop(): Loop {
    const loop = new Loop(this.fn);
    insertConstruct(this.cursor, loop);
    this.enter(loop.body);
    return loop;
  }

  /** Inserts a switch. Follow it with `pushCase` for each case, one of them the default, and then `leave`. */
  pushSwitch(selector: Value): Switch {
    const node = new Switch(this.fn, selector);
    node.test.span = this.span;
    insertConstruct(this.cursor, node);
    return node;
  }

  pushCase(node: Switch, values: Bits[], isDefault = false): void {
    this.enter(node.addCase(this.fn, values, isDefault));
  }

  /** Moves to the end of a list. */
  enter(list: { last: Block }): this {
    return this.moveTo(list.last, null);
  }

  /** Moves to just after a construct and its phis. */
  leave(construct: Construct): this {
    return this.moveTo(construct.next, construct.next.firstAfterPhis);
  }

  if(condition: Value, buildThen: () => unknown, buildElse?: () => unknown): If {
    const node = this.pushIf(condition);
    buildThen();
    this.enter(node.elseList);
    buildElse?.();
    this.leave(node);
    return node;
  }

  /** An if whose arms each yield a value: `?:`, which evaluates only one of them. */
  conditional(condition: Value, buildThen: () => Value, buildElse: () => Value): Value {
    const node = this.pushIf(condition);
    const thenValue = buildThen();
    this.enter(node.elseList);
    const elseValue = buildElse();
    this.leave(node);
    return this.phi(node.next, thenValue.type, [node.thenList, thenValue], [node.elseList, elseValue]);
  }

  loop(buildBody: () => unknown, buildContinue?: () => unknown): Loop {
    const loop = this.pushLoop();
    buildBody();
    if (buildContinue !== undefined) {
      this.enter(loop.addContinueList());
      buildContinue();
    }
    this.leave(loop);
    return loop;
  }

  /** Adds a phi to `block`, wherever the cursor is. `setLabelled(edge, value)` gives it further sources. */
  phi(block: Block, type: Type, ...sources: [Edge, Value][]): Instr {
    const phi = this.module.create(Op.phi, type);
    phi.span = this.span;
    block.insert(phi, block.firstAfterPhis);
    for (const [edge, value] of sources) phi.addSource(value, type.components, edge);
    return phi;
  }

  /** Ends the block, whose end the cursor must be at. Phis at the target get undefs for the new edge. */
  jump(op: Opcode, value?: Value): Instr {
    const jump = this.module.create(op, VOID);
    jump.span = this.span;
    if (value !== undefined) jump.addSource(value);
    addJump(this.block, jump);
    return jump;
  }

  break(): Instr {
    return this.jump(Op.jump_break);
  }

  continue(): Instr {
    return this.jump(Op.jump_continue);
  }

  return(value?: Value): Instr {
    return this.jump(Op.jump_return, value);
  }

  halt(): Instr {
    return this.jump(Op.jump_halt);
  }

  terminate(): Instr {
    return this.jump(Op.jump_terminate);
  }

  protected swizzled(value: Value, swizzle: Swizzle): Value {
    const type = vectorOf(value.type, widthOf(swizzle));
    if (value.isConstant) return this.constant(type, swizzleDatum(value, swizzle).constant);
    const mov = this.create(Op.mov, type);
    addSwizzled(mov, value, swizzle);
    return mov;
  }

  private step(op: Opcode, parent: Deref, type: Type): Deref {
    const deref = this.create(op, type).addSource(parent);
    deref.flags = parent.flags & Flag.NonUniform;
    return deref;
  }

  private addOperand(instr: Instr, value: Value): void {
    const { op, type } = instr;
    if (op.kind !== 'alu') instr.addSource(value);
    else if (value.type.components === 1 && type.components > 1 && op.input(instr.arity).width === TIED) {
      addSwizzled(instr, value, broadcast(0, type.components));
    } else addSwizzled(instr, value, value.type.components);
  }
}

/** Adds an ALU source, and sees through a swizzle that was made for it. */
function addSwizzled(instr: Instr, value: Value, swizzle: Swizzle): void {
  if (value.op !== Op.mov || value.has(Flag.NonUniform)) instr.addSource(value, swizzle);
  else instr.addSource(value.src(0), compose(value.use(0).swizzle, swizzle));
}
