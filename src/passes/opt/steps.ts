/** The steps of the sweep, each as a pass of its own. */
import type { Module } from '../../ir/module.ts';
import { eachFunction } from '../pass.ts';
import { removeDeadCode } from './dce.ts';
import { Step, Sweep, type SweepOptions } from './sweep.ts';

function only(steps: Step): (module: Module, options?: SweepOptions) => boolean {
  return (module, options) => eachFunction(module, (fn) => new Sweep(fn, steps, options).progress);
}

export const copyProp = only(Step.CopyProp);
export const constantFolding = only(Step.Fold);
/** It folds too: the rules that gather constants would go on for ever regrouping a sum of three. */
export const algebraic = only(Step.Algebraic | Step.Fold);
export const cse = only(Step.Cse);
export const optUndef = only(Step.Undef);
export const optDeref = only(Step.Deref);
export const removePhis = only(Step.Phis);
export const optIf = only(Step.Ifs);
export const peepholeSelect = only(Step.Select);
/** All of the above at once, with dead control flow. */
export const simplify = only(Step.All);

export function deadCf(module: Module): boolean {
  return eachFunction(module, (fn) => {
    const { progress } = new Sweep(fn, Step.DeadCf);
    return removeDeadCode(fn) || progress;
  });
}
