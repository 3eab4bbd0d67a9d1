/** The last steps of every pipeline, which leave SSA as far as a profile asks, and the check that they did. */
import type { Instr } from '../ir/instr.ts';
import type { Func, Module } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import { forEachInstr } from '../ir/walk.ts';
import type { Observer } from '../passes/pass.ts';
import { checkTrivial } from '../passes/registers/check.ts';
import { fromSsa } from '../passes/registers/from-ssa.ts';
import { legacyTrivialize } from '../passes/registers/legacy.ts';
import { localsToRegs } from '../passes/registers/locals-to-regs.ts';
import { trivializeRegisters } from '../passes/registers/trivialize.ts';
import { vecToRegs } from '../passes/registers/vec-to-regs.ts';
import type { Profile } from './profile.ts';
import type { Target } from './target.ts';

function hasRegisterArrays({ indirect, derefs = [] }: Profile): boolean {
  return indirect.temporaries === true && !derefs.includes('memory');
}

export function lowerToForm(module: Module, target: Target, observe?: Observer): void {
  const { profile } = target;
  const { form } = profile;
  const ran = (pass: string, progress: boolean): unknown => progress && observe?.(pass, module);
  const filter = (producer: Instr, _mask: number, width: number): boolean => width <= target.widthOf(producer);
  if (hasRegisterArrays(profile)) ran('locals_to_regs', localsToRegs(module));
  if (form === 'ssa') return;
  ran('from_ssa', fromSsa(module));
  if (profile.maskedWrites) ran('vec_to_regs', vecToRegs(module, { filter, widthOf: target.widthOf }));
  if (form === 'trivial') ran('trivialize_registers', trivializeRegisters(module));
  if (form === 'legacy') ran('legacy_trivialize', legacyTrivialize(module));
}

function lackOf(instr: Instr, profile: Profile): string | false {
  const { op } = instr;
  if (op === Op.phi) return profile.form !== 'ssa' && 'phis';
  if (op === Op.vec) return profile.maskedWrites === true && 'vec';
  if (op === Op.decl_reg) return profile.form === 'ssa' && !hasRegisterArrays(profile) && 'registers';
  const isAccess = op === Op.load_deref || op === Op.store_deref;
  return isAccess && hasRegisterArrays(profile) && instr.src(0).mode === 'function_temp' && 'local variables';
}

export function checkForm(
  fn: Func,
  profile: Profile,
  report: (lack: string | false, instr: Instr | null) => void,
): void {
  forEachInstr(fn.body, (instr) => report(lackOf(instr, profile), instr));
  if (profile.form !== 'trivial' && profile.form !== 'legacy') return;
  report(fn.form !== profile.form && `any form but ${profile.form}`, null);
  for (const { instr, rule } of checkTrivial(fn)) report(`register accesses that break the rule that ${rule}`, instr);
}
