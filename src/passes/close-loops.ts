/**
 * Puts functions in loop-closed SSA: a value leaves its loop only through a phi right after it. A deref cannot be a
 * phi's source, so it is built again there.
 *
 *     loop {                        loop {
 *       %x = fadd %a, %b              %x = fadd %a, %b
 *       if %done { break }    →       if %done { break }
 *     }                             }
 *     %y = fsqrt %x                 %1 = phi %x
 *                                   %y = fsqrt %1
 */
import { Builder } from '../ir/builder.ts';
import { Cloner } from '../ir/clone.ts';
import { type Block, type Edge, incomingEdges, type Loop } from '../ir/control-flow.ts';
import { blockOrder } from '../ir/dominance.ts';
import { Flag, type Instr, type Value } from '../ir/instr.ts';
import type { Func, Module } from '../ir/module.ts';
import { eachFunction } from './pass.ts';

function contains(loop: Loop, { index }: Block): boolean {
  return index >= loop.header.index && index < loop.next.index;
}

function closeFunction(fn: Func): boolean {
  const b = new Builder(fn);
  const exits = new Map<Loop, Edge[]>();
  const open: Loop[] = [];
  let progress = false;

  const valueAfter = (loop: Loop, value: Value): Value => {
    if (value.op.kind === 'deref') {
      const copy = new Cloner(fn.module).instr(value);
      loop.next.insert(copy, loop.next.firstAfterPhis);
      for (const use of copy.sources()) if (!use.def.floats && contains(loop, use.def.block!)) close(loop, use.def);
      return copy;
    }
    if (!exits.has(loop)) exits.set(loop, incomingEdges(loop.next));
    const phi = b.phi(loop.next, value.type);
    for (const edge of exits.get(loop)!) phi.addSource(value, value.type.components, edge);
    phi.flags = value.flags & (Flag.Relaxed | Flag.NonUniform);
    return phi;
  };

  const close = (loop: Loop, instr: Instr): void => {
    let closed: Value | null = null;
    for (let use = instr.firstUse, next = use; use !== null; use = next) {
      next = use.next;
      if (contains(loop, use.block)) continue;
      closed ??= valueAfter(loop, instr);
      use.set(closed);
      progress = true;
    }
  };

  // What is built after an inner loop is visited later, and closed for the loop around it.
  for (const block of fn.analyse(blockOrder)) {
    if (block.prev?.kind === 'loop') open.pop();
    if (open.length > 0) for (let instr = block.first; instr !== null; instr = instr.next) close(open.at(-1)!, instr);
    if (block.next?.kind === 'loop') open.push(block.next);
  }
  return progress;
}

export function closeLoops(module: Module): boolean {
  return eachFunction(module, closeFunction);
}
