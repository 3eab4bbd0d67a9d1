/**
 * Replaces calls by the bodies of their callees, and drops the functions that no entry point then reaches.
 *
 *     fn @twice(%x) { %1 = fadd %x, %x; return %1 }
 *     %2 = call @twice, %a                              →     %2 = fadd %a, %a
 *
 * A body is moved to its last call and copied only for the others. Callers are filled from the top down, so each
 * instruction of a chain of single calls moves once.
 */
import { Builder } from '../../ir/builder.ts';
import { Cloner } from '../../ir/clone.ts';
import type { Block, CfList, Loop } from '../../ir/control-flow.ts';
import { before, endOf, endOfList } from '../../ir/cursor.ts';
import { deletePiece, deleteRange, extractList, reinsert, removeJump } from '../../ir/edit.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import { MAX_INLINED_SIZE, MAX_NESTING } from '../../ir/limits.ts';
import { newList } from '../../ir/list.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { VOID } from '../../ir/types.ts';
import { calleesFirst } from '../../ir/walk.ts';
import { lowerContinueLists } from '../lower/continue.ts';
import { retypeChains } from '../lower/derefs.ts';
import { earlyReturns, lowerFunctionReturns } from '../lower/returns.ts';

export interface InlineOptions {
  /**
   * `all`, the default, refuses a module that would pass the limits. `budget` keeps the functions that would make it
   * many times larger. `shorter` keeps those that would make source text longer.
   */
  policy?: 'all' | 'budget' | 'shorter';
  /** Inlines only the functions that pass. */
  only?: (fn: Func) => boolean;
  /** Improves a function before it is copied several times. */
  simplify?: (fn: Func) => void;
}

/** The growth that `budget` allows: this many times the module's size, and this much for any module. */
const GROWTH_FACTOR = 8;
const GROWTH_ALLOWANCE = 40_000;
/** What a call, and the head of a function, take in source text, as instructions. */
const CALL_COST = 3;

class Summary {
  calls: Instr[] = newList();
  /** Its instructions and its depth of nesting: at first its own, then with what will be inlined into it. */
  size = 0;
  depth = 0;
  /** Whether it may end the invocation. */
  stops = false;
  /** The calls of it that are left. */
  callers = 0;
  isInlined = false;
  isEntry = false;

  constructor(readonly fn: Func) {
    let depth = 0;
    for (let block: Block | null = fn.start; block !== null; block = block.following) {
      if (block.prev !== null) depth--;
      for (let instr = block.first; instr !== null; instr = instr.next) {
        this.size++;
        if (instr.op === Op.call) this.calls.push(instr);
      }
      if (block.last?.op === Op.jump_halt || block.last?.op === Op.jump_terminate) this.stops = true;
      if (block.next !== null) this.depth = Math.max(this.depth, ++depth);
    }
  }
}

class Inliner {
  private readonly summaries = new Map<Func, Summary>();
  /** Callees first. */
  private all: Summary[] = [];

  constructor(
    private readonly module: Module,
    private readonly options: InlineOptions,
  ) {}

  /** Decides what to inline, and returns the first function that the limits keep a policy of `all` from inlining. */
  plan(): Func | null {
    const { module, summaries, options } = this;
    const callsIn = (fn: Func): Instr[] => {
      if (options.policy === 'shorter') options.simplify?.(fn);
      const summary = new Summary(fn);
      summaries.set(fn, summary);
      return summary.calls;
    };
    this.all = calleesFirst(module, undefined, callsIn).map((fn) => summaries.get(fn)!);
    for (const { fn } of module.entryPoints) summaries.get(fn)!.isEntry = true;
    for (const { calls } of this.all) for (const { callee } of calls) summaries.get(callee)!.callers++;
    return this.choose();
  }

  run(): boolean {
    const { module } = this;
    const refused = this.plan();
    if (refused !== null) throw module.error(`inlining '${refused.name}' would pass the limit on size or nesting`);
    const { all } = this;
    for (const summary of all.filter(({ isInlined, callers, isEntry }) => !isInlined || callers > 1 || isEntry)) {
      this.fill(summary);
    }
    const kept = module.newMark();
    for (const { fn, isEntry, isInlined } of all) if (isEntry || !isInlined) fn.mark = kept;
    const isLive = (fn: Func): boolean => fn.mark === kept;
    const live = module.functions.filter(isLive);
    const progress = live.length < module.functions.length || all.some(({ isInlined }) => isInlined);
    for (const fn of module.functions) if (!isLive(fn) && !fn.body.isEmpty) deletePiece(extractList(fn.body));
    module.functions = live;
    return progress;
  }

