/** Which resources an entry point uses, and how. */
import type { VariableMode } from '../ir/attributes.ts';
import type { Deref, Instr } from '../ir/instr.ts';
import type { EntryPoint, Func, Module, Variable } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import { calleesFirst } from '../ir/walk.ts';

const RESOURCE_MODES: VariableMode[] = ['uniform', 'image', 'ubo', 'ssbo', 'push_const'];

/** Whether the host supplies it: a buffer, a texture, a sampler, push constants or a loose uniform. */
export function isResource({ mode }: Variable): boolean {
  return RESOURCE_MODES.includes(mode);
}

/** Whether one of `functions` names the variable. */
export function isUsedIn({ deref }: Variable, functions: ReadonlySet<Func>): boolean {
  for (let use = deref.firstUse; use !== null; use = use.next) if (functions.has(use.block.list.fn)) return true;
  return false;
}

export function functionsOf(entry: EntryPoint): Set<Func> {
  const { module } = entry.fn;
  return new Set(module.functions.length === 1 ? module.functions : calleesFirst(module, [entry.fn]));
}

/** The resources that the entry point's code names, and those that it keeps, in the order of their declarations. */
export function resourcesOf(entry: EntryPoint): Variable[] {
  const functions = functionsOf(entry);
  return entry.fn.module.variables.filter(
    (variable) => isResource(variable) && (entry.keptResources.has(variable) || isUsedIn(variable, functions)),
  );
}

/** Makes the resources that are used now count as used for good, whatever code is removed later. */
export function keepResources(module: Module): void {
  for (const entry of module.entryPoints) for (const resource of resourcesOf(entry)) entry.keptResources.add(resource);
}

/** The instructions that touch the memory or the handle behind a deref, in callees too. */
export function operationsOn(deref: Deref, operations: Instr[] = [], seen = new Set<Deref>()): Instr[] {
  for (let use = deref.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (user.op.kind === 'deref') operationsOn(user, operations, seen);
    else if (user.op !== Op.call) operations.push(user);
    else {
      const param = user.callee.params[user.sources().indexOf(use)];
      if (!seen.has(param)) operationsOn(param, operations, seen.add(param));
    }
  }
  return operations;
}

/** Whether a texture instruction reads through a sampler. */
export function usesSampler({ op }: Instr): boolean {
  return op === Op.tex || op === Op.txb || op === Op.txl || op === Op.txd || op === Op.tg4 || op === Op.lod;
}
