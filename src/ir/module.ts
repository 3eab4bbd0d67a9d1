/** Modules, and what they hold: entry points, functions and variables. */

import type { ExecutionMode, Origin, Qualifiers, Stage, VariableMode } from './attributes.ts';
import type { Bits } from './bits.ts';
import { ConstantTable } from './constants.ts';
import { Block, CfList } from './control-flow.ts';
import { type CompileError, type Diagnostic, errorAt, type Location, type Span } from './diagnostics.ts';
import { type Deref, Flag, Instr, type Value } from './instr.ts';
import { MAX_INSTRUCTIONS, MAX_OUTPUT_SIZE, PART_WEIGHT } from './limits.ts';
import { newList } from './list.ts';
import type { Opcode } from './ops/define.ts';
import * as Op from './ops/structure.ts';
import { memberCount, type Type, VOID } from './types.ts';

/** A constant or a specialisation for a value, a list for a struct or an array, or all zeros. */
export type Initializer = Value | readonly Initializer[] | 'zero';

export class Variable {
  /** The start of every deref chain on this variable, so its uses are all the accesses. It floats. */
  readonly deref: Deref;
  /** A function_temp has none: readers store to it instead. */
  initializer: Initializer | null = null;
  /** The type that the source gave a buffer, where a writer has put another with the same bytes in its place. */
  sourceType: Type | null = null;

  constructor(
    module: Module,
    public name: string,
    type: Type,
    public mode: VariableMode,
    public qualifiers: Qualifiers = {},
  ) {
    if (type.kind !== 'numeric') module.grow(PART_WEIGHT * memberCount(type));
    this.deref = module.create(Op.deref_var, type);
    this.deref.flags = Flag.Floating;
    this.deref.data = this;
  }

  get type(): Type {
    return this.deref.type;
  }
}

/** Facts about a function that are computed on demand and cached. */
export interface Analysis<Result> {
  /** What must stay unchanged for a result to stay valid. */
  readonly reads: 'controlFlow' | 'instructions';
  compute(fn: Func): Result;
}

/**
 * How far a function has gone from SSA. In `registers` it may hold some; from `trivial` on, each load and store of
 * one folds into its neighbours; in the legacy forms, modifiers fold too.
 */
export const FORMS = ['ssa', 'registers', 'trivial', 'legacy', 'legacy_without_abs'] as const;

export type Form = (typeof FORMS)[number];

export class Func {
  /** `param` instructions for values, and the `deref` of a variable for each parameter that is passed as one. */
  params: Instr[] = newList();
  locals: Variable[] = newList();
  readonly body: CfList = new CfList(this, null, 0);
  /** Where returns go. It stays empty and is outside the body. */
  readonly end: Block = new Block(this.body);
  /** The result may be computed at medium precision. */
  relaxed = false;
  /** Only the passes that end a pipeline set it, so the validator catches registers that another pass leaves. */
  form: Form = 'ssa';
  /** Scratch for the running pass: compare with a number from `Module.newMark()`. */
  mark = 0;
  private analyses: Map<Analysis<unknown>, unknown> | null = null;

  constructor(
    readonly module: Module,
    public name: string,
    public returnType: Type = VOID,
  ) {
    module.grow(4);
  }

  get start(): Block {
    return this.body.first;
  }

  addLocal(name: string, type: Type, qualifiers?: Qualifiers): Variable {
    const variable = new Variable(this.module, name, type, 'function_temp', qualifiers);
    this.locals.push(variable);
    return variable;
  }

  addParam(name: string, type: Type): Value {
    const param = this.module.create(Op.param, type);
    param.name = name;
    param.flags = Flag.Floating;
    this.params.push(param);
    return param;
  }

  /** A parameter that names the caller's memory. Two of them may name the same. */
  addDerefParam(name: string, type: Type, mode: VariableMode, parameter: Qualifiers['parameter'] = 'inout'): Variable {
    const variable = new Variable(this.module, name, type, mode, { parameter });
    this.params.push(variable.deref);
    return variable;
  }

  analyse<Result>(analysis: Analysis<Result>): Result {
    if (this.analyses?.has(analysis)) return this.analyses.get(analysis) as Result;
    const result = analysis.compute(this);
    this.analyses ??= new Map();
    this.analyses.set(analysis, result);
    return result;
  }

  isAnalysed(analysis: Analysis<unknown>): boolean {
    return this.analyses?.has(analysis) ?? false;
  }

  /** Drops cached analyses. Edits of control flow call it themselves; a pass that changes instructions must. */
  invalidate(preserved: 'controlFlow' | 'nothing' = 'nothing'): void {
    if (preserved === 'nothing' || this.analyses === null) this.analyses = null;
    else for (const analysis of this.analyses.keys()) if (analysis.reads !== preserved) this.analyses.delete(analysis);
  }
}

