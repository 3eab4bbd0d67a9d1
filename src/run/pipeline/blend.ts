/** Blends a fragment's colour with the one in its attachment. */

import type { TexelFormat } from '../../ir/texel-format.ts';
import type { Blend, BlendComponent, BlendFactor } from '../../passes/lower/blend/state.ts';
import { parseFactor } from '../../passes/lower/blend/state.ts';
import type { Texel } from '../texture.ts';

/** Where each thing that a factor can name lies among the operands. A colour takes four places. */
const enum Operand {
  Source = 0,
  SecondSource = 4,
  Destination = 8,
  Constant = 12,
  One = 16,
  Saturated,
  Count,
}

const COLORS: Readonly<Record<string, Operand>> = {
  src: Operand.Source,
  src1: Operand.SecondSource,
  dst: Operand.Destination,
  constant: Operand.Constant,
};

interface Factor {
  readonly operand: number;
  readonly isInverted: boolean;
}

function factorOf(factor: BlendFactor, channel: number): Factor {
  const { of, isAlpha, isInverted } = parseFactor(factor);
  if (of === 'one' || (of === 'saturated' && channel === 3)) return { operand: Operand.One, isInverted };
  return { operand: of === 'saturated' ? Operand.Saturated : COLORS[of] + (isAlpha ? 3 : channel), isInverted };
}

export class Blender {
  private readonly operands = new Float64Array(Operand.Count);
  private readonly channels: { operation: BlendComponent['operation']; source: Factor; destination: Factor }[];
  private readonly low: number;
  private readonly high: number;

  constructor({ color, alpha = color, constant = [0, 0, 0, 0] }: Blend, { kind }: TexelFormat) {
    [this.low, this.high] = kind === 'float' ? [-Infinity, Infinity] : [kind === 'snorm' ? -1 : 0, 1];
    this.channels = [color, color, color, alpha].map(
      ({ operation = 'add', srcFactor = 'one', dstFactor = 'zero' }, i) => ({
        operation,
        source: factorOf(srcFactor, i),
        destination: factorOf(dstFactor, i),
      }),
    );
    this.operands[Operand.One] = 1;
    this.set(Operand.Constant, constant);
  }

  /** Leaves the result in `color`. */
  blend(color: Texel, second: Texel, stored: Texel): void {
    const { operands } = this;
    this.set(Operand.Source, color);
    this.set(Operand.SecondSource, second);
    this.set(Operand.Destination, stored);
    operands[Operand.Saturated] = Math.min(operands[Operand.Source + 3], 1 - stored[3]);
    for (let i = 0; i < 4; i++) {
      const { operation, source, destination } = this.channels[i];
      const own = operands[Operand.Source + i];
      const other = stored[i];
      if (operation === 'min' || operation === 'max')
        color[i] = operation === 'min' ? Math.min(own, other) : Math.max(own, other);
      else {
        const ownShare = own * this.valueOfFactor(source);
        const otherShare = other * this.valueOfFactor(destination);
        color[i] =
          operation === 'add'
            ? ownShare + otherShare
            : operation === 'subtract'
              ? ownShare - otherShare
              : otherShare - ownShare;
      }
    }
  }

  private set(operand: Operand, color: readonly number[]): void {
    for (let i = 0; i < 4; i++) this.operands[operand + i] = this.clamped(color[i]);
  }

  private valueOfFactor({ operand, isInverted }: Factor): number {
    return isInverted ? this.clamped(1 - this.operands[operand]) : this.operands[operand];
  }

  private clamped(value: number): number {
    return value < this.low ? this.low : value > this.high ? this.high : value;
  }
}
