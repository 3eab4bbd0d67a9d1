/**
 * What a language gives to the rebuilding of source. A writer extends `Dialect`, names the module's variables,
 * types and functions through `names`, prints their declarations, and calls `rebuildFunction` for each function,
 * callees first.
 *
 * The methods that spell expressions are in `Expressions` and `Syntax`; any of them may be overridden. The IR must
 * hold no `halt` and no wildcard, and both sides of a copy or an argument must have the same type in the text.
 */
import type { Instr, Use } from '../../../ir/instr.ts';
import { Expressions } from './expressions.ts';
import type { Names } from './names.ts';
import type { Local } from './outline.ts';
import type { Declaration, Repetition, Statement } from './statements.ts';
import type { Expr } from './syntax.ts';

export interface Features {
  /** `c ? a : b`, which evaluates one side only. */
  conditional: boolean;
  /** `v.xy = …`. Without it, one component is stored at a time. */
  swizzleStores: boolean;
  mutableParameters: boolean;
  /** C's `i++, j--` in the step of a `for`, `x++` on floats, and `float a, b;` in minified text. */
  commas: boolean;
  /** `loop { … continuing { … break if c; } }` in place of `do … while` and `for (;;)`. */
  continuing: boolean;
  /** Nothing runs after `discard`, so a function needs no `return` there. */
  discardEnds: boolean;
  /** `if c { … }` and `case 1, 2: { … }`: no brackets round conditions, braces always, and no fall-through. */
  bracedBodies: boolean;
}

export abstract class Dialect extends Expressions {
  abstract readonly features: Features;
  /** The statement for a return with no value. An entry point of WGSL hands its outputs back there. */
  plainReturn = 'return';

  constructor(
    readonly names: Names,
    minify: boolean,
  ) {
    super(minify);
  }

  /** All of a declaration up to its `=`: `float x`, `let x` or `var x: f32`. */
  abstract declaration(local: Local, value: Expr | null): string;

  /** What a `store_deref` or a `copy_deref` assigns to. */
  destination(store: Instr): Expr {
    return this.value(store.src(0));
  }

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

  /** Whether `operation` writes this source more than once, so that it needs a variable. */
  repeats(_use: Use): boolean {
    return false;
  }
}
