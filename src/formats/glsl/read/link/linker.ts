/** The stages of a program that is being linked, and what is wrong with it. */
import type { Diagnostic, Span } from '../../../../ir/diagnostics.ts';
import type { Module, Variable } from '../../../../ir/module.ts';
import { interfaceName } from '../../../../passes/interface/assign-bindings.ts';
import type { GlslReadOptions } from '../read.ts';
import type { Unit } from '../tree.ts';

export interface LinkedStage {
  module: Module;
  unit: Unit;
}

/** `tolerated` is for what the specification forbids, but browsers or glslang take. */
export type Gravity = 'error' | 'tolerated';

export const isUsed = ({ deref }: Variable): boolean => deref.firstUse !== null;

export class Linker {
  readonly errors: Diagnostic[] = [];
  readonly modules: Module[];

  /** @param stages In the order of the pipeline. */
  constructor(
    readonly stages: LinkedStage[],
    readonly options: GlslReadOptions,
  ) {
    this.modules = stages.map(({ module }) => module);
  }

  moduleOf(variable: Variable): Module {
    return this.modules.find(({ variables }) => variables.includes(variable))!;
  }

  report(gravity: Gravity, module: Module, span: Span, message: string): Diagnostic {
    const isError = gravity === 'error' || this.options.strict;
    const diagnostic: Diagnostic = { ...module.locate(span), severity: isError ? 'error' : 'warning', message };
    (isError ? this.errors : module.warnings).push(diagnostic);
    return diagnostic;
  }

  /** @param message Follows the variable's name. */
  blame(gravity: Gravity, variable: Variable, message: string, other?: Variable): void {
    const text = `'${interfaceName(variable)}' ${message}`;
    const diagnostic = this.report(gravity, this.moduleOf(variable), variable.deref.span, text);
    if (other === undefined) return;
    const place = this.moduleOf(other).locate(other.deref.span);
    diagnostic.notes = [{ ...place, severity: 'note', message: 'it is also declared here' }];
  }
}
