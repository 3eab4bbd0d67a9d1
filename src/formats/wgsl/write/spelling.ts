/** What WGSL spells in its own way, whatever the module: literals, casts and brackets. */
import { type Bits, decode, formatFloat } from '../../../ir/bits.ts';
import { F32, type Type, U32 } from '../../../ir/types.ts';
import { Dialect, type Features } from '../../source/rebuild/dialect.ts';
import { floatDigits, unsignedDigits } from '../../source/rebuild/literals.ts';
import type { Local } from '../../source/rebuild/outline.ts';
import { Expr, Precedence } from '../../source/rebuild/syntax.ts';

/** The shortest decimals for these lie above them, and WGSL refuses any number that does. So they are spelt in full. */
const LARGEST_HALF = 65504;
const LARGEST_FLOAT = 3.4028234663852886e38;

/** It keeps an infinity or a NaN from being a constant expression. */
const FLOAT_FROM_BITS = `fn $(bits: u32) -> f32 {
  return bitcast<f32>(bits);
}`;

export abstract class Spelling extends Dialect {
  readonly features: Features = {
    conditional: false,
    swizzleStores: false,
    mutableParameters: false,
    commas: false,
    continuing: true,
    provesUniformity: true,
  };

  scalar(bits: Bits, type: Type, isConverted: boolean): Expr {
    const name = this.typeName(type);
    const value = decode(bits, type);
    if (type.base === 'bool') return this.literal(value ? 'true' : 'false', type);
    if (type.base !== 'float') {
      const digits = type.base === 'uint' ? unsignedDigits(value, this.minify) : String(value);
      return this.literal(type.base === 'uint' && !isConverted ? `${digits}u` : digits, type);
    }
    if (!Number.isFinite(value)) {
      const word = type.bits === 32 ? bits : Number.isNaN(value) ? 0x7fc0_0000 : value > 0 ? 0x7f80_0000 : 0xff80_0000;
      const single = this.call(this.helper('floatFromBits', FLOAT_FROM_BITS), [this.scalar(word, U32, false)], F32);
      return type.bits === 32 ? single : this.call(name, [single], type);
    }
    const isLargest = Math.abs(value) === (type.bits === 16 ? LARGEST_HALF : LARGEST_FLOAT);
    const text = isLargest ? formatFloat(value, 64) : floatDigits(value, type.bits, this.minify, isConverted);
    return this.literal(type.bits === 16 && !isConverted ? `${text}h` : text, type);
  }

  override composite(bits: readonly Bits[], type: Type): Expr {
    const isZero = (this.minify || type.columns > 1) && bits.every((word) => word === 0);
    return isZero ? this.construct(type, []) : super.composite(bits, type);
  }

  cast(expr: Expr, type: Type): Expr {
    const name = this.typeName(type);
    return this.call(type.base === 'float' || expr.type.base === 'float' ? `bitcast<${name}>` : name, [expr], type);
  }

  declaration({ name, type, isMutable }: Local, value: Expr | null): string {
    if (value === null) return `var ${name}: ${this.typeName(type)}`;
    return `${isMutable ? 'var' : 'let'} ${name}`;
  }

  override call(callee: string, args: readonly Expr[], type: Type): Expr {
    // `f(a < b, c > d)` would be read as a template list.
    for (let i = 0; i < args.length - 1; i++) {
      if (args[i].precedence > Precedence.Relation || !args[i].text.includes('<')) continue;
      args = args.with(i, new Expr(`(${args[i].text})`, args[i].type));
    }
    return super.call(callee, args, type);
  }
}
