/**
 * Copy propagation for memory that stays memory: a load takes its value from an earlier store, load or copy.
 *
 *     store_deref %element, %1
 *     %2 = load_deref %element     →     %1
 *
 * Each place that is accessed is a node in a tree of access paths. A write stamps the nodes on its path with the time,
 * and a fact holds while no node on its own path has a later stamp that could touch it. So nothing is ever searched,
 * cleared or copied, and a branch costs only what it touches.
 */
import { hasQualifier, isReadOnly, isVolatile } from '../../analysis/alias.ts';
import type { Bits } from '../../ir/bits.ts';
import { Builder } from '../../ir/builder.ts';
import type { CfList } from '../../ir/control-flow.ts';
import type { Deref, Instr, Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { componentOf, componentsOf, fullMask, swizzleOfMask } from '../../ir/swizzle.ts';
import { forEachInstr } from '../../ir/walk.ts';
import { hasWildcard } from '../lower/copies.ts';
import { stepsOf } from '../lower/derefs.ts';
import { eachFunction } from '../pass.ts';

/** Where a component of a value comes from, behind the moves that a sweep leaves. */
function originOf(value: Value, component: number, moves = 2): [Value | Bits, number] {
  if (value.isConstant) return [value.constant[component], 0];
  if (moves === 0) return [value, component];
  if (value.op !== Op.mov && value.op !== Op.vec) return [value, component];
  const { def, swizzle } = value.use(value.op === Op.vec ? component : 0);
  return originOf(def, componentOf(swizzle, value.op === Op.vec ? 0 : component), moves - 1);
}

/** Whether two values are the same in the components of `mask`, so that merging them would change nothing. */
function agreeOn(mask: number, a: Value, b: Value): boolean {
  return componentsOf(swizzleOfMask(mask)).every((component) => {
    const [first, second] = [originOf(a, component), originOf(b, component)];
    return first[0] === second[0] && first[1] === second[1];
  });
}

class Place {
  private children: Map<number | Value, Place> | null = null;
  /** When it was last written as a whole, and last through a child that may be any of them. */
  writtenAt = 0;
  indirectAt = 0;
  /** The child that the last write went through and when, and when one last went through another. */
  lastChild: Place | null = null;
  lastChildAt = 0;
  otherChildAt = 0;
  /** What it holds: the components in `mask` of a value, or a copy of another deref. Known in `list` since `knownAt`. */
  content: Value | Deref | null = null;
  mask = 0;
  knownAt = 0;
  list: CfList | null = null;

  constructor(
    readonly parent: Place | null,
    /** Whether it may be the same memory as any of its siblings. */
    readonly isIndirect: boolean,
  ) {}

  child(key: number | Value, isIndirect = typeof key !== 'number'): Place {
    this.children ??= new Map();
    let child = this.children.get(key);
    if (child === undefined) {
      child = new Place(this, isIndirect);
      this.children.set(key, child);
    }
    return child;
  }

  write(time: number): void {
    this.writtenAt = time;
    for (let place: Place = this, parent = this.parent; parent !== null; place = parent, parent = parent.parent) {
      if (parent.lastChild !== place) parent.otherChildAt = parent.lastChildAt;
      parent.lastChild = place;
      parent.lastChildAt = time;
      if (place.isIndirect) parent.indirectAt = time;
    }
  }

  /** When something last may have written to it. */
  get changedAt(): number {
    let time = Math.max(this.writtenAt, this.lastChildAt);
    for (let place: Place = this, parent = this.parent; parent !== null; place = parent, parent = parent.parent) {
      const besides = !place.isIndirect
        ? parent.indirectAt
        : parent.lastChild === place
          ? parent.otherChildAt
          : parent.lastChildAt;
      time = Math.max(time, parent.writtenAt, besides);
    }
    return time;
  }
}

function stepFrom(parent: Place, step: Deref): Place {
  if (step.op === Op.deref_member) return parent.child(step.imm);
  if (step.op === Op.deref_wildcard) return parent.child(step);
  return parent.child(step.src(1).isConstant ? step.src(1).uintAt() : step.src(1));
}

class Propagation {
  progress = false;
  private time = 0;
  private readonly b: Builder;
  private readonly open: number;
  /** Nothing but an access changes these. */
  private readonly locals = new Place(null, false);
  /** A call may change all that is below this, a barrier all below `visible`, and an image write all `buffers`. */
  private readonly globals = new Place(null, false);
  private readonly visible = this.globals.child(0);
  private readonly buffers = this.visible.child(0);
  /** A parameter may name any memory but the function's own. */
  private readonly hasPointers: boolean;

  constructor(fn: Func) {
    this.b = new Builder(fn);
    this.open = fn.module.newMark();
    this.hasPointers = fn.params.some(({ op }) => op.kind === 'deref');
    this.list(fn.body);
  }

  private list(list: CfList): void {
    list.mark = this.open;
    for (let block = list.first; ; block = block.next.next) {
      for (let instr = block.first, next: Instr | null; instr !== null; instr = next) {
        next = instr.next;
        if (instr.op.kind !== 'alu') this.visit(instr, list);
      }
      if (block.next === null) break;
      // What a loop writes, it may have written before any of its instructions.
      if (block.next.kind === 'loop') {
        for (const inner of block.next.lists) forEachInstr(inner, (instr) => this.clobber(instr));
      }
      for (const inner of block.next.lists) this.list(inner);
    }
    list.mark = 0;
  }

  private placeOf(deref: Deref): Place {
    if (deref.op !== Op.deref_var && deref.op !== Op.deref_cast) return stepFrom(this.placeOf(deref.src(0)), deref);
    const { mode, variable } = deref;
    const isOwn = mode === 'function_temp' && variable!.qualifiers.parameter === undefined;
    if (isOwn || isReadOnly(deref)) return this.locals.child(deref, false);
    if (this.hasPointers || mode === 'global') return this.buffers.child(deref);
    // One buffer can be bound twice, unless it is restrict.
    if (mode === 'ssbo' && !hasQualifier(deref, 'restrict')) return this.buffers.child(deref);
    return (mode === 'shader_temp' ? this.globals : this.visible).child(deref, false);
  }

  private clobber(instr: Instr): void {
    const { op } = instr;
    if (op === Op.call) {
      this.globals.write(++this.time);
      for (const { def } of instr.sources()) if (def.op.kind === 'deref') this.placeOf(def).write(this.time);
    }
    if (op.has(Trait.Synchronizes)) this.visible.write(++this.time);
    if (!op.has(Trait.Writes)) return;
    if (op.kind === 'texture') this.buffers.write(++this.time);
    else (op.inputs[0].base === 'deref' ? this.placeOf(instr.src(0)) : this.visible).write(++this.time);
  }

  private holds(place: Place, changedAt = place.changedAt): boolean {
    return place.content !== null && place.list!.mark === this.open && place.knownAt >= changedAt;
  }

  private remember(place: Place, content: Instr, mask: number, list: CfList): void {
    place.content = content;
    place.mask = mask;
    place.knownAt = this.time;
    place.list = list;
  }

  private visit(instr: Instr, list: CfList): void {
    if (instr.op === Op.load_deref && !isVolatile(instr)) this.load(instr, list);
    else if (instr.op === Op.store_deref && !isVolatile(instr)) this.store(instr, list);
    else if (instr.op === Op.copy_deref && !isVolatile(instr) && !isVolatile(instr, instr.src(1))) {
      this.copy(instr, list);
    } else this.clobber(instr);
  }

  private load(load: Instr, list: CfList): void {
    if (isReadOnly(load.src(0))) return;
    this.readThroughCopy(load, 0);
    const place = this.placeOf(load.src(0));
    if (this.holds(place) && (load.readMask & ~place.mask) === 0) {
      load.replaceWith(place.content!);
      this.progress = true;
    } else this.remember(place, load, fullMask(load.type.components), list);
  }

  private store(store: Instr, list: CfList): void {
    const place = this.placeOf(store.src(0));
    let value = store.src(1);
    let mask = store.imm;
    if (this.holds(place)) {
      if (place.content === value && (mask & ~place.mask) === 0) {
        store.remove();
        this.progress = true;
        return;
      }
      if (agreeOn(place.mask & ~mask, value, place.content!)) mask |= place.mask;
      else {
        // The store takes the merged value too, under its own mask, so that the merge is never left unused.
        const b = this.b.replacing(store);
        const written = swizzleOfMask(mask);
        value = b.insert(place.content!, written, b.swizzle(value, written));
        store.use(1).set(value);
        mask |= place.mask;
        this.progress = true;
      }
    }
    place.write(++this.time);
    this.remember(place, value, mask, list);
  }

  private copy(copy: Instr, list: CfList): void {
    const isPlain = !hasWildcard(copy.src(0)) && copy.src(0).type.shape === 0;
    if (isPlain) this.readThroughCopy(copy, 1);
    const place = this.placeOf(copy.src(0));
    place.write(++this.time);
    // A copy that may overlap its origin says nothing about it afterwards.
    if (isPlain && this.placeOf(copy.src(1)).changedAt < this.time) this.remember(place, copy.src(1), 0, list);
  }

  /** Makes a source that reads part of a copy read the original instead, if neither has changed since. */
  private readThroughCopy(instr: Instr, index: number): void {
    const deref = instr.src(index);
    const read = this.placeOf(deref);
    const path = stepsOf(deref);
    for (let place = read, depth = path.length; depth >= 0; place = place.parent!, depth--) {
      if (place.mask !== 0 || place.content === null || !this.holds(place, read.changedAt)) continue;
      const rest = path.slice(depth);
      if (rest.reduce(stepFrom, this.placeOf(place.content)).changedAt > place.knownAt) return;
      const b = this.b.replacing(instr);
      instr.use(index).set(rest.reduce((parent, step) => b.follow(parent, step), place.content));
      this.progress = true;
      return;
    }
  }
}

export function propagateVariables(fn: Func): boolean {
  return new Propagation(fn).progress;
}

export function copyPropVars(module: Module): boolean {
  return eachFunction(module, propagateVariables);
}
