/** The steps of the sweep, each as a pass of its own. */
import type { Module } from '../../ir/module.ts';
import { eachFunction } from '../pass.ts';
import { removeDeadCode } from './dce.ts';
import { Step, Sweep, type SweepOptions } from './sweep.ts';

function only(steps: Step): (module: Module, options?: SweepOptions) => boolean {
  return (module, options) => eachFunction(module, (fn) => new Sweep(fn, steps, options).progress);
}

/** Makes ALU sources see through swizzles and vectors. */
export const copyProp = only(Step.CopyProp);
/** Evaluates operations on constants, and loads from constant tables. */
export const constantFolding = only(Step.Fold);
// It folds too: the rules that gather constants would go on for ever regrouping a sum of three.
/** Applies the table of algebraic rules. */
export const algebraic = only(Step.Algebraic | Step.Fold);
/** Replaces an instruction by an earlier one that it repeats. */
export const cse = only(Step.Cse);
/** Simplifies selects, vectors and stores of undefined values. */
export const optUndef = only(Step.Undef);
/** Gives derefs one form, and turns constant components into swizzles and write masks. */
export const optDeref = only(Step.Deref);
/** Removes phis that have one distinct source. */
export const removePhis = only(Step.Phis);
/** Uses what an if says of its condition, in its arms and after one that jumps, joins ifs, and drops their negations. */
export const optIf = only(Step.Ifs);
/** Turns small, harmless ifs into selects. */
export const peepholeSelect = only(Step.Select);
/** Does all the local optimisations in one walk. */
export const simplify = only(Step.All);

/** Removes code after jumps, branches on constants, loops that never repeat, and control flow with no effect. */
export function deadCf(module: Module): boolean {
  return eachFunction(module, (fn) => {
    const { progress } = new Sweep(fn, Step.DeadCf);
    return removeDeadCode(fn) || progress;
  });
}
