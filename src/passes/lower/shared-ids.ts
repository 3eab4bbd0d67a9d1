/**
 * Leaves one specialisation constant for each id. SPIR-V lets several share one, as glslang's output does for
 * `local_size_x_id`, but WGSL and GLSL do not.
 *
 *     %count = spec_constant 32 [specId=0]           %count = spec_constant 32 [specId=0]
 *     %width = spec_constant 32u [specId=0]    →     %width = mov %count
 */
import type { Instr } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';

export interface SharedIdOptions {
  /** Where their defaults differ, the one that is left has none, so that a pipeline must set it. Else that is refused. */
  dropsDefaults?: boolean;
  /** These stay as they are. */
  except?: readonly Instr[];
}

const defaultOf = (constant: Instr): unknown => constant.arity > 0 && String(constant.src(0).constant);

export function mergeSharedIds(module: Module, { dropsDefaults, except }: SharedIdOptions = {}): boolean {
  const firsts = new Map<number | undefined, Instr>();
  let progress = false;
  for (const constant of module.specializations.start.instructions()) {
    const { specId } = constant.attrs;
    if (specId === undefined || except?.includes(constant)) continue;
    const first = firsts.get(specId) ?? constant;
    firsts.set(specId, first);
    if (first === constant) continue;
    const isAlike =
      first.type.shape === constant.type.shape && (first.type.base === 'float') === (constant.type.base === 'float');
    const differs = defaultOf(first) !== defaultOf(constant);
    if (!isAlike || (differs && !dropsDefaults)) {
      throw module.error(`constants that differ share the id ${specId}: fix them with --constant`, constant);
    }
    if (differs) first.clearSources();
    constant.clearSources();
    Object.assign(constant, { op: Op.mov, data: null }).addSource(first);
    progress = true;
  }
  return progress;
}
