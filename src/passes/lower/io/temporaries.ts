/**
 * Makes the shader work on local copies of its inputs and outputs, for hardware that cannot index them. Inputs are
 * copied at the start. Outputs are copied wherever the shader ends or, in a geometry shader, before each vertex.
 * Functions must be inlined. Tessellation control shares its outputs, so they stay.
 *
 *     store_deref @color[%i], %v     →     store_deref @copy[%i], %v
 *                                          …
 *                                          copy_deref @color, @copy
 */

import { isPerVertex } from '../../../analysis/io-slots.ts';
import type { VariableMode } from '../../../ir/attributes.ts';
import { Builder } from '../../../ir/builder.ts';
import { before, type Cursor, endOf, startOf } from '../../../ir/cursor.ts';
import type { EntryPoint, Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { forEachInstr } from '../../../ir/walk.ts';
import { accessesOf, isIndirect, stepsOf } from '../derefs.ts';

export interface TemporaryOptions {
  /** Inputs and outputs by default. */
  modes?: readonly VariableMode[];
}

/** An input gains from a copy only if it is indexed, and can have one only if it is merely read. */
function needsInputCopy(variable: Variable, { stage }: EntryPoint): boolean {
  const accesses = accessesOf(variable);
  return (
    !isPerVertex(variable, stage) &&
    accesses.some((access) => stepsOf(access.src(access.op === Op.copy_deref ? 1 : 0)).some(isIndirect)) &&
    accesses.every(({ op }) => op === Op.load_deref || op === Op.copy_deref)
  );
}

/** The members of a struct that are used; null if it is none, or is used whole. A block of built-ins has idle ones. */
function usedMembers({ deref }: Variable): number[] | null {
  const users = deref.uses().map(({ user }) => user);
  if (!users.every(({ op }) => op === Op.deref_member)) return null;
  return [...new Set(users.map(({ imm }) => imm))].sort((a, b) => a - b);
}

/** Where outputs are handed on. */
export function exitsOf({ fn, stage }: EntryPoint): Cursor[] {
  const exits: Cursor[] = [];
  const leaving = stage === 'geometry' ? [Op.emit_vertex] : [Op.jump_return, Op.jump_halt];
  forEachInstr(fn.body, (instr) => {
    if (leaving.includes(instr.op)) exits.push(before(instr));
  });
  if (stage !== 'geometry' && fn.body.last.jump === null) exits.push(endOf(fn.body.last));
  return exits;
}

function copyOut(b: Builder, output: Variable, copy: Variable, members: number[] | null): void {
  if (members === null) b.copy(output, copy);
  else for (const index of members) b.copy(b.member(output, index), b.member(copy, index));
}

export function lowerIoToTemporaries(module: Module, options: TemporaryOptions = {}): boolean {
  const { modes = ['shader_in', 'shader_out'] } = options;
  const { entry } = module;
  const { fn, stage } = entry;
  const chosen = entry.interface.filter((variable) => {
    if (!modes.includes(variable.mode) || variable.deref.firstUse === null) return false;
    return variable.mode === 'shader_in' ? needsInputCopy(variable, entry) : stage !== 'tess_control';
  });
  if (chosen.length === 0) return false;
  if (module.functions.length > 1) {
    throw module.error('inputs and outputs cannot be copied until functions are inlined');
  }
  const b = new Builder(fn);
  const exits = exitsOf(entry);
  for (const variable of chosen) {
    const members = usedMembers(variable);
    const copy = fn.addLocal(variable.name, variable.type);
    variable.deref.replaceUses(copy.deref);
    if (variable.mode === 'shader_in') b.at(startOf(fn.start)).copy(copy, variable);
    else for (const exit of exits) copyOut(b.at(exit), variable, copy, members);
  }
  fn.invalidate('controlFlow');
  return true;
}
