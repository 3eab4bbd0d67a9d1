/**
 * Gives derefs one form, so that equal accesses look equal. Constant indices are 32-bit integers, a cast of a deref's
 * own address is that deref, and a constant component of a vector is a swizzle or a write mask.
 *
 *     %1 = deref_array @v, 2u       %3 = load_deref @v
 *     %2 = load_deref %1      →     %2 = mov %3.z
 */
import { isVolatile } from '../../analysis/alias.ts';
import type { Builder } from '../../ir/builder.ts';
import type { Deref, Instr, Value } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { I32, sameType } from '../../ir/types.ts';

/** Returns what replaces the deref, which is itself if it was changed in place. */
export function simplifyDeref(b: Builder, deref: Deref): Deref | null {
  if (deref.op === Op.deref_array) {
    const index = deref.src(1);
    if (!index.isConstant || index.type === I32) return null;
    deref.use(1).set(b.int(index.intAt()));
    return deref;
  }
  const address = deref.op === Op.deref_cast ? deref.src(0) : null;
  return address?.op === Op.deref_address && sameType(address.src(0).type, deref.type) ? address.src(0) : null;
}

/** The component that a load or a store names, if the whole vector may take its place; else -1. */
function constantComponent(access: Instr): number {
  const deref = access.src(0);
  if (deref.op !== Op.deref_array || !deref.src(1).isConstant) return -1;
  const { kind, columns, components, bits } = deref.src(0).type;
  // A device may allow narrow scalars only in loads, stores and conversions.
  if (kind !== 'numeric' || columns > 1 || (bits < 32 && bits > 1) || access.attrs.align !== undefined) return -1;
  const component = deref.src(1).uintAt();
  return component < components && !isVolatile(access) ? component : -1;
}

export function widenLoad(b: Builder, load: Instr): Value | null {
  const component = constantComponent(load);
  if (component < 0) return null;
  const whole = b.replacing(load).load(load.src(0).src(0));
  whole.data = load.data;
  return b.channel(whole, component);
}

export function widenStore(b: Builder, store: Instr): boolean {
  const component = constantComponent(store);
  if (component < 0) return false;
  const vector = store.src(0).src(0);
  b.replacing(store).store(vector, b.splat(store.src(1), vector.type.components), 1 << component).data = store.data;
  store.remove();
  return true;
}
