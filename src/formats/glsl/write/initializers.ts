/** Stores, at the start of `main`, the initial values that a declaration cannot or should not hold. */
import { isUntyped } from '../../../analysis/value-types.ts';
import { Builder } from '../../../ir/builder.ts';
import { startOf } from '../../../ir/cursor.ts';
import { type Deref, Instr } from '../../../ir/instr.ts';
import type { Initializer, Module, Variable } from '../../../ir/module.ts';
import { childCount, isAggregate, leafCount, type Type } from '../../../ir/types.ts';
import { forEachIndex } from '../../../passes/webgpu/copies.ts';
import { ARRAY_VALUES } from '../read/dialect.ts';
import { contains } from '../read/types.ts';
import type { Target } from './target.ts';

/** A longer run of zeros is stored by a loop. */
const MOST_ZEROS = 16;

function isSpecialized(initializer: Initializer): boolean {
  if (initializer instanceof Instr) return !isUntyped(initializer);
  return initializer !== 'zero' && initializer.some(isSpecialized);
}

/** What holds an array of a specialised length can be neither constructed nor assigned. */
export const isSizedLater = (type: Type): boolean =>
  contains(type, (part) => part.kind === 'array' && part.specLength !== null);

function needsStores({ mode, type, initializer, deref }: Variable, target: Target): boolean {
  if (initializer === null || mode === 'uniform') return false;
  if (mode !== 'shader_temp' && mode !== 'constant') return true;
  if (target.vulkan && isAggregate(type) && isSpecialized(initializer)) return true;
  if (deref.firstUse === null || !contains(type, ({ kind }) => kind === 'array')) return false;
  return !target.has(ARRAY_VALUES) || (initializer === 'zero' && (isSizedLater(type) || leafCount(type) > MOST_ZEROS));
}

function store(b: Builder, place: Deref, initializer: Initializer): void {
  const { type } = place;
  if (!isAggregate(type)) b.store(place, initializer instanceof Instr ? initializer : b.zero(type));
  else if (initializer === 'zero' && type.kind === 'array' && (type.length > 1 || type.specLength !== null)) {
    forEachIndex(b, type, (index) => store(b, b.element(place, index), 'zero'));
  } else {
    for (let i = 0; i < childCount(type); i++) {
      store(b, b.child(place, i), Array.isArray(initializer) ? initializer[i] : initializer);
    }
  }
}

export function storeInitialValues(module: Module, target: Target): void {
  const { fn, interface: own } = module.entry;
  const b = new Builder(fn).at(startOf(fn.start));
  for (const variable of module.variables) {
    if (!needsStores(variable, target) || (variable.mode === 'shader_out' && !own.includes(variable))) continue;
    if (variable.mode === 'constant') variable.mode = 'shader_temp';
    store(b, variable.deref, variable.initializer!);
    variable.initializer = null;
    fn.invalidate();
  }
}
