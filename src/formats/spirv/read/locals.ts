/**
 * Local scalars, vectors and matrices. A third of unoptimised SPIR-V loads and stores these, mostly within one block,
 * so the reader keeps their values itself. One becomes a variable only if a value crosses from block to block, or if
 * something needs a real pointer to it.
 */

import type { Builder } from '../../../ir/builder.ts';
import type { Block } from '../../../ir/control-flow.ts';
import { type Deref, Flag, type Value } from '../../../ir/instr.ts';
import { newList } from '../../../ir/list.ts';
import { broadcast } from '../../../ir/swizzle.ts';
import type { Type } from '../../../ir/types.ts';
import type { Annotations } from './annotations.ts';

/** A store at the end of a block, which is built only if the local becomes a variable after all. */
class DeferredStore {
  constructor(
    readonly block: Block,
    readonly value: Value,
    readonly next: DeferredStore | null,
  ) {}
}

export class Local {
  /** What it holds, if `knownIn` is the block being read. */
  value: Value | null = null;
  knownIn = 0;
  /** Whether memory has yet to get that value. */
  isDirty = false;
  deferred: DeferredStore | null = null;
  variable: Deref | null = null;
  /** Once there is a real pointer to it, every access goes to memory. */
  hasEscaped = false;
  name: string | null = null;

  constructor(
    readonly id: number,
    readonly type: Type,
  ) {}
}

/** A pointer to one component of a local vector. */
export class LocalComponent {
  constructor(
    readonly local: Local,
    readonly component: number,
  ) {}
}

export function isLocal(entity: unknown): entity is Local | LocalComponent {
  return entity instanceof Local || entity instanceof LocalComponent;
}

export class Locals {
  private blockNumber = 1;
  /** Only the first `dirtyCount` count: V8 is slow to shorten a list. */
  private readonly dirty: Local[] = newList();
  private dirtyCount = 0;

  constructor(private readonly annotations: Annotations) {}

  load(b: Builder, pointer: Local | LocalComponent): Value {
    if (pointer instanceof LocalComponent) return b.channel(this.load(b, pointer.local), pointer.component);
    if (pointer.hasEscaped || pointer.knownIn !== this.blockNumber) {
      pointer.value = b.load(this.variableOf(b, pointer));
      pointer.knownIn = this.blockNumber;
    }
    return pointer.value!;
  }

  store(b: Builder, pointer: Local | LocalComponent, value: Value): void {
    if (pointer instanceof LocalComponent) {
      const { local, component } = pointer;
      b.flags = this.annotations.flags[local.id] & Flag.Relaxed;
      if (local.hasEscaped) b.store(this.escape(b, pointer), value);
      else this.store(b, local, b.insert(this.load(b, local), broadcast(component), value));
    } else if (pointer.hasEscaped) b.store(pointer.variable!, value);
    else {
      if (value.name === '' && !value.floats) value.name = this.nameOf(pointer);
      if (!pointer.isDirty) this.dirty[this.dirtyCount++] = pointer;
      pointer.value = value;
      pointer.knownIn = this.blockNumber;
      pointer.isDirty = true;
    }
  }

  escape(b: Builder, pointer: Local | LocalComponent): Deref {
    if (pointer instanceof LocalComponent) return b.element(this.escape(b, pointer.local), pointer.component);
    const variable = this.variableOf(b, pointer);
    if (pointer.isDirty) b.store(variable, pointer.value!);
    pointer.isDirty = false;
    pointer.hasEscaped = true;
    return variable;
  }

  endBlock(b: Builder, hasSuccessors: boolean): void {
    for (let i = 0; i < this.dirtyCount; i++) {
      const local = this.dirty[i];
      if (local.isDirty && hasSuccessors) {
        if (local.variable !== null) b.store(local.variable, local.value!);
        else {
          // Blocks that follow each other without a choice are one in the IR, where only the last store counts.
          const earlier = local.deferred?.block === b.block ? local.deferred.next : local.deferred;
          local.deferred = new DeferredStore(b.block, local.value!, earlier);
        }
      }
      local.isDirty = false;
    }
    this.dirtyCount = 0;
    this.blockNumber++;
  }

  private nameOf(local: Local): string {
    local.name ??= this.annotations.name(local.id);
    return local.name;
  }

  private variableOf(b: Builder, local: Local): Deref {
    if (local.variable !== null) return local.variable;
    const { block, next } = b;
    local.variable = b.fn.addLocal(this.nameOf(local), local.type, this.annotations.qualifiers(local.id)).deref;
    for (let store = local.deferred; store !== null; store = store.next) {
      b.moveTo(store.block, store.block.jump).store(local.variable, store.value);
    }
    b.moveTo(block, next);
    return local.variable;
  }
}
