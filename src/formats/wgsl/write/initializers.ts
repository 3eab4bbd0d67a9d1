/** What the initialiser of a module's variable may hold. */
import { Builder } from '../../../ir/builder.ts';
import { startOf } from '../../../ir/cursor.ts';
import type { Deref, Value } from '../../../ir/instr.ts';
import type { Initializer, Module } from '../../../ir/module.ts';
import { childType, type Type } from '../../../ir/types.ts';

export function everyValue(initializer: Initializer, type: Type, test: (value: Value, type: Type) => boolean): boolean {
  if (initializer === 'zero') return true;
  if (!Array.isArray(initializer)) return test(initializer as Value, type);
  return initializer.every((part, i) => everyValue(part, childType(type, i), test));
}

export function isFiniteConstant(value: Value, type: Type): boolean {
  return (
    !value.isConstant || type.base !== 'float' || value.constant.every((_, i) => Number.isFinite(value.floatAt(i)))
  );
}

/** Private variables start as zeros, so those are left out. */
function storeParts(b: Builder, place: Deref, initializer: Initializer): void {
  if (Array.isArray(initializer)) for (const [i, part] of initializer.entries()) storeParts(b, b.child(place, i), part);
  else if (initializer !== 'zero') b.store(place, initializer as Value);
}

/** An infinity or a NaN can be made only at run time, so each entry point fills the variables that hold one. */
export function storeNonFiniteInitializers(module: Module): void {
  for (const variable of module.variables) {
    const { initializer, type, deref } = variable;
    if (initializer === null || deref.firstUse === null || everyValue(initializer, type, isFiniteConstant)) continue;
    variable.mode = 'shader_temp';
    variable.initializer = null;
    for (const { fn } of module.entryPoints) {
      storeParts(new Builder(fn).at(startOf(fn.start)), deref, initializer);
      fn.invalidate('controlFlow');
    }
  }
}
