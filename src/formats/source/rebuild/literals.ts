/** The digits of numbers. Each language adds its own suffixes. */
import { formatFloat } from '../../../ir/bits.ts';

/** The shortest spelling of a float that `formatFloat` wrote: `.5`, `1.`, `1e3`, `25e-6`. */
function shortest(plain: string): string {
  const positional = plain.replace(/^(-?)0\.(?!0$)/, '$1.').replace(/\.0$/, '.');
  const [significand, exponent] = Number(plain).toExponential().split('e');
  const [whole, fraction = ''] = significand.split('.');
  const scientific = `${whole}${fraction}e${Number(exponent) - fraction.length}`;
  return Number(plain) !== 0 && scientific.length < positional.length ? scientific : positional;
}

/** A finite float. `mayBeInteger` says that a constructor will convert it, so that it needs no point. */
export function floatDigits(value: number, size: number, minify: boolean, mayBeInteger: boolean): string {
  const plain = formatFloat(value, size);
  if (!minify) return plain;
  return mayBeInteger && !Object.is(value, -0) ? shortest(plain).replace(/\.$/, '') : shortest(plain);
}

/** Masks read better in hexadecimal. */
export function unsignedDigits(value: number | bigint, minify: boolean): string {
  const decimal = String(value);
  if (value < 0xffff) return decimal;
  const hexadecimal = `0x${value.toString(16)}`;
  return (minify ? hexadecimal.length < decimal.length : /000|fff|(..)\1\1/.test(hexadecimal)) ? hexadecimal : decimal;
}
