/** Blends a fragment's colour with the one in its attachment. */
import type { TexelFormat } from '../resources.ts';
import type { Texel } from '../texture.ts';
import type { Blend, BlendComponent, BlendFactor } from './state.ts';

interface Operands {
  src: Texel;
  src1: Texel;
  dst: Texel;
  constant: Texel;
}

const INVERTED = 'one-minus-';
const OF_ALPHA = '-alpha';

function factorOf(factor: BlendFactor, operands: Operands, channel: number): number {
  if (factor === 'zero' || factor === 'one') return Number(factor === 'one');
  if (factor === 'src-alpha-saturated') return channel === 3 ? 1 : Math.min(operands.src[3], 1 - operands.dst[3]);
  if (factor.startsWith(INVERTED)) return 1 - factorOf(factor.slice(INVERTED.length) as BlendFactor, operands, channel);
  if (factor.endsWith(OF_ALPHA)) return operands[factor.slice(0, -OF_ALPHA.length) as keyof Operands][3];
  return operands[factor as keyof Operands][channel];
}

export function blended(blend: Blend, { kind }: TexelFormat, src: Texel, src1: Texel, dst: Texel): Texel {
  const clamp = (value: number): number =>
    kind === 'float' ? value : Math.min(Math.max(value || 0, kind === 'snorm' ? -1 : 0), 1);
  const constant = blend.constant ?? [0, 0, 0, 0];
  const operands = { src: src.map(clamp), src1: src1.map(clamp), dst, constant: constant.map(clamp) };
  const combine = (component: BlendComponent, channel: number): number => {
    const { operation = 'add', srcFactor = 'one', dstFactor = 'zero' } = component;
    if (operation === 'min' || operation === 'max') return Math[operation](operands.src[channel], dst[channel]);
    const source = operands.src[channel] * clamp(factorOf(srcFactor, operands, channel));
    const destination = dst[channel] * clamp(factorOf(dstFactor, operands, channel));
    if (operation === 'add') return source + destination;
    return operation === 'subtract' ? source - destination : destination - source;
  };
  return dst.map((_, channel) => combine(channel === 3 ? (blend.alpha ?? blend.color) : blend.color, channel));
}
