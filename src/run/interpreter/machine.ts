/** An entry point bound to its resources: all that its groups of invocations have in common. */
import type { Diagnostic } from '../../ir/diagnostics.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { EntryPoint, Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import type { Context } from '../engine.ts';
import type { Address } from '../heap.ts';
import { type Resource, resourcesOf } from '../resources.ts';
import { applyAlu } from './alu.ts';
import type { Group, Lanes } from './group.ts';
import type { Triple } from './invocations.ts';
import type { Memory } from './memory.ts';
import { LaneValue } from './value.ts';

/** Watches or changes execution. It is shown every instruction, and the `test` of every if and switch. */
export interface Probe {
  /** Returns true if it has run the instruction itself. Jumps and tests run in any case; phis are not shown. */
  before?(group: Group, instr: Instr, lanes: Lanes): boolean | undefined;
  /** Is shown neither jumps nor tests. */
  after?(group: Group, instr: Instr, lanes: Lanes): void;
}

export interface InterpreterOptions {
  /** Hears once of each place that accesses memory out of bounds or reads an undefined value that matters. */
  warn?: (warning: Diagnostic) => void;
  /** Receives the text of each `debug_printf`. */
  print?: (text: string) => void;
  probe?: Probe;
  /** Makes the other choice where a GPU has one: coarse plain derivatives, and fine ones for levels of detail. */
  otherDerivatives?: boolean;
}

export class Machine {
  /** The addresses in the heap to which undefined values were written. */
  readonly undefinedBytes = new Set<Address>();
  /** Constant tables, which are filled once. */
  readonly tables = new Map<Variable, Memory>();
  private readonly warned = new Set<string>();
  private readonly fixedValues = new Map<Value, LaneValue>();

  constructor(
    readonly module: Module,
    readonly entry: EntryPoint,
    readonly context: Context,
    readonly options: InterpreterOptions = {},
  ) {}

  get workgroupSize(): Triple {
    const [x = 1, y = 1, z = 1] = (this.entry.workgroupSize ?? []).map((size) => this.fixedValue(size).ints[0]);
    return [x, y, z];
  }

  /** What a constant, an undef or a specialisation holds. */
  fixedValue(value: Value): LaneValue {
    let known = this.fixedValues.get(value);
    if (known === undefined) {
      const sources = value.sources().map(({ def }) => this.fixedValue(def));
      if (value.isConstant) known = new LaneValue(value.type, value.constant);
      else if (value.op.kind === 'alu') known = applyAlu(value, sources);
      else if (value.op !== Op.spec_constant) known = LaneValue.undefined(value.type, null);
      else known = sources[0] ?? this.fixedValue(this.module.zero(value.type));
      this.fixedValues.set(value, known);
    }
    return known;
  }

  resourcesOf(variable: Variable, at?: Instr): readonly Resource[] {
    return resourcesOf(this.module, this.context.bindings, variable, at);
  }

  warn(message: string, at: Instr): void {
    const key = `${at.span} ${message}`;
    if (this.options.warn === undefined || this.warned.has(key)) return;
    this.warned.add(key);
    this.options.warn({ ...this.module.locate(at.span), severity: 'warning', message });
  }
}
