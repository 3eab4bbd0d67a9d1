/**
 * Fixes specialisation constants, and folds the expressions and array sizes that follow from them.
 *
 *     %count = spec_constant 4u [specId=7]
 *     var @tile: array<f32, 4, %count>         with 7 = 16     →     var @tile: array<f32, 16>
 */
import { encode } from '../ir/bits.ts';
import { UsageError } from '../ir/diagnostics.ts';
import { evaluateSpecialization } from '../ir/evaluate.ts';
import type { Instr, Value } from '../ir/instr.ts';
import type { Initializer, Module } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import type { Type } from '../ir/types.ts';
import { foldAlu } from './opt/constant-folding.ts';

export interface SpecializeOptions {
  /** By id or by name. */
  constants?: Record<string, number | bigint | boolean>;
  /** Gives every other constant its default, as targets and executors must. */
  all?: boolean;
}

function givenValue(module: Module, constant: Instr, given: Map<string, number | bigint | boolean>): Value | null {
  const key = [String(constant.attrs.specId), constant.name].find((candidate) => given.has(candidate));
  if (key === undefined) return null;
  const value = given.get(key)!;
  const { type } = constant;
  const fits =
    type.base === 'float' ||
    type.base === 'bool' ||
    typeof value === 'boolean' ||
    (Number.isInteger(Number(value)) &&
      BigInt[type.base === 'int' ? 'asIntN' : 'asUintN'](type.bits, BigInt(value)) === BigInt(value));
  if (!fits) throw new UsageError(`the constant ${key} cannot hold ${value}`);
  return module.constant(type, [encode(value, type)]);
}

export function fixSpecializations(module: Module, { constants = {}, all = false }: SpecializeOptions = {}): boolean {
  const given = new Map(Object.entries(constants));
  const instrs = module.specializations.start.instructions();
  for (const key of given.keys()) {
    if (
      instrs.some(({ op, attrs, name }) => op === Op.spec_constant && (String(attrs.specId) === key || name === key))
    ) {
      continue;
    }
    module.warn(`there is no specialisation constant or override ${key}`);
  }
  const fixed = new Map<Value, Value>();
  for (const instr of instrs) {
    const fallback = all ? (instr.arity > 0 ? instr.src(0) : module.zero(instr.type)) : null;
    const value =
      instr.op === Op.spec_constant ? (givenValue(module, instr, given) ?? fallback) : foldAlu(module, instr);
    if (value === null) continue;
    fixed.set(instr, value);
    instr.replaceWith(value);
  }
  if (fixed.size === 0) return false;

  const seen = new Set<Type>();
  const fixType = (type: Type): void => {
    if (type.kind === 'numeric' || seen.has(type)) return;
    seen.add(type);
    if (type.kind === 'struct') for (const member of type.members) fixType(member.type);
    if (type.kind === 'pointer') fixType(type.pointee);
    if (type.kind !== 'array') return;
    fixType(type.element);
    if (type.specLength === null) return;
    const size = fixed.get(type.specLength) ?? type.specLength;
    const length = Number(evaluateSpecialization(size).constant[0]);
    if (length < 1 || length >= 2 ** 31) {
      throw module.error(`with these constants an array has ${length | 0} elements`, type.specLength);
    }
    Object.assign(type, { length, specLength: size.isConstant ? null : size });
  };
  const fixInitializer = (part: Initializer): Initializer =>
    part === 'zero' ? part : 'op' in part ? (fixed.get(part) ?? part) : part.map(fixInitializer);

  for (const variable of module.variables) {
    fixType(variable.type);
    variable.initializer &&= fixInitializer(variable.initializer);
  }
  for (const fn of module.functions) {
    for (const { type } of [...fn.params, ...fn.locals]) fixType(type);
    fn.invalidate('controlFlow');
  }
  for (const entry of module.entryPoints) {
    entry.workgroupSize &&= entry.workgroupSize.map((size) => fixed.get(size) ?? size);
  }
  return true;
}
