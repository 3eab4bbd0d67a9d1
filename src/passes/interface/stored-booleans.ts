/** Accesses to memory that may be a buffer's, where a bool is stored as a 32-bit integer. */
import type { Builder } from '../../ir/builder.ts';
import type { Deref, Value } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { childCount, sameStructure, type Type, U32 } from '../../ir/types.ts';

/** Loads a value of `type`. */
export function loadStored(b: Builder, place: Deref, type: Type): Value {
  const value = b.load(place);
  return value.type.bits === type.bits ? value : b.emit(Op.ine, type, value, b.zero(U32));
}

/** A value as memory of type `stored` holds it. */
export function toStored(b: Builder, value: Value, stored: Type): Value {
  return value.type.bits === stored.bits ? value : b.emit(Op.b2i, stored, value);
}

export function copyStored(b: Builder, destination: Deref, origin: Deref): void {
  const { type } = destination;
  if (sameStructure(type, origin.type)) b.copy(destination, origin);
  else if (type.shape === 0) {
    for (let i = 0; i < childCount(type); i++) copyStored(b, b.child(destination, i), b.child(origin, i));
  } else b.store(destination, type.bits === 1 ? loadStored(b, origin, type) : toStored(b, b.load(origin), type));
}
