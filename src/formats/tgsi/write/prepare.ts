/** Lowers a module to what the writer takes: the `tgsi` profile, with resources as TGSI names them. */
import { Builder } from '../../../ir/builder.ts';
import { startOf } from '../../../ir/cursor.ts';
import type { Deref, Value } from '../../../ir/instr.ts';
import type { Initializer, Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { childCount, isAggregate, someLeaf, type Type } from '../../../ir/types.ts';
import { assignBindings, type BindingOptions } from '../../../passes/interface/assign-bindings.ts';
import { assignLocations } from '../../../passes/interface/assign-locations.ts';
import { gatherUniforms } from '../../../passes/interface/gather-uniforms.ts';
import { combineSamplers } from '../../../passes/lower/combine-samplers.ts';
import { lowerCopies } from '../../../passes/lower/copies.ts';
import { lowerMatrices } from '../../../passes/lower/matrices.ts';
import { lowerMissingDerivatives } from '../../../passes/lower/missing-derivatives.ts';
import { zeroSharedMemory } from '../../../passes/lower/zero-shared.ts';
import { rewriteInstrs } from '../../../passes/pass.ts';
import { regsToSsa } from '../../../passes/registers/regs-to-ssa.ts';
import { lowerForTarget, type TargetOptions } from '../../../targets/pipeline.ts';
import type { Profile } from '../../../targets/profile.ts';
import { tgsi } from '../../../targets/profiles/tgsi.ts';

export interface TgsiOptions extends BindingOptions, TargetOptions {}

function fill(b: Builder, deref: Deref, initializer: Initializer): void {
  if (!isAggregate(deref.type)) b.store(deref, initializer === 'zero' ? b.zero(deref.type) : (initializer as Value));
  else {
    for (let i = 0; i < childCount(deref.type); i++) {
      fill(b, b.child(deref, i), initializer === 'zero' ? 'zero' : (initializer as Initializer[])[i]);
    }
  }
}

/** Not every driver can index immediates, so a table becomes an array of temporaries. */
function tablesToLocals(module: Module): void {
  const { fn } = module.entry;
  for (const { mode, name, type, deref, initializer } of module.variables) {
    if (mode !== 'constant' || deref.firstUse === null) continue;
    const local = fn.addLocal(name, type);
    deref.replaceUses(local.deref);
    fill(new Builder(fn).at(startOf(fn.start)), local.deref, initializer ?? 'zero');
    fn.invalidate('controlFlow');
  }
}

function isWide(type: Type): boolean {
  return someLeaf(type, ({ bits, components }) => bits === 64 && components > 2);
}

/** A register holds two 64-bit components, so wider vectors in memory move one component at a time. */
function splitWideAccesses(module: Module): void {
  if (!module.variables.some(({ type }) => isWide(type))) return;
  lowerCopies(module);
  lowerMatrices(module);
  rewriteInstrs(module, (b, access) => {
    if (access.op !== Op.load_deref && access.op !== Op.store_deref) return false;
    const deref = access.src(0);
    if (!isWide(deref.type) || !['ubo', 'push_const', 'ssbo', 'shared'].includes(deref.mode)) return false;
    const parts = Array.from({ length: deref.type.components }, (_, i) => b.element(deref, i));
    if (access.op === Op.load_deref) return b.vec(parts.map((part) => b.load(part)));
    for (const [i, part] of parts.entries()) if ((access.imm >> i) & 1) b.store(part, b.channel(access.src(1), i));
    access.remove();
    return true;
  });
}

const PROFILE: Profile = {
  ...tgsi,
  prepare(module: Module): void {
    combineSamplers(module);
    assignBindings(module);
    zeroSharedMemory(module);
    tablesToLocals(module);
    splitWideAccesses(module);
  },
};

export function prepare(module: Module, options: TgsiOptions): void {
  const { entry } = module;
  if (entry.stage === 'compute' && entry.hasDerivatives) {
    throw module.error('TGSI has no groups for derivatives in a compute shader', entry);
  }
  lowerMissingDerivatives(module);
  regsToSsa(module, { arrays: true });
  gatherUniforms(module);
  assignBindings(module, options);
  assignLocations(module, options);
  lowerForTarget(module, PROFILE, options);
}