export class EntryPoint {
  modes: ExecutionMode[] = [];
  /** Three 32-bit constants or specialisations, for a compute shader. */
  workgroupSize: Value[] | null = null;
  /** Its inputs, outputs and system values, used or not. Resources are shared by the whole module. */
  interface: Variable[] = newList();
  /** Resources that count as used even when no code is left that touches them. */
  readonly keptResources = new Set<Variable>();
  /** Of its declaration, in the formats that can get that wrong. */
  span: Span = 0;

  constructor(
    public name: string,
    public stage: Stage,
    public fn: Func,
  ) {}

  /** The operands of an execution mode, if it is set. */
  mode(name: string): number[] | undefined {
    return this.modes.find((mode) => mode.name === name)?.operands;
  }

  /** Whether invocations run in quads, so that derivatives and implicit levels of detail exist. */
  get hasDerivatives(): boolean {
    return this.stage === 'fragment' || this.modes.some(({ name }) => name.startsWith('DerivativeGroup'));
  }
}

export class Module {
  private size = 0;
  entryPoints: EntryPoint[] = newList();
  /** No function calls itself, even through others. */
  functions: Func[] = newList();
  /** All but the function_temp ones. */
  variables: Variable[] = newList();
  /** One block of `spec_constant`s and ALU instructions on them. They float, and are never folded or removed. */
  readonly specializations: Func = new Func(this, 'specializations');
  origin: Origin = {};
  warnings: Diagnostic[] = [];
  /** One more than the largest instruction id. */
  idBound = 0;
  /** Where in the source the work is, for a refusal of the whole shader's size. */
  latest: Span = 1;
  private markCount = 0;
  private readonly constants = new ConstantTable(this);
  private readonly undefs = new Map<Type, Value>();

  /**
   * Readers replace it, with `bind` and not with an arrow: V8 puts a function literal that is assigned to a property
   * in its old space, from where it keeps a whole compile alive through every minor collection.
   */
  locate: (span: Span) => Location = () => ({ file: '<input>', line: 0, column: 0 });

  /** The entry point of a module that has only one. Passes that depend on the stage start here. */
  get entry(): EntryPoint {
    if (this.entryPoints.length === 1) return this.entryPoints[0];
    const names = this.entryPoints.map(({ name }) => name).join(', ');
    throw this.error(names ? `choose one of the entry points with --entry: ${names}` : 'there is no entry point');
  }

  /** An instruction with no sources, in no block. */
  create(op: Opcode, type: Type): Instr {
    this.grow(1);
    return new Instr(this.idBound++, op, type);
  }

  /** Counts what is about to be made, in instructions, and refuses a shader that takes too many. */
  grow(instructions: number): void {
    this.size += Math.ceil(instructions);
    if (this.size <= MAX_INSTRUCTIONS) return;
    throw this.error(`the shader takes over ${MAX_INSTRUCTIONS} instructions`, { span: this.latest });
  }

  /** For a writer of text, with the number of characters so far. */
  checkOutputSize(size: number): void {
    if (size > MAX_OUTPUT_SIZE) throw this.error(`the output is larger than the limit of ${MAX_OUTPUT_SIZE >> 20} MiB`);
  }

  /** A number that no `mark` holds yet. */
  newMark(): number {
    return ++this.markCount;
  }

  addFunction(name: string, returnType: Type = VOID): Func {
    const fn = new Func(this, name, returnType);
    this.functions.push(fn);
    return fn;
  }

  addVariable(name: string, type: Type, mode: VariableMode, qualifiers?: Qualifiers): Variable {
    const variable = new Variable(this, name, type, mode, qualifiers);
    this.variables.push(variable);
    return variable;
  }

  addEntryPoint(name: string, stage: Stage, fn: Func): EntryPoint {
    const entry = new EntryPoint(name, stage, fn);
    this.entryPoints.push(entry);
    return entry;
  }

  /** Constants float and are interned: the same type and bits give the same value. */
  constant(type: Type, bits: readonly Bits[]): Value {
    return this.constants.intern(type, bits);
  }

  scalar(type: Type, bits: Bits): Value {
    return this.constants.internScalar(type, bits);
  }

  zero(type: Type): Value {
    return this.constant(type, new Array<Bits>(type.components * type.columns).fill(type.bits === 64 ? 0n : 0));
  }

  undef(type: Type): Value {
    let undef = this.undefs.get(type);
    if (undef === undefined) {
      undef = this.create(Op.undef, type);
      undef.flags = Flag.Floating | Flag.Uniform;
      this.undefs.set(type, undef);
    }
    return undef;
  }

  /** A refusal to throw, at the source of an instruction if there is one. */
  error(message: string, at?: { span: Span }): CompileError {
    return errorAt(this.locate(at?.span ?? 0), message);
  }

  warn(message: string, at?: { span: Span }): void {
    this.warnings.push({ ...this.locate(at?.span ?? 0), severity: 'warning', message });
  }
}
