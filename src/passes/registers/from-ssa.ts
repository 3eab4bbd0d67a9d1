/**
 * Leaves SSA: phis become registers, with as few copies as their live ranges allow.
 *
 *     loop {                              store_reg %i, 0
 *       %i = phi 0, %next                 loop {
 *       %next = iadd %i, 1          →       %1 = load_reg %i
 *     }                                     %next = iadd %1, 1
 *                                           store_reg %i, %next
 *                                         }
 *
 * Each edge into a block with phis is a parallel copy at the end of the predecessor. A phi and a source join in one
 * web, which gets one register, if their webs are never live together; that copy then vanishes (Boissinot et al.,
 * 2009). A block with an edge to a phi has no other successor, so no copy is lost, and none is needed after the phis.
 */
import { gapFor, type Interval, type Liveness, liveness } from '../../analysis/liveness.ts';
import { Builder } from '../../ir/builder.ts';
import type { Block } from '../../ir/control-flow.ts';
import { beforeJump } from '../../ir/cursor.ts';
import { blockOrder } from '../../ir/dominance.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { isRegisterLoad, isRegisterStore, type Register } from '../../ir/registers.ts';
import { forEachBlock } from '../../ir/walk.ts';
import { eachFunction } from '../pass.ts';
import { type Copy, emitParallelCopy } from './parallel-copy.ts';
import { isStorable, loadAtUse, moveToRegister, registerFor } from './to-regs.ts';

export interface FromSsaOptions {
  /** True by default. If false, every other value gets a register of its own too. */
  phiWebsOnly?: boolean;
}

/** Values that share a register. */
interface Web {
  readonly members: Value[];
  /** Each is sorted, and over twice as long as the next. Adding to one long list would move half of it every time. */
  readonly runs: Interval[][];
  register: Register | null;
}

/** Adding to a run of this length is cheaper than starting another. */
const SHORT_RUN = 16;

/** Both lists are sorted. It fills in from the end, so that no interval moves twice. */
function insertAll(intervals: Interval[], more: readonly Interval[]): void {
  let old = intervals.length - 1;
  for (const interval of more) intervals.push(interval);
  for (let added = more.length - 1; added >= 0; ) {
    const at = old + added + 1;
    intervals[at] = old >= 0 && intervals[old].start > more[added].start ? intervals[old--] : more[added--];
  }
}

function overlaps({ runs }: Web, intervals: readonly Interval[]): boolean {
  for (const run of runs) for (const interval of intervals) if (gapFor(run, interval) < 0) return true;
  return false;
}

function addRun({ runs }: Web, intervals: Interval[]): void {
  let run = intervals;
  while (runs.length > 0 && runs[runs.length - 1].length <= 2 * run.length + SHORT_RUN) {
    insertAll(runs[runs.length - 1], run);
    run = runs.pop()!;
  }
  runs.push(run);
}

class Webs {
  private readonly mark: number;
  private readonly liveness: Liveness;

  constructor(private readonly fn: Func) {
    this.liveness = fn.analyse(liveness);
    this.mark = fn.module.newMark();
  }

  coalesce(phi: Instr): void {
    this.webOf(phi);
    for (let i = 0; i < phi.arity; i++) {
      const source = phi.src(i);
      if (!source.floats && source.divergent === phi.divergent) this.merge(this.webOf(phi), this.webOf(source));
    }
  }

  /** Declares the register of a phi's web, and returns the members. Returns none if it has its register already. */
  declare(phi: Instr): Value[] {
    const web = this.webOf(phi);
    if (web.register !== null) return [];
    web.register = registerFor(this.fn, phi);
    return web.members;
  }

  registerOf(value: Value): Register | null {
    return value.mark === this.mark ? (value.note as Web).register : null;
  }

  private webOf(value: Value): Web {
    if (value.mark !== this.mark) {
      value.mark = this.mark;
      value.note = { members: [value], runs: [this.liveness.intervalsOf(value)], register: null } satisfies Web;
    }
    return value.note as Web;
  }

  /** The smaller web joins the larger, so a long chain of phis costs little more than its length. */
  private merge(a: Web, b: Web): void {
    if (a === b) return;
    const [small, large] = a.runs[0].length < b.runs[0].length ? [a, b] : [b, a];
    for (const run of small.runs) if (overlaps(large, run)) return;
    for (const run of small.runs) addRun(large, run);
    for (const member of small.members) {
      member.note = large;
      large.members.push(member);
    }
  }
}

/** The copies that phis leave after coalescing, by the block at whose end they happen. */
function remainingCopies(phis: Instr[], webs: Webs): Map<Block, Copy[]> {
  const copies = new Map<Block, Copy[]>();
  for (const phi of phis) {
    const to = webs.registerOf(phi)!;
    for (let i = 0; i < phi.arity; i++) {
      const { def, block } = phi.use(i);
      const copy = { to, from: webs.registerOf(def) ?? def };
      if (copy.from === to || def.op === Op.undef) continue;
      if (copies.get(block)?.push(copy) === undefined) copies.set(block, [copy]);
    }
  }
  return copies;
}

function phisToWebs(b: Builder): boolean {
  const phis: Instr[] = [];
  forEachBlock(b.fn.body, (block) => {
    for (let instr = block.first; instr?.op === Op.phi; instr = instr.next) phis.push(instr);
  });
  if (phis.length === 0) return false;
  const webs = new Webs(b.fn);
  for (const phi of phis) webs.coalesce(phi);
  const members = phis.flatMap((phi) => webs.declare(phi));
  const copies = remainingCopies(phis, webs);
  for (const phi of phis) phi.clearSources();
  for (const value of members) {
    const register = webs.registerOf(value)!;
    if (value.op !== Op.phi) moveToRegister(b, value, register);
    else while (value.firstUse !== null) loadAtUse(b, value.firstUse, register);
  }
  for (const phi of phis) phi.remove();
  for (const [block, parallel] of copies) emitParallelCopy(b.at(beforeJump(block)), parallel);
  return true;
}

function valuesToRegisters(b: Builder): boolean {
  const isInRegister = (value: Value): boolean =>
    isRegisterLoad(value) || (value.hasOneUse && isRegisterStore(value.firstUse!.user));
  const values = b.fn
    .analyse(blockOrder)
    .flatMap((block) => block.instructions())
    .filter((value) => isStorable(value) && value.firstUse !== null && !isInRegister(value));
  for (const value of values) moveToRegister(b, value, registerFor(b.fn, value));
  return values.length > 0;
}

export function fromSsa(module: Module, { phiWebsOnly = true }: FromSsaOptions = {}): boolean {
  return eachFunction(module, (fn) => {
    const b = new Builder(fn);
    const hadPhis = phisToWebs(b);
    const changed = (!phiWebsOnly && valuesToRegisters(b)) || hadPhis;
    if (changed) fn.form = 'registers';
    return changed;
  });
}
