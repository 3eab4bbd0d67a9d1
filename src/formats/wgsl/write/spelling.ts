/** What WGSL spells in its own way, whatever the module: literals, casts and brackets. */
import { type Bits, decode, formatFloat } from '../../../ir/bits.ts';
import { F32, type Type, U32 } from '../../../ir/types.ts';
import { Dialect, type Features } from '../../source/rebuild/dialect.ts';
import type { Local } from '../../source/rebuild/outline.ts';
import { Expr, Precedence } from '../../source/rebuild/syntax.ts';

/** The shortest decimal for the largest float lies above it, and WGSL refuses any number that does. */
const LARGEST_FLOATS = new Map([
  [0x7f7f_ffff, '3.4028234e38'],
  [0x7bff, '65504.0'],
]);

export abstract class Spelling extends Dialect {
  readonly features: Features = {
    conditional: false,
    swizzleStores: false,
    mutableParameters: false,
    commas: false,
    continuing: true,
    discardEnds: false,
    bracedBodies: true,
  };

  /** The function that turns bits into a float, which keeps an infinity or a NaN from being a constant expression. */
  abstract floatFromBits(): string;

  scalar(bits: Bits, type: Type, isConverted: boolean): Expr {
    const name = this.typeName(type);
    const value = decode(bits, type);
    if (type.base === 'bool') return this.literal(value ? 'true' : 'false', type);
    if (type.base !== 'float') {
      const isMask = type.base === 'uint' && value > 0xffff && !this.minify && /0{3}|f{3}/.test(value.toString(16));
      const digits = isMask ? `0x${value.toString(16)}` : String(value);
      return this.literal(type.base === 'uint' && !isConverted ? `${digits}u` : digits, type);
    }
    if (!Number.isFinite(value)) {
      const word = type.bits === 32 ? bits : Number.isNaN(value) ? 0x7fc0_0000 : value > 0 ? 0x7f80_0000 : 0xff80_0000;
      const single = this.call(this.floatFromBits(), [this.scalar(word, U32, false)], F32);
      return type.bits === 32 ? single : this.call(name, [single], type);
    }
    const largest = LARGEST_FLOATS.get((bits as number) & (2 ** (type.bits - 1) - 1));
    const isLargest = largest !== undefined && Math.abs(value) >= 65504;
    let text = isLargest ? (value < 0 ? `-${largest}` : largest) : formatFloat(value, type.bits);
    if (this.minify) text = shortenFloat(text, isConverted || type.bits === 16);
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
    if (value === null) return `var ${name}:${this.space}${this.typeName(type)}`;
    return `${isMutable ? 'var' : 'let'} ${name}`;
  }

  /** @param result The type with its attributes, or nothing. */
  signature(name: string, params: readonly string[], result: string): string {
    return `fn ${name}(${params.join(this.comma)})${result && `${this.space}->${this.space}${result}`}`;
  }

  /** WGSL has no order among shifts, bitwise operators and comparisons, or between `&&` and `||`. */
  override needsBrackets(precedence: Precedence, operand: Expr, isRight: boolean): boolean {
    const inner = operand.precedence;
    if (inner >= Precedence.Unary) return false;
    if (precedence >= Precedence.Sum) return super.needsBrackets(precedence, operand, isRight);
    if (precedence === Precedence.Shift) return true;
    if (precedence >= Precedence.Equality) return inner < Precedence.Sum;
    if (precedence <= Precedence.And && inner >= Precedence.Equality) return false;
    return isRight || inner !== precedence;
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

/** @param mayBeInteger The context makes it a float even without a point. */
function shortenFloat(text: string, mayBeInteger: boolean): string {
  const plain = text.replace(/^(-?)0\.(?!0$)/, '$1.').replace(/\.0$/, mayBeInteger && text !== '-0.0' ? '' : '.');
  const [significand, exponent] = Number(text).toExponential().split('e');
  const [whole, fraction = ''] = significand.split('.');
  const scaled = `${whole}${fraction}e${Number(exponent) - fraction.length}`;
  return Number(text) !== 0 && scaled.length < plain.length ? scaled : plain;
}
