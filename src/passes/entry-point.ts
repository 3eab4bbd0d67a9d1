import type { Stage } from '../ir/attributes.ts';
import { deletePiece, extractList } from '../ir/edit.ts';
import type { Module } from '../ir/module.ts';
import { calleesFirst } from '../ir/walk.ts';

function removeUnreachedFunctions(module: Module): boolean {
  const reached = new Set(calleesFirst(module));
  const unreached = module.functions.filter((fn) => !reached.has(fn));
  for (const fn of unreached) deletePiece(extractList(fn.body));
  module.functions = module.functions.filter((fn) => reached.has(fn));
  return unreached.length > 0;
}

/**
 * Leaves a module one entry point, with the functions that it reaches and the variables that are its own. Without a
 * name or a stage to choose by, the module must have only one.
 */
export function extractEntryPoint(module: Module, { name, stage }: { name?: string; stage?: Stage } = {}): boolean {
  const all = module.entryPoints;
  const chosen = all.filter((entry) => entry.name === (name ?? entry.name) && entry.stage === (stage ?? entry.stage));
  if (chosen.length !== 1) {
    const names = all.map((entry) => `${entry.name} (${entry.stage})`).join(', ');
    const problem =
      chosen.length === 0
        ? `there is no ${stage ? `${stage} ` : ''}entry point ${name ?? ''}`.trimEnd()
        : 'choose an entry point';
    throw module.error(`${problem}; the module has ${names || 'none'}`);
  }
  if (all.length === 1) return false;
  module.entryPoints = chosen;
  const own = new Set(chosen[0].interface);
  const usedBefore = new Set(module.variables.filter(({ deref }) => deref.firstUse !== null));
  const others = new Set(all.flatMap((entry) => entry.interface));
  removeUnreachedFunctions(module);
  module.variables = module.variables.filter(
    (variable) =>
      own.has(variable) || variable.deref.firstUse !== null || !(others.has(variable) || usedBefore.has(variable)),
  );
  return true;
}
