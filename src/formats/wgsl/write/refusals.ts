/** What WGSL lacks and no lowering meets on its way: execution modes, and numbers past its limits. */

import { explicitSize, Layout } from '../../../ir/layout.ts';
import type { Module, Variable } from '../../../ir/module.ts';
import { holdsHandle, isAggregate, type Type } from '../../../ir/types.ts';
import { checkStage } from '../../../passes/webgpu/builtins.ts';
import { MAX_ARRAY_LENGTH, MAX_VALUE_BYTES } from '../limits.ts';

/** The execution modes that WGSL has by itself, or that only allow an optimisation. */
const HARMLESS_MODES = /^(OriginUpperLeft|Depth\w+|MaximallyReconvergesKHR|SubgroupUniformControlFlowKHR)$/;

export function checkEntryPoints(module: Module): void {
  for (const entry of module.entryPoints) {
    checkStage(module, entry);
    const mode = entry.modes.find(({ name }) => !HARMLESS_MODES.test(name));
    if (mode !== undefined) throw module.error(`WGSL has no execution mode ${mode.name}`);
  }
}

function holdsLongArray(type: Type): boolean {
  if (type.kind === 'array') return type.length > MAX_ARRAY_LENGTH || holdsLongArray(type.element);
  return type.kind === 'struct' && type.members.some((member) => holdsLongArray(member.type));
}

export function checkLimits(module: Module): void {
  const layout = new Layout('std430');
  const check = ({ mode, type, qualifiers, deref }: Variable): void => {
    const largest = Math.max(qualifiers.set ?? 0, qualifiers.binding ?? 0, qualifiers.location ?? 0);
    if (largest >= 2 ** 31) throw module.error(`WGSL has no group, binding or location ${largest}`, deref);
    const isBuffer = mode === 'ssbo' || mode === 'ubo';
    if (!isAggregate(type) || (!isBuffer && deref.firstUse === null)) return;
    if (mode !== 'ssbo' && holdsLongArray(type)) {
      throw module.error(`WGSL has no arrays of over ${MAX_ARRAY_LENGTH} elements outside storage buffers`, deref);
    }
    const size = isBuffer ? explicitSize(type) : holdsHandle(type) ? 0 : layout.sizeOf(type);
    if (size > (mode === 'ssbo' ? 0xffff_ffff : MAX_VALUE_BYTES)) {
      throw module.error(`this variable of ${size} bytes is too large for WGSL`, deref);
    }
  };
  module.variables.forEach(check);
  for (const { locals } of module.functions) {
    for (const local of locals) if (local.type.kind !== 'numeric') check(local);
  }
}
