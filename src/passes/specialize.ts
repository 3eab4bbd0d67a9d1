/**
 * Fixes specialisation constants, and folds the expressions and array sizes that follow from them.
 *
 *     %count = spec_constant 4u [specId=7]
 *     var @tile: array<f32, 4, %count>         with 7 = 16     →     var @tile: array<f32, 16>
 */
import { decode, encode } from '../ir/bits.ts';
import { UsageError } from '../ir/diagnostics.ts';
import { defaultSize } from '../ir/evaluate.ts';
import type { Instr, Value } from '../ir/instr.ts';
import { explicitSize } from '../ir/layout.ts';
import type { Initializer, Module } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import { TypeSizes } from '../ir/type-limits.ts';
import { type ArrayType, isAggregate, type StructType, type Type } from '../ir/types.ts';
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
  if (!fits) throw new UsageError(`the constant ${constant.name || key} cannot hold ${value}`);
  return module.constant(type, [encode(value, type)]);
}

/** Offsets and strides were set for the default lengths, and are part of the interface, so they stay. */
function overlapsItself(type: ArrayType | StructType): boolean {
  if (type.kind === 'array') return type.stride > 0 && explicitSize(type.element) > type.stride;
  return type.members.some(({ type: part, offset }) => {
    const end = offset + explicitSize(part);
    return (
      isAggregate(part) && offset >= 0 && type.members.some((other) => other.offset > offset && other.offset < end)
    );
  });
}

/** Gives arrays and workgroups the sizes that follow from the values that were fixed. */
class Resizer {
  private readonly seen = new Set<Type>();
  private readonly grown = new Set<Type>();
  private readonly sizes = new TypeSizes();

  constructor(
    private readonly module: Module,
    private readonly fixed: ReadonlyMap<Value, Value>,
  ) {}

  /** One that is still open may be anything by default, since the pipeline can set it. */
  size(size: Value, what: string): Value {
    const value = this.fixed.get(size);
    if (value === undefined) return size;
    if (defaultSize(value) !== null) return value;
    throw this.refusal(`${what} is ${decode(value.constant[0], size.type)}`, size);
  }

  resize(type: Type, at: Value): void {
    if (type.kind === 'numeric' || this.seen.has(type)) return;
    this.seen.add(type);
    if (type.kind === 'pointer') this.resize(type.pointee, at);
    if (!isAggregate(type)) return;
    const parts = type.kind === 'array' ? [type.element] : type.members.map((member) => member.type);
    for (const part of parts) this.resize(part, at);
    if (type.kind === 'array' && type.specLength !== null) this.setLength(type, type.specLength);
    if (parts.some((part) => this.grown.has(part))) {
      this.grown.add(type);
      if (overlapsItself(type)) throw this.refusal('an array outgrows its place in a buffer', at);
    }
    const excess = this.sizes.add(type);
    if (excess !== null && this.grown.has(type)) throw this.refusal(excess, at);
  }

  private setLength(type: ArrayType, specLength: Value): void {
    const size = this.size(specLength, 'the length of an array');
    const length = defaultSize(size) ?? 1;
    if (length > type.length) this.grown.add(type);
    Object.assign(type, { length, specLength: size.isConstant ? null : size });
  }

  private refusal(fault: string, at: Value): Error {
    return this.module.error(`with these constants ${fault}`, at);
  }
}

export function fixSpecializations(module: Module, { constants = {}, all = false }: SpecializeOptions = {}): boolean {
  const given = new Map(Object.entries(constants));
  const instrs = module.specializations.start.instructions();
  const settable = instrs.filter(({ op }) => op === Op.spec_constant);
  for (const [key, value] of Object.entries(constants)) {
    const found = settable.find(({ attrs, name }) => String(attrs.specId) === key || name === key);
    if (found === undefined) module.warn(`there is no specialisation constant or override ${key}`);
    // Several may have its id, such as a workgroup size, and a pipeline would set them all.
    else if (found.attrs.specId !== undefined && !given.has(String(found.attrs.specId))) {
      given.set(String(found.attrs.specId), value);
    }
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

  const resizer = new Resizer(module, fixed);
  const fixInitializer = (part: Initializer): Initializer =>
    part === 'zero' ? part : 'op' in part ? (fixed.get(part) ?? part) : part.map(fixInitializer);

  for (const variable of module.variables) {
    resizer.resize(variable.type, variable.deref);
    variable.initializer &&= fixInitializer(variable.initializer);
  }
  for (const fn of module.functions) {
    for (const value of [...fn.params, ...fn.locals.map(({ deref }) => deref)]) resizer.resize(value.type, value);
    fn.invalidate('controlFlow');
  }
  for (const entry of module.entryPoints) {
    entry.workgroupSize &&= entry.workgroupSize.map((size) => resizer.size(size, 'a workgroup size'));
  }
  return true;
}
