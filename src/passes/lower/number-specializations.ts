/**
 * Every specialisation constant needs an id, and a default that is a constant. One whose default is computed from
 * others has neither way to be set, so it becomes that expression.
 */
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';

export function numberSpecializations(module: Module): void {
  const constants = module.specializations.start.instructions().filter(({ op }) => op === Op.spec_constant);
  const taken = new Set(constants.map(({ attrs }) => attrs.specId));
  let free = 0;
  for (const constant of constants) {
    if (constant.arity > 0 && !constant.src(0).isConstant) {
      const message = `the default of '${constant.name}' depends on other overrides, so SPIR-V cannot let a pipeline set it`;
      module.warn(message, constant);
      constant.op = Op.mov;
    } else if (constant.attrs.specId === undefined) {
      while (taken.has(free)) free++;
      constant.attrs = { ...constant.attrs, specId: free++ };
    }
  }
}
