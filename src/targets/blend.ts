/** What of the blend state a profile leaves to the shader. */
import { UsageError } from '../ir/diagnostics.ts';
import { isIntegerFormat } from '../ir/texel-format.ts';
import { type BlendState, type BlendTarget, formatOf } from '../passes/lower/blend/state.ts';
import type { Profile } from './profile.ts';

/** A small blend unit does sums of one source, on normalised channels of up to 10 bits. */
function fitsBlendUnit(target: BlendTarget): boolean {
  const format = formatOf(target);
  if (target.blend === undefined || isIntegerFormat(format)) return true;
  const { color, alpha } = target.blend;
  const words = [color, alpha].flatMap((part) => [part?.operation, part?.srcFactor, part?.dstFactor]).join(' ');
  return format.kind === 'unorm' && format.bits.every((width) => width <= 10) && !/\b(min|max|src1)\b/.test(words);
}

export function shaderShareOf(state: BlendState, { name, blend }: Profile): BlendState {
  if (blend === undefined) throw new UsageError(`${name} blends outside the shader, and takes no blend state`);
  if (blend === 'all' || state.logicOp !== undefined || !Array.isArray(state.targets)) return state;
  return {
    targets: state.targets.map((target) => (blend === 'fallback' && target && !fitsBlendUnit(target) ? target : null)),
  };
}
