/** What the functions of a module share: types, constants, overrides and module-scope variables. */
import type { Qualifiers, VariableMode } from '../../../../ir/attributes.ts';
import { type Bits, encode } from '../../../../ir/bits.ts';
import { Builder } from '../../../../ir/builder.ts';
import { defaultSize } from '../../../../ir/evaluate.ts';
import { type Deref, Instr, type Value } from '../../../../ir/instr.ts';
import { PART_WEIGHT } from '../../../../ir/limits.ts';
import type { Func, Initializer, Module } from '../../../../ir/module.ts';
import * as Op from '../../../../ir/ops.ts';
import { type Constant, type Scalar, ZERO } from '../constants.ts';
import type { Declaration, Expression } from '../syntax/tree.ts';
import { type AddressSpace, partType, type WgslType } from '../types.ts';
import { ExpressionEmitter } from './expressions.ts';
import { isBuffer, TypeTable } from './types.ts';

const MODES: Record<AddressSpace, VariableMode> = {
  function: 'function_temp',
  private: 'shader_temp',
  workgroup: 'shared',
  uniform: 'ubo',
  storage: 'ssbo',
  immediate: 'push_const',
  handle: 'uniform',
};

export function modeOf(space: AddressSpace, type: WgslType): VariableMode {
  return type.image?.usage === 'storage' ? 'image' : MODES[space];
}

/** What the access mode of a storage buffer or a storage texture says. */
export function accessQualifiers({ space, access, type }: Declaration): Qualifiers {
  const mode = space === 'storage' ? access : type!.image?.usage === 'storage' ? type!.access : 'read_write';
  return mode === 'read' ? { readonly: true } : mode === 'write' ? { writeonly: true } : {};
}

function contentsOf(initializer: Initializer): string {
  if (initializer instanceof Instr) return String(initializer.id);
  return initializer === 'zero' ? initializer : `(${initializer.map(contentsOf)})`;
}

export class Globals {
  readonly types = new TypeTable((length) => {
    const value = this.specialization(length);
    return { value, fallback: defaultSize(value) ?? 1 };
  });
  readonly functions = new Map<Declaration, Func>();
  /** The variables of constant structs and arrays, by their values and by their contents as text. */
  private readonly tables = new Map<Constant | string, Deref>();
  private readonly specializations = new Map<Expression, Value>();

  constructor(readonly module: Module) {}

  /** A scalar, a vector or a matrix. */
  constant(constant: Constant, type: WgslType): Value {
    const numeric = type.numeric!;
    if (type.kind === 'scalar') return this.module.constant(numeric, [encode(constant[0] as Scalar, numeric)]);
    const bits: Bits[] = [];
    for (const value of constant as Scalar[]) bits.push(encode(value, numeric));
    return this.module.constant(numeric, bits);
  }

  /** A read-only variable that holds a struct or an array. */
  table(constant: Constant, type: WgslType, name: string): Deref {
    const known = constant === ZERO ? undefined : this.tables.get(constant);
    if (known !== undefined) return known;
    const initializer = this.initializer(constant, type);
    // Equal tables may be written more than once, so they are found by their contents too.
    const contents = `${type.name} ${contentsOf(initializer)}`;
    let table = this.tables.get(contents);
    if (table === undefined) {
      table = this.module.addVariable(name, this.types.of(type), 'constant').deref;
      table.variable!.initializer = initializer;
    }
    this.tables.set(contents, table).set(constant, table);
    return table;
  }

  /** The value of a constant or override expression, outside all functions. */
  specialization(expression: Expression): Value {
    const b = new Builder(this.module.specializations);
    const value = this.specializations.get(expression) ?? new ExpressionEmitter(this, b).value(expression);
    this.specializations.set(expression, value);
    return value;
  }

  declareOverride(override: Declaration): void {
    const { initializer, number: specId } = override;
    const sources = initializer === null ? [] : [this.specialization(initializer)];
    const b = new Builder(this.module.specializations);
    b.span = override.span;
    override.ir = b.intrinsic(Op.spec_constant, override.type!.numeric!, sources, specId < 0 ? undefined : { specId });
    override.ir.name = override.name;
  }

  /** An initialiser that depends on overrides is left to the entry points. */
  declareVariable(declaration: Declaration): void {
    const { name, space, initializer } = declaration;
    const type = declaration.type!;
    const qualifiers: Qualifiers = { ...declaration.qualifiers, ...accessQualifiers(declaration) };
    if (isBuffer(space) && type.kind !== 'struct') qualifiers.wrapped = true;
    const irType = isBuffer(space) ? this.types.block(name, type) : this.types.of(type);
    const variable = this.module.addVariable(name, irType, modeOf(space, type), qualifiers);
    if (initializer?.constant) variable.initializer = this.initializer(initializer.constant, type);
    else if (initializer === null && (space === 'private' || space === 'workgroup')) variable.initializer = 'zero';
    variable.deref.span = declaration.span;
    declaration.ir = variable.deref;
  }

  private initializer(constant: Constant, type: WgslType): Initializer {
    if (type.numeric !== null) return this.constant(constant, type);
    if (constant === ZERO) return 'zero';
    this.module.grow(PART_WEIGHT * constant.length);
    return (constant as Constant[]).map((part, i) => this.initializer(part, partType(type, i)));
  }
}
