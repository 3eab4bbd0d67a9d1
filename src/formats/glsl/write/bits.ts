/** The operations on a number's bits that GLSL has only in an awkward form. */
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { I32, type Type, vectorOf, withBase } from '../../../ir/types.ts';
import type { Expr } from '../../source/rebuild/syntax.ts';
import type { GlslDialect } from './dialect.ts';

/** The name of a small function that returns a result which `builtin` gives through a parameter, or beside one. */
export function helperFor(glsl: GlslDialect, builtin: string, { op, type }: Instr, operand: Type): string {
  const typed = (of: Type): string => (glsl.target.es ? 'highp ' : '') + glsl.typeName(of);
  const [given, result, exponent] = [operand, type, vectorOf(I32, type.components)].map(typed);
  let wanted = 'highProduct';
  let definition = `${result} $(${given} a, ${given} b) { ${result} high, low; ${builtin}(a, b, high, low); return high; }`;
  if (builtin === 'frexp') {
    const ending = op === Op.frexp_sig ? 'return frexp(x, exponent);' : 'frexp(x, exponent); return exponent;';
    wanted = op === Op.frexp_sig ? 'significandOf' : 'exponentOf';
    definition = `${result} $(${given} x) { ${exponent} exponent; ${ending} }`;
  }
  return glsl.helper(wanted, definition);
}

/** What follows `pack` or `unpack`, and the types that this function takes for the scalar and for the vector. */
function packing(whole: Type, parts: Type, packs: boolean): [suffix: string, whole: Type, parts: Type] {
  const [unsignedWhole, unsignedParts] = [withBase(whole, 'uint'), withBase(parts, 'uint')];
  if (parts.bits === 32) {
    return whole.base === 'float' ? ['Double2x32', whole, unsignedParts] : ['Uint2x32', unsignedWhole, unsignedParts];
  }
  if (parts.base === 'float' && whole.bits === 32) return ['Float2x16', unsignedWhole, parts];
  return [String(packs ? whole.bits : parts.bits), unsignedWhole, unsignedParts];
}

/** The same bits in components of another size, where one side is a scalar. */
export function repack(glsl: GlslDialect, expr: Expr, type: Type): Expr {
  const packs = type.bits > expr.type.bits;
  const [suffix, whole, parts] = packs ? packing(type, expr.type, true) : packing(expr.type, type, false);
  const [from, to] = packs ? [parts, whole] : [whole, parts];
  // Naming the types turns their extensions on.
  glsl.typeName(from);
  glsl.typeName(to);
  return glsl.call((packs ? 'pack' : 'unpack') + suffix, [expr.type === from ? expr : glsl.cast(expr, from)], to);
}
