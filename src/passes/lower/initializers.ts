/**
 * Turns the initialisers of variables into stores at the start of each entry point.
 *
 *     var @sum: shader_temp f32 = 1.0     →     store_deref @sum, 1.0
 */
import type { VariableMode } from '../../ir/attributes.ts';
import { Builder } from '../../ir/builder.ts';
import { startOf } from '../../ir/cursor.ts';
import type { Value } from '../../ir/instr.ts';
import type { Module, Variable } from '../../ir/module.ts';
import { isValueType } from '../../ir/types.ts';

/** A struct or an array is copied from a new constant table. */
export function storeInitializer(b: Builder, variable: Variable): void {
  const { initializer, type } = variable;
  if (initializer === null) return;
  if (isValueType(type)) b.store(variable, initializer === 'zero' ? b.zero(type) : (initializer as Value));
  else {
    const table = b.module.addVariable('', type, 'constant');
    table.initializer = initializer;
    b.copy(variable, table);
  }
}

export function lowerInitializers(
  module: Module,
  { modes = ['shader_temp', 'shader_out'] }: { modes?: readonly VariableMode[] } = {},
): boolean {
  const chosen = module.variables.filter(({ mode, initializer }) => initializer !== null && modes.includes(mode));
  for (const { fn, interface: own } of chosen.length > 0 ? module.entryPoints : []) {
    const b = new Builder(fn).at(startOf(fn.start));
    for (const variable of chosen) {
      if (variable.mode !== 'shader_out' || own.includes(variable)) storeInitializer(b, variable);
    }
    fn.invalidate('controlFlow');
  }
  for (const variable of chosen) variable.initializer = null;
  return chosen.length > 0;
}
