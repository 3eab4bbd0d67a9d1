/** One channel of the blend equation. */
import { UsageError } from '../../../ir/diagnostics.ts';
import type { TexelFormat } from '../../../ir/texel-format.ts';
import { BLEND_OPERATIONS, type Blend, type BlendColor, type BlendFactor, parseFactor } from './state.ts';

/** A channel of each colour, built when it is first asked for. */
export type Colors<V> = (color: BlendColor, channel: number) => V;

/** What the equation needs of the builder, or of anything else that makes code. */
export interface BlendArithmetic<V>
  extends Record<'fadd' | 'fsub' | 'fmul' | 'fmin' | 'fmax', (a: V | number, b: V) => V> {
  float(value: number): V;
  fsat(x: V): V;
  fclamp(x: V, low: number, high: number): V;
}

export class Equation<V> {
  constructor(
    private readonly b: BlendArithmetic<V>,
    private readonly blend: Blend,
    private readonly kind: TexelFormat['kind'],
    private readonly colors: Colors<V>,
  ) {}

  channel(channel: number): V {
    const { b, blend } = this;
    const {
      operation = 'add',
      srcFactor = 'one',
      dstFactor = 'zero',
    } = (channel === 3 && blend.alpha) || (blend.color ?? {});
    if (!BLEND_OPERATIONS.includes(operation)) throw new UsageError(`there is no blend operation '${operation}'`);
    if (operation === 'add' && srcFactor === 'one' && dstFactor === 'zero') return this.colors('src', channel);
    if (operation === 'min') return b.fmin(this.operand('src', channel), this.operand('dst', channel));
    if (operation === 'max') return b.fmax(this.operand('src', channel), this.operand('dst', channel));
    const source = this.term('src', srcFactor, channel);
    const destination = this.term('dst', dstFactor, channel);
    if (operation === 'add') return b.fadd(source, destination);
    return operation === 'subtract' ? b.fsub(source, destination) : b.fsub(destination, source);
  }

  private clamped(value: V): V {
    return this.kind === 'float' ? value : this.kind === 'unorm' ? this.b.fsat(value) : this.b.fclamp(value, -1, 1);
  }

  private operand(color: BlendColor, channel: number): V {
    const value = this.colors(color, channel);
    return color === 'dst' ? value : this.clamped(value);
  }

  private term(color: BlendColor, factor: BlendFactor, channel: number): V {
    const { b } = this;
    const { of, isAlpha, isInverted } = parseFactor(factor);
    if (of === 'one' || (of === 'saturated' && channel === 3)) {
      return isInverted ? b.float(0) : this.operand(color, channel);
    }
    const plain =
      of === 'saturated'
        ? b.fmin(this.operand('src', 3), b.fsub(1, this.operand('dst', 3)))
        : this.operand(of, isAlpha ? 3 : channel);
    // One minus a signed operand can be 2.
    const weight = !isInverted ? plain : this.kind === 'snorm' ? this.clamped(b.fsub(1, plain)) : b.fsub(1, plain);
    return b.fmul(this.operand(color, channel), weight);
  }
}
