/**
 * Puts values into registers, for a pass that is about to restructure a block. That pass ends with `regsToSsa`.
 *
 *     if %c { %1 = fsin %x }          if %c { %1 = fsin %x;  store_reg %r, %1 }
 *     %2 = phi %1, %x           →     else { store_reg %r, %x }
 *                                     %2 = load_reg %r
 */
import { Builder } from '../../ir/builder.ts';
import type { Block } from '../../ir/control-flow.ts';
import { after, beforeJump } from '../../ir/cursor.ts';
import { Flag, type Instr, type Use, type Value } from '../../ir/instr.ts';
import type { Func } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { declareRegister, loadRegister, type Register, storeRegister } from '../../ir/registers.ts';
import { VOID } from '../../ir/types.ts';

/** A register with the shape, the name and the divergence of a value. */
export function registerFor(fn: Func, value: Value): Register {
  const register = declareRegister(fn, value.type, value.name);
  register.flags = value.flags & (Flag.Uniform | Flag.Relaxed);
  return register;
}

/** A mov of a whole value at the builder's cursor, as divergent as the value. */
export function copyOf(b: Builder, value: Value): Instr {
  const mov = b.create(Op.mov, value.type).addSource(value);
  mov.flags = value.flags & (Flag.Uniform | Flag.Relaxed | Flag.NonUniform);
  return mov;
}

/** Makes a source read a load that stands right before it. Equal sources of one instruction share the load. */
export function loadAtUse(b: Builder, use: Use, register: Register): void {
  const { user, def } = use;
  if (user.op.kind === 'phi' || user.op.kind === 'branch') b.at(beforeJump(use.block));
  else b.moveTo(user.block!, user);
  b.span = user.span;
  const load = loadRegister(b, register);
  load.flags |= def.flags & Flag.NonUniform;
  use.set(load);
  if (user.op.kind === 'phi') return;
  for (let i = 0; i < user.arity; i++) if (user.src(i) === def) user.use(i).set(load);
}

/** Stores a value right after it is computed, and loads it at each use. */
export function moveToRegister(b: Builder, value: Value, register: Register): void {
  while (value.firstUse !== null) loadAtUse(b, value.firstUse, register);
  b.span = value.span;
  storeRegister(b.at(after(value)), register, value);
}

/** Whether an instruction yields something that a register can hold. */
export function isStorable({ op, type }: Instr): boolean {
  return type !== VOID && op.kind !== 'deref' && op !== Op.decl_reg;
}

/** Replaces each phi of a block by a load, and stores its sources at the ends of the predecessors. */
export function phisToRegs(block: Block): boolean {
  const { fn } = block.list;
  const b = new Builder(fn);
  const phis = block.phis();
  const first = block.firstAfterPhis;
  const registers = phis.map((phi) => registerFor(fn, phi));
  // All loads come first: a store in this very block, as in a loop of one block, must follow them.
  const loads = registers.map((register) => loadRegister(b.moveTo(block, first), register));
  phis.forEach((phi, i) => {
    for (const use of phi.sources()) {
      if (use.def.op !== Op.undef) storeRegister(b.at(beforeJump(use.block)), registers[i], use.def);
    }
    phi.replaceWith(loads[i]);
  });
  fn.invalidate('controlFlow');
  return phis.length > 0;
}

/** Gives a register to each value of a block that is used outside it. Derefs stay: `repairSsa` rebuilds them. */
export function ssaDefsToRegs(block: Block): boolean {
  const { fn } = block.list;
  const b = new Builder(fn);
  const escaping = block
    .instructions()
    .filter(
      (value) => isStorable(value) && value.uses().some(({ user }) => user.block !== block || user.op === Op.phi),
    );
  for (const value of escaping) moveToRegister(b, value, registerFor(fn, value));
  fn.invalidate('controlFlow');
  return escaping.length > 0;
}