  private choose(): Func | null {
    const { policy = 'all', only } = this.options;
    let total = 0;
    for (const { size } of this.all) total += size;
    let budget =
      policy === 'budget' ? Math.min(GROWTH_FACTOR * total + GROWTH_ALLOWANCE, MAX_INLINED_SIZE) : MAX_INLINED_SIZE;
    for (const summary of this.all) {
      let deepest = 0;
      for (const call of summary.calls) {
        const callee = this.summaries.get(call.callee)!;
        summary.stops ||= callee.stops;
        if (!callee.isInlined) continue;
        summary.size += callee.size;
        deepest = Math.max(deepest, callee.depth);
      }
      summary.depth += deepest;
      const { fn, callers, size, depth } = summary;
      const growth = (callers - 1) * size;
      if (callers === 0 || only?.(fn) === false) continue;
      if (policy === 'shorter' && (growth > (callers + 1) * CALL_COST || earlyReturns(fn).length > 0)) continue;
      summary.isInlined = growth <= budget && depth <= MAX_NESTING / 2;
      if (summary.isInlined) budget -= growth;
      else if (policy === 'all') return fn;
    }
    return null;
  }

  /** Inlines all that is planned into one function, and into what that brings. */
  private fill(summary: Summary): void {
    const { fn } = summary;
    const b = new Builder(fn);
    const pending = summary.calls.toReversed();
    for (let call = pending.pop(); call !== undefined; call = pending.pop()) {
      // A call that stood after a return went with it.
      const callee = call.block === null ? null : this.summaries.get(call.callee)!;
      if (callee === null || !callee.isInlined) continue;
      if (callee.stops) leaveContinueLists(call);
      lowerFunctionReturns(callee.fn);
      if (--callee.callers > 0 || callee.isEntry) inlineCopy(b, call);
      else {
        inlineMoved(fn, call);
        for (let i = callee.calls.length - 1; i >= 0; i--) pending.push(callee.calls[i]);
      }
    }
    summary.calls = [];
    fn.invalidate('controlFlow');
    if (!summary.isInlined) return;
    lowerFunctionReturns(fn);
    this.options.simplify?.(fn);
  }
}

/** A continue list may not end the invocation. */
function leaveContinueLists(call: Instr): void {
  const loops: Loop[] = [];
  for (let list: CfList = call.block!.list; list.parent !== null; list = list.parent.list) {
    if (list.parent.kind === 'loop' && list.index === 1) loops.push(list.parent);
  }
  lowerContinueLists(call.block!.list.fn, loops);
}

/** Takes off a function's last return, if it has one, and gives what it returns. */
function takeResult(fn: Func): Value | null {
  const { jump } = fn.body.last;
  if (jump === null || jump.op !== Op.jump_return) return null;
  const result = jump.arity > 0 ? jump.src(0) : null;
  removeJump(jump);
  return result;
}

/** A body that ends the invocation can be joined to nothing, so what follows the call goes first. */
function makeRoom(call: Instr, callee: Func): { block: Block; next: Instr | null } {
  const block = call.block!;
  if (callee.body.last.jump === null) return before(call);
  deleteRange(before(call), endOfList(block.list));
  return endOf(block);
}

function finishCall(call: Instr, result: Value | null, module: Module): void {
  if (call.block === null) return;
  if (call.type === VOID) call.remove();
  else call.replaceWith(result ?? module.undef(call.type));
}

function inlineMoved(fn: Func, call: Instr): void {
  const { callee } = call;
  callee.params.forEach((param, i) => {
    const arg = call.src(i);
    if (arg.name === '' && !arg.floats && arg.op.kind !== 'deref') arg.name = param.name;
    param.replaceUses(arg);
    if (arg.op.kind === 'deref' && arg.type !== param.type) retypeChains(arg, arg.type);
  });
  const result = takeResult(callee);
  for (const local of callee.locals) fn.locals.push(local);
  callee.locals = newList();
  const cursor = makeRoom(call, callee);
  reinsert(extractList(callee.body), cursor);
  finishCall(call, result, fn.module);
}

function inlineCopy(b: Builder, call: Instr): void {
  const { callee } = call;
  const cloner = new Cloner(b.module);
  const args = callee.params.map((_, i) => call.src(i));
  for (let i = 0; i < args.length; i++) cloner.map(callee.params[i], args[i]);
  for (const { deref, name, type, qualifiers } of callee.locals) {
    cloner.map(deref, b.fn.addLocal(name, type, qualifiers).deref);
  }
  const hadReturn = callee.body.last.jump?.op === Op.jump_return;
  const result = takeResult(callee);
  cloner.list(callee.body, b.at(makeRoom(call, callee)));
  if (hadReturn) new Builder(callee).return(result ?? undefined);
  args.forEach((arg, i) => {
    if (arg.op.kind === 'deref' && arg.type !== callee.params[i].type) retypeChains(arg, arg.type);
  });
  finishCall(call, result && cloner.lookup(result), b.module);
}

export function canInlineAll(module: Module): boolean {
  return module.functions.length === 1 || new Inliner(module, {}).plan() === null;
}

export function inlineFunctions(module: Module, options: InlineOptions = {}): boolean {
  return module.functions.length > 1 && module.entryPoints.length > 0 && new Inliner(module, options).run();
}
