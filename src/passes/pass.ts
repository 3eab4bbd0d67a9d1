/** What a pass is, and the walkers that make a simple one a single callback. */
import { Builder } from '../ir/builder.ts';
import type { Block } from '../ir/control-flow.ts';
import { Instr, type Value } from '../ir/instr.ts';
import type { Func, Module } from '../ir/module.ts';
import { OPCODES, type Opcode, type OpKind } from '../ir/ops/define.ts';
import { forEachBetween } from '../ir/walk.ts';

/** Takes a valid module, leaves a valid one with the same results, and says whether it changed anything. */
export type Pass<Options = void> = (module: Module, options: Options) => boolean;

/**
 * Runs `transform` on each function, and drops the analyses of those that it changed. Those of the control flow
 * survive, since any edit of that drops them by itself.
 */
export function eachFunction(module: Module, transform: (fn: Func) => boolean): boolean {
  let progress = false;
  for (const fn of module.functions) {
    if (!transform(fn)) continue;
    fn.invalidate('controlFlow');
    progress = true;
  }
  return progress;
}

/**
 * Returns the value that replaces the instruction, true if it changed or removed the instruction itself, or nothing.
 * The builder stands before the instruction, with its flags and span.
 */
export type Rewrite = (b: Builder, instr: Instr) => Value | boolean | null | undefined;

/** By opcode index: not 0 for those in the set. A walk passes over the others several times as fast as a rewrite can. */
export type OpcodeSet = Uint8Array;

export const opcodesWhere = (test: (op: Opcode) => boolean): OpcodeSet => Uint8Array.from(OPCODES, (op) => +test(op));

export function rewriteFunction(fn: Func, rewrite: Rewrite, only: OpKind | OpcodeSet | null = null): boolean {
  const b = new Builder(fn);
  const kind = typeof only === 'string' ? only : null;
  const opcodes = typeof only === 'string' ? null : only;
  let progress = false;
  for (let block: Block | null = fn.start, following: Block | null; block !== null; block = following) {
    following = block.following;
    for (let instr = block.first, next: Instr | null; instr !== null; instr = next) {
      next = instr.next;
      if (kind !== null ? instr.op.kind !== kind : opcodes !== null && opcodes[instr.op.index] === 0) continue;
      const result = rewrite(b.replacing(instr), instr);
      if (!result) continue;
      if (result !== true) instr.replaceWith(result);
      progress = true;
    }
  }
  return progress;
}

/** Offers every instruction of the module, or those of some opcodes, to `rewrite`, once. What that builds is not offered. */
export function rewriteInstrs(module: Module, rewrite: Rewrite, only?: OpcodeSet): boolean {
  return eachFunction(module, (fn) => rewriteFunction(fn, rewrite, only));
}

/** Like `rewriteInstrs`, for one kind of instruction. */
export function rewriteKind(module: Module, kind: OpKind, rewrite: Rewrite): boolean {
  return eachFunction(module, (fn) => rewriteFunction(fn, rewrite, kind));
}

/** Like `rewriteInstrs`, but also offers what a rewrite builds, which must hold no control flow. */
export function rewriteDeeply(module: Module, rewrite: Rewrite, only?: OpcodeSet): boolean {
  const deeply = (b: Builder, instr: Instr): boolean => {
    const { block, prev, next } = instr;
    const result = rewrite(b, instr);
    if (!(result instanceof Instr)) return result === true;
    instr.replaceWith(result);
    forEachBetween(block!, prev, next, (built) => deeply(b.replacing(built), built));
    return true;
  };
  return rewriteInstrs(module, deeply, only);
}

/** Called after each pass of a pipeline, to validate or to show the module. */
export type Observer = (pass: string, module: Module) => void;
