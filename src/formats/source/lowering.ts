/** The lowerings that both text writers need, each by the rules of its own language. */
import type { Deref, Instr } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { callsOf } from '../../ir/walk.ts';
import { inlineFunctions } from '../../passes/opt/inline.ts';
import { builderBefore, passCopy } from '../../passes/scatter.ts';
import { splitCopyWhile } from '../../passes/webgpu/copies.ts';

/** Whether any function has a parameter that is passed as a deref. */
export function passesDerefs({ functions }: Module): boolean {
  return functions.some(({ params }) => params.some(({ op }) => op === Op.deref_var));
}

/** Inlines the callees of the calls that pass. That can bring others into the same fix, so it goes on until none is left. */
export function inlineWhere(module: Module, test: (call: Instr) => boolean): boolean {
  for (let progress = false; ; progress = true) {
    const calls = module.functions.flatMap(callsOf);
    const chosen = new Set(calls.filter(test).map(({ callee }) => callee));
    if (chosen.size === 0 || !inlineFunctions(module, { only: (fn) => chosen.has(fn) })) return progress;
    for (const fn of module.functions) fn.invalidate();
  }
}

export interface TypeRules {
  /** Whether one assignment can say the copy. */
  canAssign(to: Deref, from: Deref): boolean;
  canPass(argument: Deref, param: Deref): boolean;
}

/** Takes a copy apart, or gives a call copies of its arguments, until the language can say it. */
export function matchTypes(instr: Instr, rules: TypeRules): void {
  if (instr.op === Op.copy_deref) {
    splitCopyWhile(builderBefore(instr), instr, (copy) => !rules.canAssign(copy.src(0), copy.src(1)));
    return;
  }
  for (const [i, param] of instr.callee.params.entries()) {
    if (param.op !== Op.deref_var || rules.canPass(instr.src(i), param)) continue;
    passCopy(instr.use(i));
    for (const { user } of instr.src(i).uses()) if (user.op === Op.copy_deref) matchTypes(user, rules);
  }
}
