/** Numbers that have a suffix, an exponent or another base. The scanner works out the plain ones. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { F32, numericType } from '../../../../ir/types.ts';
import { integerValue } from '../preprocess/condition.ts';
import { literal, type Node } from '../tree.ts';
import { featureOfType, typeName } from '../types.ts';
import type { Parser } from './parser.ts';

const FLOAT = /^((?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+)(f|lf|hf|)$/i;
const INTEGER = /^(0x[\da-f]+|\d+)(u?)([ls]?)$/i;
const SUFFIX_BITS: Record<string, number> = { '': 32, f: 32, lf: 64, hf: 16, l: 64, s: 16 };

export function numberLiteral(p: Parser, text: string, span: Span): Node {
  const float = FLOAT.exec(text);
  const node = float === null ? integerLiteral(p, text, span) : floatLiteral(p, float, span);
  if (node.type !== F32) p.require(featureOfType(node.type), span, `a literal of type '${typeName(node.type)}'`);
  return node;
}

function floatLiteral(p: Parser, [, digits, suffix]: string[], span: Span): Node {
  if (suffix.length === 1 && !p.dialect.since(120, 300)) {
    p[p.dialect.es ? 'error' : 'warn'](span, `${p.dialect.name} has no suffix '${suffix}'`);
  }
  return literal(numericType('float', SUFFIX_BITS[suffix.toLowerCase()]), Number(digits), span);
}

function integerLiteral(p: Parser, text: string, span: Span): Node {
  const [, digits = '', unsigned, size] = INTEGER.exec(text) ?? [];
  const value = integerValue(digits) ?? p.fail(span, `'${text}' is not a number`);
  const bits = SUFFIX_BITS[size.toLowerCase()];
  if (value >> BigInt(bits) !== 0n) {
    const message = `${text} does not fit in ${bits} bits`;
    if (p.dialect.since(130, 300)) p.error(span, message);
    else p.warn(span, message);
  }
  const wrapped = unsigned ? BigInt.asUintN(bits, value) : BigInt.asIntN(bits, value);
  return literal(numericType(unsigned ? 'uint' : 'int', bits), bits === 64 ? wrapped : Number(wrapped), span);
}
