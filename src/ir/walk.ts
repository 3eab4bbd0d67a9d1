/** Visits in program order. The callback may remove or replace what it is given, and insert code around it. */
import type { Block, CfList, Construct } from './control-flow.ts';
import type { Instr } from './instr.ts';
import { newList } from './list.ts';
import type { Func, Module } from './module.ts';
import type { Opcode } from './ops/define.ts';
import { call } from './ops/structure.ts';

/** Every block of a list, nested ones included. */
export function forEachBlock(list: CfList, visit: (block: Block) => void): void {
  for (let block: Block | null = list.first; block !== null; ) {
    const following: Block | null = block === list.last ? null : block.following;
    visit(block);
    block = following;
  }
}

/** Every instruction of a list, nested ones included. What the callback inserts is not visited. */
export function forEachInstr(list: CfList, visit: (instr: Instr) => void): void {
  for (let block: Block | null = list.first; block !== null; ) {
    const following: Block | null = block === list.last ? null : block.following;
    for (let instr = block.first, next: Instr | null; instr !== null; instr = next) {
      next = instr.next;
      visit(instr);
    }
    block = following;
  }
}

/** The instructions of a block between two of them, where null stands for its start or its end. */
export function forEachBetween(
  block: Block,
  prev: Instr | null,
  next: Instr | null,
  visit: (instr: Instr) => void,
): void {
  for (
    let instr = prev === null ? block.first : prev.next, following: Instr | null;
    instr !== next;
    instr = following
  ) {
    following = instr!.next;
    visit(instr!);
  }
}

export function someInstr(list: CfList, test: (instr: Instr) => boolean): boolean {
  for (let block = list.first; ; block = block.following!) {
    for (let instr = block.first; instr !== null; instr = instr.next) if (test(instr)) return true;
    if (block === list.last) return false;
  }
}

export function countInstrs(list: CfList): number {
  let count = 0;
  forEachInstr(list, () => count++);
  return count;
}

/** Every if, loop and switch of a list, inner ones first. */
export function constructsOf(list: CfList): Construct[] {
  const constructs: Construct[] = newList();
  for (let block = list.first; block !== list.last; ) {
    block = block.following!;
    if (block.prev !== null) constructs.push(block.prev);
  }
  return constructs;
}

export function callsOf(fn: Func): Instr[] {
  const calls: Instr[] = [];
  for (let block: Block | null = fn.start; block !== null; block = block.following) {
    for (let instr = block.first; instr !== null; instr = instr.next) if (instr.op === call) calls.push(instr);
  }
  return calls;
}

/**
 * The functions that `roots` reach, each after all that it calls. Recursion is refused.
 * @param callsIn For a caller that has the calls at hand.
 */
export function calleesFirst(
  module: Module,
  roots = module.entryPoints.map(({ fn }) => fn),
  callsIn = callsOf,
): Func[] {
  const order: Func[] = newList();
  const [open, done] = [module.newMark(), module.newMark()];
  const stack: { fn: Func; calls: readonly Instr[]; next: number }[] = [];
  const enter = (fn: Func, site?: Instr): void => {
    if (fn.mark === done) return;
    if (fn.mark === open) throw module.error(`'${fn.name}' calls itself, and shaders cannot recurse`, site);
    fn.mark = open;
    stack.push({ fn, calls: callsIn(fn), next: 0 });
  };
  for (const root of roots) {
    enter(root);
    while (stack.length > 0) {
      const top = stack[stack.length - 1];
      if (top.next < top.calls.length) enter(top.calls[top.next].callee, top.calls[top.next++]);
      else {
        top.fn.mark = done;
        order.push(stack.pop()!.fn);
      }
    }
  }
  return order;
}

/** A function's returns, halts or terminates, as `op` says. */
export function functionExits(fn: Func, op: Opcode): Instr[] {
  const jumps: Instr[] = [];
  for (let block: Block | null = fn.start; block !== null; block = block.following) {
    if (block.last?.op === op) jumps.push(block.last);
  }
  return jumps;
}

/** The functions that hold a halt or a terminate, as `jump` says, and those that call them, however indirectly. */
export function functionsReaching(module: Module, jump: Opcode): Set<Func> {
  const reaching = new Set(module.functions.filter((fn) => functionExits(fn, jump).length > 0));
  if (reaching.size === 0) return reaching;
  for (const fn of calleesFirst(module)) if (callsOf(fn).some(({ callee }) => reaching.has(callee))) reaching.add(fn);
  return reaching;
}
