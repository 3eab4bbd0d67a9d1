/**
 * Makes a shader_temp a local of the entry point that alone uses it, so that it can become SSA values, and makes
 * one that is never written a constant.
 *
 *     var @count: shader_temp i32 = 0          fn @main() {
 *     fn @main() { … }                   →       var @count: function_temp i32
 *                                                store_deref @count, 0   …
 */
import { Builder } from '../../ir/builder.ts';
import { startOf } from '../../ir/cursor.ts';
import type { Func, Module, Variable } from '../../ir/module.ts';
import { storeInitializer } from '../lower/initializers.ts';
import { isOnlyRead } from './split-variables.ts';

function soleUser({ deref }: Variable): Func | null {
  const fn = deref.firstUse === null ? null : deref.firstUse.block.list.fn;
  for (let use = deref.firstUse; use !== null; use = use.next) if (use.user.block!.list.fn !== fn) return null;
  return fn;
}

export function localizeVariables(module: Module): boolean {
  let progress = false;
  for (const variable of module.variables) {
    if (variable.mode !== 'shader_temp') continue;
    const fn = soleUser(variable);
    if (variable.initializer !== null && isOnlyRead(variable.deref, null)) variable.mode = 'constant';
    else if (fn !== null && module.entryPoints.some((entry) => entry.fn === fn)) {
      variable.mode = 'function_temp';
      fn.locals.push(variable);
      storeInitializer(new Builder(fn).at(startOf(fn.start)), variable);
      variable.initializer = null;
      fn.invalidate('controlFlow');
    } else continue;
    progress = true;
  }
  if (progress) module.variables = module.variables.filter(({ mode }) => mode !== 'function_temp');
  return progress;
}
