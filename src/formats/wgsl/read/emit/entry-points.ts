/** An entry point: its parameters and its result become separate input and output variables. */
import type { Qualifiers, VariableMode } from '../../../../ir/attributes.ts';
import { Builder } from '../../../../ir/builder.ts';
import type { Deref, Value } from '../../../../ir/instr.ts';
import type { EntryPoint } from '../../../../ir/module.ts';
import * as Ir from '../../../../ir/types.ts';
import { BUILTIN_VALUES, ioItems } from '../check/interface.ts';
import { type Declaration, Expr, type Expression } from '../syntax/tree.ts';
import type { Globals } from './globals.ts';
import { BodyEmitter } from './statements.ts';

export class EntryEmitter extends BodyEmitter {
  private readonly entry: EntryPoint;
  /** One for each member of the result, or one for the whole of it. */
  private outputs: Deref[] = [];

  constructor(
    globals: Globals,
    private readonly fn: Declaration,
  ) {
    super(globals, new Builder(globals.module.addFunction(fn.name)));
    this.entry = globals.module.addEntryPoint(fn.name, fn.stage!, this.b.fn);
  }

  /** @param variables The module-scope variables, in the order of their declarations. */
  emit(variables: readonly Declaration[]): void {
    const { b, entry, fn } = this;
    b.span = fn.span;
    if (entry.stage === 'fragment') entry.modes.push({ name: 'OriginUpperLeft', operands: [] });
    const sizes = fn.attribute('workgroup_size')?.args.map((size) => this.globals.specialization(size));
    if (sizes !== undefined) entry.workgroupSize = [0, 1, 2].map((axis) => sizes[axis] ?? b.uint(1));
    for (const variable of variables.filter((variable) => fn.facts!.touches.has(variable))) {
      const { initializer, ir } = variable;
      if (variable.qualifiers !== null || variable.space === 'immediate') entry.keptResources.add(ir!.variable!);
      if (initializer !== null && initializer.constant === null) this.fill(ir!, initializer);
    }
    for (const parameter of fn.children) parameter.ir = this.parameter(parameter);
    if (fn.result !== null) this.outputs = ioItems(fn.result).map((item) => this.output(item));
    this.body(fn);
  }

  protected override return(value: Expression | null): void {
    const { b, outputs } = this;
    if (value !== null && value.type.kind !== 'struct') this.fill(this.scalarPart(outputs[0]), value);
    else if (value?.kind === Expr.Construct && value.constant === null) {
      for (let i = 0; i < outputs.length; i++) this.fill(this.scalarPart(outputs[i]), value.args[i]);
    } else if (value !== null) {
      const result = this.place(value);
      for (let i = 0; i < outputs.length; i++) b.copy(this.scalarPart(outputs[i]), b.member(result, i));
    }
    super.return(null);
  }

  /** The IR's sample mask is an array of one word. */
  private scalarPart(variable: Deref): Deref {
    return variable.variable!.qualifiers.builtin === 'SampleMask' ? this.b.element(variable, 0) : variable;
  }

  private parameter(parameter: Declaration): Value {
    const { b } = this;
    const type = parameter.type!;
    if (type.kind !== 'struct') return this.input(parameter);
    const struct = this.local(parameter.name, type);
    type.members.forEach((member, i) => {
      b.store(b.member(struct, i), this.input(member));
    });
    return struct;
  }

  private input(item: Declaration): Value {
    const { b } = this;
    const { name, builtin, type } = item;
    if (builtin === '') {
      return b.load(this.addVariable(name, type!.numeric!, 'shader_in', this.varyingQualifiers(item, 'fragment')));
    }
    const irName = builtin === 'position' ? 'FragCoord' : BUILTIN_VALUES.get(builtin)!.name;
    if (builtin === 'global_invocation_index' || builtin === 'workgroup_index') return this.linearIndex(irName);
    return this.systemValue(name, irName, type!.numeric!);
  }

  private systemValue(name: string, builtin: string, type: Ir.Type): Value {
    const known = this.entry.interface.find(({ qualifiers }) => qualifiers.builtin === builtin);
    return this.b.load(this.scalarPart(known?.deref ?? this.addVariable(name, type, 'system_value', { builtin })));
  }

  /** The place of an invocation or a workgroup in the dispatch, with x running fastest. */
  private linearIndex(builtin: string): Value {
    const { b } = this;
    const vector = Ir.vectorOf(Ir.U32, 3);
    const isGroup = builtin === 'WorkgroupId';
    const [x, y, z] = b.channels(this.systemValue(isGroup ? 'workgroup_id' : 'global_id', builtin, vector));
    const groups = this.systemValue('num_workgroups', 'NumWorkgroups', vector);
    const [width, height] = b.channels(isGroup ? groups : b.imul(groups, b.vec(this.entry.workgroupSize!)));
    return b.iadd(x, b.imul(width, b.iadd(y, b.imul(height, z))));
  }

  private output(item: Declaration): Deref {
    const builtin = BUILTIN_VALUES.get(item.builtin)?.name;
    const qualifiers = builtin === undefined ? this.varyingQualifiers(item, 'vertex') : { builtin, ...item.qualifiers };
    const depthMode = item.attribute('builtin')?.args[1]?.word.text;
    if (depthMode !== undefined) {
      this.entry.modes.push({ name: depthMode === 'less' ? 'DepthLess' : 'DepthGreater', operands: [] });
    }
    const name = item.kind === 'member' ? item.name : item.builtin || 'color';
    return this.addVariable(name, this.globals.types.of(item.type!), 'shader_out', qualifiers);
  }

  /** Interpolation means something only between the stages, and Vulkan forbids it elsewhere. */
  private varyingQualifiers({ qualifiers }: Declaration, interpolatingStage: string): Qualifiers {
    const { location, index } = qualifiers!;
    if (this.entry.stage === interpolatingStage) return { ...qualifiers };
    return index === undefined ? { location } : { location, index };
  }

  private addVariable(name: string, type: Ir.Type, mode: VariableMode, qualifiers: Qualifiers): Deref {
    const stored = qualifiers.builtin === 'SampleMask' ? Ir.arrayType(type, 1) : type;
    const variable = this.globals.module.addVariable(name, stored, mode, qualifiers);
    this.entry.interface.push(variable);
    return variable.deref;
  }
}
