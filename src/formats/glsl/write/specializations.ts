/** Specialisation constants, and the expressions on them. For OpenGL they are constants with their defaults. */
import { decode } from '../../../ir/bits.ts';
import { defaultSize, evaluateSpecialization } from '../../../ir/evaluate.ts';
import type { Value } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { U32 } from '../../../ir/types.ts';
import type { Printer } from '../../source/rebuild/printer.ts';
import { Expr } from '../../source/rebuild/syntax.ts';
import type { GlslDialect } from './dialect.ts';
import { layoutText } from './qualifiers.ts';
import type { Target } from './target.ts';

/** What Vulkan can compute when it makes a pipeline. Anything else waits until the shader runs. */
const CONSTANT_OPERATIONS =
  /^(i(add|sub|mul|div|mod|neg|not|and|or|xor|eq|ne|lt|ge|sh.)|u(div|mod|lt|ge|shr)|[iu]2[iu]|b2i|bcsel|mov|vec)$/;

/** Those that Vulkan cannot compute when it makes a pipeline. */
function waitingValues({ specializations }: Module): Set<Value> {
  const waiting = new Set<Value>();
  for (const value of specializations.start.instructions()) {
    const isComputable =
      CONSTANT_OPERATIONS.test(value.op.name) && !value.sources().some(({ def }) => waiting.has(def));
    if (value.op !== Op.spec_constant && !isComputable) waiting.add(value);
  }
  return waiting;
}

/** The workgroup sizes whose id another constant has too. `local_size_x_id` declares them, and no `constant_id` may. */
export function sizesWithSharedIds({ entry, specializations }: Module): Value[] {
  const isShared = (size: Value): boolean =>
    specializations.start.instructions().some((other) => other !== size && other.attrs.specId === size.attrs.specId);
  return (entry.workgroupSize ?? []).filter((size) => size.op === Op.spec_constant && isShared(size));
}

export function noSize(target: Target, size: Value, what: string): Error {
  const advice = size.isConstant ? '' : ': set its constants with --constant';
  const count = decode(evaluateSpecialization(size).constant[0], size.type);
  return target.refusal(`${what} of ${count}`, size, advice);
}

/** What stands between the brackets of an array whose length is specialised. */
export function lengthText(glsl: GlslDialect, length: Value): string {
  const { target } = glsl;
  if (target.vulkan && waitingValues(target.module).has(length)) {
    throw target.refusal('this length before the shader runs', length, ': fix its inputs with --constant');
  }
  const { text } = glsl.global(length);
  if (defaultSize(length) !== null) return text;
  if (!target.vulkan) throw noSize(target, length, 'an array length');
  // The pipeline has to set it, but the default must give a length too.
  return `int(${text}) > 0 ? int(${text}) : 1`;
}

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
  const waiting = vulkan ? waitingValues(module) : new Set();
  const sizes = vulkan ? sizesWithSharedIds(module) : [];
  for (const value of module.specializations.start.instructions()) {
    const declarator = types.declare(value.type, glsl.global(value).text);
    if (sizes.includes(value)) {
      const size = new Expr(`gl_WorkGroupSize.${'xyz'[module.entry.workgroupSize!.indexOf(value)]}`, U32);
      out.line(`const ${declarator} = ${(value.type === U32 ? size : glsl.cast(size, value.type)).text};`);
      continue;
    }
    const isSettable = vulkan && value.op === Op.spec_constant;
    const layout = isSettable ? layoutText(glsl.target, [['constant_id', value.attrs.specId]]) : '';
    out.line(`${layout}${waiting.has(value) ? '' : 'const '}${declarator} = ${expressionOf(glsl, value).text};`);
  }
}
