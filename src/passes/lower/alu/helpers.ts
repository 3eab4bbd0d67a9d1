/** Small steps that many recipes take. */
import type { Builder } from '../../../ir/builder.ts';
import type { Value } from '../../../ir/instr.ts';
import type { Opcode } from '../../../ir/ops/define.ts';

/** Converts, unless the value has that size already. */
export function resize(b: Builder, conversion: Opcode, value: Value, bits: number): Value {
  return value.type.bits === bits ? value : b.convert(conversion, value, bits);
}

/** All ones where `x` is negative. */
export const signMask = (b: Builder, x: Value): Value => b.ishr(x, x.type.bits - 1);
