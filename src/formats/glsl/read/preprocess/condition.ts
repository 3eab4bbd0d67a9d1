/** The integer expressions of `#if` and `#line`. */
import type { Preprocessor } from './preprocessor.ts';
import { precedenceOf, Tok } from './tokens.ts';

const MAX_NESTING = 256;

/** For the binary operators from `Times` to `Or`. Like C's, they work on 64 bits. */
const OPERATORS: ((a: bigint, b: bigint) => bigint | boolean)[] = [
  (a, b) => a * b,
  (a, b) => a / b,
  (a, b) => a % b,
  (a, b) => a + b,
  (a, b) => a - b,
  (a, b) => a << (b & 63n),
  (a, b) => a >> (b & 63n),
  (a, b) => a & b,
  (a, b) => a ^ b,
  (a, b) => a | b,
  (a, b) => a < b,
  (a, b) => a > b,
  (a, b) => a <= b,
  (a, b) => a >= b,
  (a, b) => a === b,
  (a, b) => a !== b,
  (a, b) => a !== 0n && b !== 0n,
  (a, b) => (a !== 0n) !== (b !== 0n),
  (a, b) => a !== 0n || b !== 0n,
];

/** The value of the digits of an integer literal: decimal, octal or hexadecimal. Null if they are none of these. */
export function integerValue(digits: string): bigint | null {
  if (/^0[0-7]+$/.test(digits)) return BigInt(`0o${digits}`);
  return /^(0|[1-9]\d*|0x[\da-f]+)$/i.test(digits) ? BigInt(digits) : null;
}

/**
 * Reads an expression that starts at the current token.
 * @param counts False in an operand that `&&` or `||` skips, where nothing is an error but bad syntax.
 */
export function readCondition(pp: Preprocessor, counts = true, depth = 0, tighterThan = 0): bigint {
  let left = readOperand(pp, counts, depth);
  while (precedenceOf(pp.token.kind) > tighterThan) {
    const { kind, span } = pp.token;
    const isSkipped = kind === Tok.And ? left === 0n : kind === Tok.Or && left !== 0n;
    pp.expander.next();
    const right = readCondition(pp, counts && !isSkipped, depth, precedenceOf(kind));
    if (right === 0n && (kind === Tok.Divide || kind === Tok.Remainder)) {
      if (counts) pp.reporter.fail(span, 'division by zero');
    } else {
      const result = OPERATORS[kind - Tok.Times](left, right);
      left = typeof result === 'boolean' ? truth(result) : BigInt.asIntN(64, result);
    }
  }
  return left;
}

const truth = (condition: boolean): bigint => (condition ? 1n : 0n);

function readOperand(pp: Preprocessor, counts: boolean, depth: number): bigint {
  const { token, expander, reporter } = pp;
  const { kind, span, word } = token;
  if (depth > MAX_NESTING) reporter.fail(span, `this condition nests more than ${MAX_NESTING} deep`);
  let value = 0n;
  if (kind === Tok.Not || kind === Tok.Minus || kind === Tok.Plus || kind === Tok.Complement) {
    expander.next();
    value = readOperand(pp, counts, depth + 1);
    return kind === Tok.Not ? truth(value === 0n) : kind === Tok.Minus ? -value : kind === Tok.Plus ? value : ~value;
  }
  if (kind === Tok.LeftParen) {
    expander.next();
    value = readCondition(pp, counts, depth + 1);
    if (token.kind !== Tok.RightParen) pp.failExpecting("')'");
  } else if (kind === Tok.Number) {
    value = integerValue(pp.scanner.spelling(token).replace(/u$/i, '')) ?? pp.failExpecting('an integer');
  } else if (word === null) pp.failExpecting('a number or a name');
  else if (word.text === 'defined') value = truth(readDefined(pp));
  else if (counts && pp.dialect.es && !pp.isLenient) {
    reporter.fail(span, `'${word.text}' is not defined, which GLSL ES does not allow in a condition`);
  }
  expander.next();
  return value;
}

function readDefined(pp: Preprocessor): boolean {
  const { token, expander } = pp;
  expander.nextUnexpanded();
  const isEnclosed = token.kind === Tok.LeftParen;
  if (isEnclosed) expander.nextUnexpanded();
  const { macro } = token.word ?? pp.failExpecting('the name of a macro');
  if (isEnclosed) {
    expander.nextUnexpanded();
    if (token.kind !== Tok.RightParen) pp.failExpecting("')'");
  }
  return macro !== null;
}
