/**
 * What a language gives to the rebuilding of source. A writer extends `Dialect`, names the module's variables,
 * types and functions through `names`, prints their declarations, and calls `rebuildFunction` for each function,
 * callees first.
 *
 * The methods that spell expressions are in `Expressions` and `Syntax`; any of them may be overridden. The IR must
 * hold no `halt` and no wildcard, and both sides of a copy or an argument must have the same type in the text.
 */

import type { Instr, Value } from '../../../ir/instr.ts';
import type { Func, Module } from '../../../ir/module.ts';
import { Expressions } from './expressions.ts';
import type { Names } from './names.ts';
import type { Local } from './outline.ts';
import type { Printer } from './printer.ts';
import type { Declaration, Repetition, Statement } from './statements.ts';
import { Expr } from './syntax.ts';

export interface Features {
  /** `c ? a : b`, which evaluates one side only. */
  conditional: boolean;
  /** `v.xy = …`. Without it, one component is stored at a time. */
  swizzleStores: boolean;
  mutableParameters: boolean;
  /** C's `i++, j--` in the step of a `for`, and `x++` on floats. */
  commas: boolean;
  /** `loop { … continuing { … break if c; } }` in place of `do … while` and `for (;;)`. */
  continuing: boolean;
  /** The text must prove that invocations are together. After a jump that only some of them take, it cannot. */
  provesUniformity: boolean;
}

export abstract class Dialect extends Expressions {
  abstract readonly features: Features;
  /** How the text mentions each variable of the module, by its deref, and each specialisation that has a name. */
  readonly globals = new Map<Value, Expr>();
  readonly functionNames = new Map<Func, string>();
  /** The names of the functions that the output needs and the IR cannot say, by their text with `$` for the name. */
  private readonly helpers = new Map<string, string>();

  constructor(
    readonly module: Module,
    readonly names: Names,
    minify: boolean,
  ) {
    super(minify);
  }

  global(value: Value): Expr {
    return this.globals.get(value)!;
  }

  nameGlobal(value: Value, name: string): void {
    this.globals.set(value, new Expr(name, value.type));
  }

  functionName(fn: Func): string {
    return this.functionNames.get(fn)!;
  }

  /** The name of a function that is written once, however often it is asked for. */
  helper(wanted: string, definition: string): string {
    // A short name could be one that a local of the current function is about to get.
    if (!this.helpers.has(definition)) this.helpers.set(definition, this.names.unused(wanted, true));
    return this.helpers.get(definition)!;
  }

  printHelpers(printer: Printer): void {
    for (const [definition, name] of this.helpers) {
      printer.gap();
      for (const line of definition.replace('$', name).split('\n')) printer.line(line);
    }
  }

  /** All of a declaration up to its `=`: `float x`, `let x` or `var x: f32`. */
  abstract declaration(local: Local, value: Expr | null): string;

  /** The statement for an instruction whose result, if it has one, is not used. */
  discardResult(expr: Expr, _instr: Instr): string {
    return expr.text;
  }

  /** The statements that say a loop, for a language that allows only some. `declare` makes a new variable. */
  restateLoop(loop: Repetition, _declare: (name: string, value: Expr) => Declaration): Statement[] {
    return [loop];
  }

  /** Whether a value must have a variable, as to raise its precision or to keep it from being a constant expression. */
  needsName(_value: Instr): boolean {
    return false;
  }

  /** Whether a pure value must be written out at each use, as the index of an array in GLSL ES 1.00. */
  isAlwaysNested(_value: Instr): boolean {
    return false;
  }

  /** Whether a value's variable must hold no other value. */
  isKeptApart(_value: Instr): boolean {
    return false;
  }
}
