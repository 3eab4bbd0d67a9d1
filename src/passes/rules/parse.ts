/**
 * The text of rewrite rules: `pattern => replacement`, then perhaps `if condition(a), other(b)`.
 *
 *     fmul(a, 1.0) => a                     keeps every bit
 *     ~fdiv(1.0, fsqrt(a)) => frsq(a)       `~` changes rounding, so it spares exact instructions
 *     !fmul(a, 0.0) => 0.0                  `!` needs fast math as well
 *     udiv(a, #b) => ushr(a, find_lsb(b)) if powerOfTwo(b)
 *
 * In a pattern, `#b` matches only a constant, `a@32` and `fadd@32(…)` only that bit size, and `fmul?(…)` only an
 * instruction with no other use. In a replacement, `a.xy` swizzles, and `f2i@16(…)` or `f2i@a(…)` sizes a conversion.
 * A number is a float if the operation takes one there or if it has a point. It matches a vector of that number.
 */

import { type Bits, encodeFloat, encodeInt } from '../../ir/bits.ts';
import { type Opcode, opcodeNamed } from '../../ir/ops/define.ts';
import { parseSwizzle, type Swizzle } from '../../ir/swizzle.ts';

export class Term {
  /** For an operation. */
  op: Opcode | null = null;
  sources: Term[] = [];
  onlyUse = false;
  /** For a variable: its number within the rule. */
  variable = -1;
  onlyConstant = false;
  swizzle: Swizzle = 0;
  /** For a number. */
  value = 0;
  isFloat = false;
  /** Its bits at the usual size, so that matching need not encode it. */
  bits32: Bits = 0;
  /** The bit size, or 0 for any. */
  bits = 0;
  /** The variable whose bit size a conversion takes. */
  bitsOf = -1;

  get isNumber(): boolean {
    return this.op === null && this.variable < 0;
  }
}

export interface Rule {
  text: string;
  exactness: 'exact' | 'inexact' | 'fastMath';
  pattern: Term;
  replacement: Term;
  conditions: { name: string; variables: number[] }[];
}

export function parseRule(text: string): Rule {
  const tokens = text.match(/=>|-?(?:0x[\da-f]+|\d[\d.]*(?:e-?\d+)?)|\w+|\S/g)!.reverse();
  const names: string[] = [];
  const accept = (token: string): boolean => tokens.at(-1) === token && tokens.pop() !== undefined;
  const variable = (name: string): number => (names.includes(name) ? names.indexOf(name) : names.push(name) - 1);

  function list<Item>(item: (index: number) => Item): Item[] {
    const items: Item[] = [];
    do items.push(item(items.length));
    while (accept(','));
    return items;
  }

  function term(takesFloat: boolean): Term {
    const result = new Term();
    result.onlyConstant = accept('#');
    const word = tokens.pop()!;
    if (accept('@')) {
      const size = tokens.pop()!;
      if (/^\d/.test(size)) result.bits = Number(size);
      else result.bitsOf = variable(size);
    }
    result.onlyUse = accept('?');
    if (accept('(')) {
      const op = opcodeNamed(word);
      if (op === undefined) throw new Error(`no opcode '${word}' in the rule ${text}`);
      result.op = op;
      result.sources = list((i) => term(op.input(i).base === 'float'));
      accept(')');
    } else if (/^(-?\d|true$|false$)/.test(word)) {
      result.value = word === 'true' ? -1 : word === 'false' ? 0 : Number(word);
      result.isFloat = takesFloat || word.includes('.');
      result.bits32 = (result.isFloat ? encodeFloat : encodeInt)(result.value, 32);
    } else {
      result.variable = variable(word);
      if (accept('.')) result.swizzle = parseSwizzle(tokens.pop()!);
    }
    return result;
  }

  function condition(): Rule['conditions'][number] {
    const name = tokens.pop()!;
    accept('(');
    const variables = list(() => variable(tokens.pop()!));
    accept(')');
    return { name, variables };
  }

  const exactness = accept('~') ? 'inexact' : accept('!') ? 'fastMath' : 'exact';
  const pattern = term(false);
  const bound = names.length;
  accept('=>');
  const replacement = term(pattern.op!.output.base === 'float');
  const conditions = accept('if') ? list(condition) : [];
  if (tokens.length > 0 || names.length > bound) throw new Error(`cannot read the rule ${text}`);
  return { text, exactness, pattern, replacement, conditions };
}
