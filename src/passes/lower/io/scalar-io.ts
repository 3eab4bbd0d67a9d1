/**
 * Splits lowered input and output accesses into one for each component. 64-bit values must be split first.
 *
 *     store_output %v, 0 [mask=xz]     →     store_output %v.x, 0
 *                                            store_output %v.z, 0 [component=2]
 */
import type { Attributes, VariableMode } from '../../../ir/attributes.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { scalarOf, VOID } from '../../../ir/types.ts';
import { rewriteInstrs } from '../../pass.ts';
import { isInputLoad, isOutputAccess, isOutputStore } from './intrinsics.ts';

export interface ScalarIoOptions {
  /** Of `shader_in`, `shader_out` and `uniform`; the first two by default. */
  modes?: readonly VariableMode[];
}

export function isVectorAccess(instr: Instr, modes: readonly VariableMode[]): boolean {
  const mode = isInputLoad(instr)
    ? 'shader_in'
    : isOutputAccess(instr)
      ? 'shader_out'
      : instr.op === Op.load_uniform
        ? 'uniform'
        : null;
  return mode !== null && modes.includes(mode) && (isOutputStore(instr) ? instr.src(0) : instr).type.components > 1;
}

function attributesOf({ attrs }: Instr, channel: number): Attributes {
  const component = (attrs.component ?? 0) + channel;
  const run = attrs.xfb?.find((run) => component >= run.component && component < run.component + run.length);
  const xfb = run && [{ buffer: run.buffer, component, length: 1, offset: run.offset + component - run.component }];
  return { ...attrs, component: component || undefined, xfb };
}

export function lowerIoToScalar(
  module: Module,
  { modes = ['shader_in', 'shader_out'] }: ScalarIoOptions = {},
): boolean {
  return rewriteInstrs(module, (b, access) => {
    if (!isVectorAccess(access, modes)) return false;
    const { op, imm, readMask } = access;
    const sources = access.sources().map(({ def }) => def);
    const { type } = isOutputStore(access) ? sources[0] : access;
    if (type.bits === 64) throw module.error('a 64-bit input or output must be split into pairs first', access);
    const channels = Array.from({ length: type.components }, (_, i) => i);
    if (!isOutputStore(access)) {
      const scalar = scalarOf(type);
      return b.vec(
        channels.map((i) =>
          (readMask >> i) & 1 ? b.intrinsic(op, scalar, sources, attributesOf(access, i)) : b.undef(scalar),
        ),
      );
    }
    for (const i of channels.filter((i) => (imm >> i) & 1)) {
      b.intrinsic(op, VOID, sources.with(0, b.channel(sources[0], i)), attributesOf(access, i)).imm = 1;
    }
    access.remove();
    return true;
  });
}
