/** Specialisation constants, and the expressions on them. For OpenGL they are constants with their defaults. */
import { evaluateSpecialization } from '../../../ir/evaluate.ts';
import type { Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import type { Printer } from '../../source/rebuild/printer.ts';
import type { Expr } from '../../source/rebuild/syntax.ts';
import type { GlslDialect } from './dialect.ts';
import { layoutText } from './qualifiers.ts';

/** What Vulkan can compute when it makes a pipeline. Anything else waits until the shader runs. */
const CONSTANT_OPERATIONS =
  /^(i(add|sub|mul|div|mod|neg|not|and|or|xor|eq|ne|lt|ge|sh.)|u(div|mod|lt|ge|shr)|[iu]2[iu]|b2i|bcsel|mov|vec)$/;

function expressionOf(glsl: GlslDialect, value: Value): Expr {
  const { module, vulkan } = glsl.target;
  if (value.op !== Op.spec_constant) {
    const expr = glsl.operation(value);
    return expr.type === value.type ? expr : glsl.cast(expr, value.type);
  }
  if (value.arity === 0 && !vulkan) {
    throw module.error(`'${value.name}' has no default: give it a value with --constant`, value);
  }
  const initial = value.arity === 0 ? module.zero(value.type) : value.src(0);
  return vulkan ? glsl.scalar(evaluateSpecialization(initial).constant[0], value.type, false) : glsl.source(value, 0);
}

export function printSpecializations(out: Printer, glsl: GlslDialect): void {
  const { module, vulkan } = glsl.target;
  const { types } = glsl;
  const waiting = new Set<Value>();
  for (const value of module.specializations.start.instructions()) {
    const isSettable = vulkan && value.op === Op.spec_constant;
    const isComputable =
      CONSTANT_OPERATIONS.test(value.op.name) && !value.sources().some(({ def }) => waiting.has(def));
    if (vulkan && !isSettable && !isComputable) waiting.add(value);
    const layout = isSettable ? layoutText([['constant_id', value.attrs.specId]]) : '';
    const declarator = types.declare(value.type, glsl.global(value).text);
    out.line(`${layout}${waiting.has(value) ? '' : 'const '}${declarator} = ${expressionOf(glsl, value).text};`);
  }
}
