/** Checks that a function keeps the promise of its form, which the validator cannot see. */
import type { Instr } from '../../ir/instr.ts';
import type { Func } from '../../ir/module.ts';
import { forEachInstr } from '../../ir/walk.ts';
import { belongsOnAccess } from './legacy.ts';
import { findHazards } from './trivialize.ts';
import { RegisterView } from './view.ts';

export interface Hazard {
  instr: Instr;
  /** The rule that it breaks. */
  rule: string;
}

/** What a back end would get wrong by folding: accesses that are not trivial, and modifiers that hide one. */
export function checkTrivial(fn: Func): Hazard[] {
  const hazards: Hazard[] = [];
  findHazards(fn, (instr, rule) => hazards.push({ instr, rule }));
  const view = new RegisterView(fn.form);
  forEachInstr(fn.body, (instr) => {
    if (belongsOnAccess(instr, view)) hazards.push({ instr, rule: 'a modifier next to a register is on its access' });
  });
  return hazards;
}
