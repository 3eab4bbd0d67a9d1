/** One channel of a logic operation. */
import type { Builder } from '../../../ir/builder.ts';
import type { Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import type { TexelFormat } from '../../../ir/texel-format.ts';

type Lazy = () => Value;

/** The upper half of the operations. Each of the lower half is the inverse of its mirror image. */
const FROM_AND: readonly ((b: Builder, s: Lazy, d: Lazy) => Value)[] = [
  (b, s, d) => b.iand(s(), d()),
  (b, s, d) => b.inot(b.ixor(s(), d())),
  (_b, _s, d) => d(),
  (b, s, d) => b.ior(b.inot(s()), d()),
  (_b, s) => s(),
  (b, s, d) => b.ior(s(), b.inot(d())),
  (b, s, d) => b.ior(s(), d()),
  (b) => b.int(-1),
];

export function logicChannel(
  b: Builder,
  logicOp: number,
  kind: TexelFormat['kind'],
  width: number,
  source: Lazy,
  destination: Lazy,
): Value {
  const isSigned = kind === 'snorm' || kind === 'sint';
  const isNormalized = kind === 'unorm' || kind === 'snorm';
  const largest = -1 >>> (32 - width + Number(isSigned));
  const toBits =
    (read: Lazy): Lazy =>
    () => {
      if (!isNormalized) return read();
      const scaled = b.fround_even(b.fmul(isSigned ? b.fclamp(read(), -1, 1) : b.fsat(read()), largest));
      return b.convert(isSigned ? Op.f2i : Op.f2u, scaled);
    };
  const upper = FROM_AND[logicOp < 8 ? 7 - logicOp : logicOp - 8](b, toBits(source), toBits(destination));
  const whole = logicOp < 8 ? b.inot(upper) : upper;
  const bits = isSigned ? b.ishr(b.ishl(whole, 32 - width), 32 - width) : b.iand(whole, b.uint(largest));
  if (!isNormalized) return bits;
  return isSigned ? b.fmax(b.fdiv(b.convert(Op.i2f, bits), largest), -1) : b.fdiv(b.convert(Op.u2f, bits), largest);
}
