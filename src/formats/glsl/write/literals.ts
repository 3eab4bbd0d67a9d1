/** How numbers are spelt. */
import { type Bits, decodeFloat, decodeInt, formatFloat } from '../../../ir/bits.ts';
import type { Type } from '../../../ir/types.ts';

const FLOAT_SUFFIXES: Record<number, string> = { 16: 'hf', 32: '', 64: 'lf' };
/** Whole numbers up to this fit an `int` of any precision. */
const SMALL = 255;

/** The shortest spelling of a float that `formatFloat` wrote: `.5`, `1.`, `1e3`, `25e-6`. */
function shortest(plain: string): string {
  const [, sign, whole, fraction = '', exponent = '0'] = /^(-?)(\d+)(?:\.(\d+))?(?:e(.*))?$/.exec(plain)!;
  const positional = plain.includes('e') ? plain : plain.replace(/^(-?)0\./, '$1.').replace(/(\d)\.0$/, '$1.');
  const digits = (whole + fraction).replace(/^0+/, '');
  const significant = digits.replace(/0+$/, '');
  if (significant === '') return `${sign}0.`;
  const scientific = `${sign}${significant}e${Number(exponent) - fraction.length + digits.length - significant.length}`;
  return scientific.length < positional.length ? scientific : positional;
}

/** A finite float. `isConverted` says that a constructor will convert it, so that it may be an integer. */
export function floatLiteral(bits: Bits, size: number, minify: boolean, isConverted: boolean): string {
  const value = decodeFloat(bits, size);
  if (minify && isConverted && Number.isInteger(value) && Math.abs(value) <= SMALL && !Object.is(value, -0))
    return String(value);
  const plain = formatFloat(value, size);
  return (minify ? shortest(plain) : plain) + FLOAT_SUFFIXES[size];
}

/** A 32- or 64-bit integer. Masks and hash constants read better in hexadecimal. */
export function integerLiteral(bits: Bits, { base, bits: size }: Type, minify: boolean, isConverted: boolean): string {
  const long = size === 64 ? 'l' : '';
  if (base === 'int') return `${size === 64 ? BigInt.asIntN(64, bits as bigint) : decodeInt(bits, size)}${long}`;
  const decimal = String(bits);
  if (bits <= SMALL) return minify && isConverted ? decimal : `${decimal}u${long}`;
  const hexadecimal = `0x${bits.toString(16)}`;
  const prefersHexadecimal = minify ? hexadecimal.length < decimal.length : bits >= 0xffff && !decimal.endsWith('000');
  return `${prefersHexadecimal ? hexadecimal : decimal}u${long}`;
}
