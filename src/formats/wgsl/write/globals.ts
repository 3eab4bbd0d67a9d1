/** The module's overrides, constants and variables: their names and their declarations. */
import { isResource } from '../../../analysis/resource-use.ts';
import { settleValueTypes } from '../../../analysis/value-types.ts';
import type { Value } from '../../../ir/instr.ts';
import type { Func, Initializer, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { childType, type Type } from '../../../ir/types.ts';
import { DEFAULT_BLOCK } from '../../../passes/interface/gather-uniforms.ts';
import type { Printer } from '../../source/rebuild/printer.ts';
import type { Expr } from '../../source/rebuild/syntax.ts';
import type { Wgsl } from './dialect.ts';
import { everyValue, isFiniteConstant } from './initializers.ts';

const isBuffer = ({ mode }: Variable): boolean => mode === 'ubo' || mode === 'ssbo';
const isPrivate = ({ mode }: Variable): boolean => mode === 'constant' || mode === 'shader_temp' || mode === 'shared';
/** It needs no declaration, since a constructor with no arguments says it. */
const isZeroTable = ({ mode, initializer }: Variable): boolean => mode === 'constant' && initializer === 'zero';

/** A block that the source gave no instance name is called after its type. */
function wantedName({ name, type }: Variable): string {
  if (name === '' && type.kind === 'struct' && type.name === DEFAULT_BLOCK) return 'uniforms';
  return name || (type.kind === 'struct' && type.name ? type.name[0].toLowerCase() + type.name.slice(1) : 'table');
}

function initializerText(wgsl: Wgsl, initializer: Initializer, type: Type): Expr {
  if (initializer === 'zero') return wgsl.construct(type, []);
  if (!Array.isArray(initializer)) return wgsl.read(initializer as Value, type.components, type);
  const parts = initializer.map((part, i) => initializerText(wgsl, part, childType(type, i)));
  return wgsl.construct(type, parts);
}

const DEEPEST_EXPRESSION = 32;

/** An expression on overrides gets a name where it would be written more than once, or nest too deep. */
function namedOverrides(specializations: Func): Value[] {
  const depths = new Map<Value, number>();
  return specializations.start.instructions().filter((value) => {
    const depth = 1 + Math.max(0, ...value.sources().map(({ def }) => depths.get(def) ?? 0));
    const deservesName = value.firstUse?.next || depth > DEEPEST_EXPRESSION;
    if (value.op === Op.spec_constant || (value.type.components === 1 && deservesName)) return true;
    depths.set(value, depth);
    return false;
  });
}

export class Globals {
  private readonly overrides: Value[];
  private readonly resources: Variable[];
  private readonly privates: Variable[];

  constructor(private readonly wgsl: Wgsl) {
    const { specializations, variables } = wgsl.module;
    settleValueTypes(specializations);
    this.overrides = namedOverrides(specializations);
    this.resources = variables.filter(isResource);
    this.privates = variables.filter((variable) => isPrivate(variable) && variable.deref.firstUse !== null);
  }

  /** @param interfaceName Gives the name by which a pipeline sets an override. */
  nameInterface(interfaceName: (wanted: string) => string): void {
    const { wgsl } = this;
    for (const override of this.overrides) {
      if (override.op !== Op.spec_constant) continue;
      override.name = interfaceName(override.name || `override${override.attrs.specId ?? ''}`);
      wgsl.nameGlobal(override, override.name);
    }
    for (const { name, deref } of this.resources) if (name !== '') wgsl.nameGlobal(deref, wgsl.names.kept(name));
  }

  /** Names the rest, and every struct that a variable holds. */
  nameInternals(): void {
    const { wgsl } = this;
    for (const value of this.overrides) {
      if (value.op !== Op.spec_constant) wgsl.nameGlobal(value, wgsl.names.global(value.name || 'derived'));
    }
    for (const resource of this.resources) {
      if (resource.name === '') wgsl.nameGlobal(resource.deref, wgsl.names.global(wantedName(resource)));
    }
    for (const variable of [...this.resources.filter(isBuffer), ...this.privates]) this.typeOf(variable);
    for (const variable of this.privates) {
      const { deref, type } = variable;
      if (isZeroTable(variable)) wgsl.globals.set(deref, wgsl.construct(type, []));
      else wgsl.nameGlobal(deref, wgsl.names.global(wantedName(variable)));
    }
  }

  print(printer: Printer): void {
    const printAll = <Thing>(things: Thing[], declare: (thing: Thing) => string): void => {
      if (things.length > 0) printer.gap();
      // Declaring a thing notes its span.
      for (const thing of things) printer.line(`${declare.call(this, thing)};`, this.wgsl.span);
    };
    printAll(this.overrides, this.override);
    printAll(this.resources, this.resource);
    printAll(
      this.privates.filter((variable) => !isZeroTable(variable)),
      this.private,
    );
  }

  private typeOf(variable: Variable): string {
    this.wgsl.span = variable.deref.span;
    return this.wgsl.types.ofVariable(variable);
  }

  private head(keyword: string, value: Value, type: string | null): string {
    return `${keyword} ${this.wgsl.globals.get(value)!.text}${type === null ? '' : `: ${type}`}`;
  }

  private override(override: Value): string {
    const { wgsl } = this;
    const { op, type, arity, span } = override;
    wgsl.span = span;
    const head = this.head('override', override, wgsl.typeName(type));
    if (op !== Op.spec_constant) {
      const value = wgsl.operation(override);
      return `${head} = ${(value.type === type ? value : wgsl.cast(value, type)).text}`;
    }
    const { specId } = override.attrs;
    if (specId !== undefined && specId > 0xffff) wgsl.refuse(`override ids above 65535, as ${specId} is`);
    if (arity > 0 && !isFiniteConstant(override.src(0), type)) {
      wgsl.refuse('infinity or NaN as the default of an override');
    }
    const declared = specId === undefined ? head : `@id(${specId}) ${head}`;
    return arity === 0 ? declared : `${declared} = ${wgsl.source(override, 0).text}`;
  }

  private resource(variable: Variable): string {
    const { mode, deref, qualifiers } = variable;
    const storage = qualifiers.readonly ? 'var<storage>' : 'var<storage, read_write>';
    const keyword = mode === 'ubo' ? 'var<uniform>' : mode === 'ssbo' ? storage : 'var';
    const place = `@group(${qualifiers.set ?? 0}) @binding(${qualifiers.binding ?? 0}) `;
    return place + this.head(keyword, deref, this.typeOf(variable));
  }

  private private(variable: Variable): string {
    const { mode, deref, type, initializer } = variable;
    this.wgsl.span = deref.span;
    const keyword = mode === 'shared' ? 'var<workgroup>' : 'var<private>';
    if (initializer === null || initializer === 'zero' || mode === 'shared') {
      return this.head(keyword, deref, this.typeOf(variable));
    }
    const isConstant = mode === 'constant' && everyValue(initializer, type, (value) => value.block === null);
    // The type keeps a scalar from being an abstract number.
    const head = this.head(isConstant ? 'const' : keyword, deref, type.components === 1 ? this.typeOf(variable) : null);
    return `${head} = ${initializerText(this.wgsl, initializer, type).text}`;
  }
}
