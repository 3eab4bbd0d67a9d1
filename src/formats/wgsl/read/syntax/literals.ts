/** The types and values of literals. */
import { roundFloat } from '../../../../ir/bits.ts';
import { ldexp } from '../../../../ir/math.ts';
import { fitsInteger } from '../constants.ts';
import { ABSTRACT_FLOAT, ABSTRACT_INT, BOOL, F16, F32, I32, U32 } from '../types.ts';
import type { Word } from './tokens.ts';

/** Most literals are of this form, and a test costs less than a match. */
const PLAIN_FLOAT = /^\d+\.\d*$/;
const INTEGER = /^(0|[1-9]\d*|0[xX][\da-fA-F]+)([iu]?)$/;
const DECIMAL_FLOAT = /^((?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+|0|[1-9]\d*)([fh]?)$/;
const HEX_FLOAT = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+)([fh]?))?$/i;

/** Gives the word of a literal its type and value, or says what is wrong with it. */
export function parseLiteral(word: Word): string | null {
  const { text } = word;
  if (text === 'true' || text === 'false') {
    word.type = BOOL;
    word.constant = [text === 'true' ? 1 : 0];
    return null;
  }
  if (PLAIN_FLOAT.test(text)) return setFloat(word, Number(text), '', false);
  const integer = INTEGER.exec(text);
  if (integer !== null) {
    const value = BigInt(integer[1]);
    word.type = integer[2] === '' ? ABSTRACT_INT : integer[2] === 'i' ? I32 : U32;
    word.constant = [word.type === ABSTRACT_INT ? value : Number(value)];
    return fitsInteger(value, word.type) ? null : `${text} does not fit ${word.type.name}`;
  }
  const decimal = DECIMAL_FLOAT.exec(text);
  if (decimal !== null) return setFloat(word, Number(decimal[1]), decimal[2], false);
  const hex = HEX_FLOAT.exec(text);
  if (hex === null || /[FH]/.test(hex[4] ?? '')) return `'${text}' is not a number`;
  const [, whole, fraction = '', exponent = '0', suffix = ''] = hex;
  const significand = Number(BigInt(`0x${whole}${fraction}`));
  return setFloat(word, ldexp(significand, Number(exponent) - 4 * fraction.length), suffix, true);
}

function setFloat(word: Word, value: number, suffix: string, mustBeExact: boolean): string | null {
  const type = suffix === '' ? ABSTRACT_FLOAT : suffix === 'f' ? F32 : F16;
  const rounded = type === ABSTRACT_FLOAT ? value : roundFloat(value, type.bits);
  word.type = type;
  word.constant = [rounded];
  if (!Number.isFinite(rounded)) return `${word.text} does not fit ${type.name}`;
  return mustBeExact && rounded !== value ? `${word.text} has more bits than ${type.name} holds` : null;
}
