/**
 * One walk that applies the local optimisations together, each as soon as another makes it possible. Sources are
 * simplified before their users, and whatever a step builds or sets free is visited next, so a second sweep is
 * needed only for what comes round a loop.
 *
 * This is only a driver. Each step stands in its own file, and each is also a pass: this walk with no other step.
 */
import { canEliminate, canReorder } from '../../analysis/alias.ts';
import { Builder } from '../../ir/builder.ts';
import type { Block, CfList, Construct, If, Loop, Switch } from '../../ir/control-flow.ts';
import { afterConstruct, type Cursor, endOf, endOfList } from '../../ir/cursor.ts';
import { deleteRange } from '../../ir/edit.ts';
import { Flag, type Instr, type Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { Matcher, type RuleOptions } from '../rules/matcher.ts';
import { ALGEBRAIC_RULES } from './algebraic.ts';
import { foldAlu, foldLoad } from './constant-folding.ts';
import { propagateCopy, simplifyMove } from './copy-prop.ts';
import { mergeFlags, ValueTable } from './cse.ts';
import { dropFinalJump, foldIf, foldLoop, foldSwitch, hasUnreachableCodeAfter } from './dead-cf.ts';
import { simplifyDeref, widenLoad, widenStore } from './deref.ts';
import { dropNegation, joinIfs, phiAsCondition, twinBefore, unnestArm } from './ifs.ts';
import { jumpsOf } from './nest-jumps.ts';
import { assignsVariables, DEFAULT_SELECT_LIMIT, flattenIf } from './peephole-select.ts';
import { simplifyPhi } from './phis.ts';
import { definedMask, simplifyUndefAlu } from './undef.ts';

export const enum Step {
  CopyProp = 1,
  Fold = 2,
  Algebraic = 4,
  Cse = 8,
  Undef = 16,
  Deref = 32,
  Phis = 64,
  DeadCf = 128,
  Ifs = 256,
  Select = 512,
  /** Drops unused instructions as it meets them. */
  Unused = 1024,
  All = 2047,
  /** For a sweep after one with all steps: tries no rewrite where that found none, and nothing near has changed. */
  OnlyChanged = 2048,
}

export interface SweepOptions extends RuleOptions {
  /** How many instructions the arms of an if may have together and still become selects. */
  selectLimit?: number;
  /** Keeps the ifs that read better than selects, for output that is source. */
  keepsStatements?: boolean;
}

/** The modes that ask for other rounding, denormals or NaNs than the optimiser assumes. */
const FLOAT_MODES = /^(Denorm|RoundingModeRTZ|SignedZeroInfNanPreserve)/;

/** What a module does not let the optimiser compute with. */
function untouchable({ entryPoints, origin: { capabilities } }: Module): ((instr: Instr) => boolean) | null {
  const floats = entryPoints.some(({ modes }) => modes.some(({ name }) => FLOAT_MODES.test(name)));
  // With only a storage capability, there can be no narrow constant.
  const narrow = capabilities?.some((name) => name !== 'Shader' && /^(Storage|UniformAnd).*(8|16)/.test(name));
  if (!floats && !narrow) return null;
  return ({ op, type: { base, bits } }) =>
    (floats && (op.output.base === 'float' || op.inputs[0].base === 'float')) ||
    (narrow === true &&
      bits > 1 &&
      bits < 32 &&
      !capabilities!.includes(`${base === 'float' ? 'Float' : 'Int'}${bits}`));
}

/** Most of what a module ever made is gone by the end, and most of the rest is in its entry point. */
function expectedSize(fn: Func): number {
  const { entryPoints, idBound } = fn.module;
  return entryPoints.length === 1 && entryPoints[0].fn === fn ? idBound / 8 : 16;
}

/** How far an assumption is followed into the parts of a condition, which keeps long chains linear. */
const MAX_ASSUMPTION_DEPTH = 4;

export class Sweep {
  progress = false;
  /** Whether something changed behind the walk, so that another may find more. */
  isUnsettled = false;
  /** What the walk saw, so that passes with nothing to do can be skipped. */
  loops = 0;
  mutableLoads = 0;
  stores = 0;
  private readonly module: Module;
  private readonly b: Builder;
  /** On each open list, and on each instruction that was visited where it stands. */
  private readonly mark: number;
  private readonly values: ValueTable;
  private readonly matcher: Matcher;
  /** The conditions whose values are known where the walk stands. Each has that constant as its note. */
  private readonly assumed: Value[] = [];
  private readonly isUntouchable: ((instr: Instr) => boolean) | null;

  constructor(
    fn: Func,
    private readonly steps: Step,
    private readonly options: SweepOptions = {},
  ) {
    this.module = fn.module;
    this.b = new Builder(fn);
    this.mark = fn.module.newMark();
    this.values = new ValueTable(this.mark, expectedSize(fn));
    this.matcher = new Matcher(ALGEBRAIC_RULES, options);
    this.isUntouchable = untouchable(fn.module);
    this.list(fn.body, fn.start, fn.start.first);
    if (this.progress) fn.invalidate('controlFlow');
  }

  private does(step: Step): boolean {
    return (this.steps & step) !== 0;
  }

  /** @param outer How many of the assumptions hold beyond the list. */
  private list(list: CfList, block: Block, next: Instr | null, outer = this.assumed.length): void {
    list.mark = this.mark;
    for (;;) {
      this.instrs(block, next);
      if (block.next === null) break;
      if (block.jump !== null && this.does(Step.DeadCf)) {
        this.deleteRest(endOf(block));
        break;
      }
      ({ block, next } = this.construct(block.next));
    }
    list.mark = 0;
    while (this.assumed.length > outer) this.assumed.pop()!.note = null;
  }

  private instrs(block: Block, first: Instr | null): void {
    for (let instr = first; instr !== null; ) {
      const { prev } = instr;
      const result = this.simplify(instr);
      if (result === null) {
        instr.mark = this.mark;
        instr.note = null;
        if (this.steps === Step.All) instr.flags |= Flag.Settled;
        instr = instr.next;
        continue;
      }
      this.progress = true;
      if (result !== instr) {
        if (!result.floats) result.flags |= instr.flags & Flag.NonUniform;
        instr.replaceWith(result);
      }
      instr = prev === null ? block.first : prev.next;
    }
  }

  /** Null if the instruction stays as it is, and the instruction itself if it was changed or removed. */
  private simplify(instr: Instr): Value | null {
    const { op } = instr;
    if (instr.firstUse === null && this.does(Step.Unused) && canEliminate(instr)) {
      instr.remove();
      return instr;
    }
    let result: Value | null = null;
    if (op.kind === 'alu') result = this.alu(instr);
    else if (op === Op.load_deref) result = this.load(instr);
    else if (op.kind === 'deref') result = this.does(Step.Deref) ? simplifyDeref(this.b, instr) : null;
    else if (op === Op.store_deref) return this.store(instr);
    else if (op === Op.phi) return this.phi(instr);
    if (result !== null || !this.does(Step.Cse)) return result;
    if (op.kind === 'alu' || canReorder(instr)) {
      result = this.values.find(instr);
      if (result !== null) mergeFlags(result, instr);
    } else if (op === Op.load_deref) this.mutableLoads++;
    return result;
  }

  private alu(instr: Instr): Value | null {
    const { b, steps } = this;
    let isSettled = this.does(Step.OnlyChanged);
    for (let i = 0; i < instr.arity; i++) {
      const use = instr.use(i);
      if (steps & Step.CopyProp && propagateCopy(b, use)) this.progress = true;
      isSettled &&= use.def.has(Flag.Settled | Flag.Floating);
      const known = this.knownValue(use.def);
      if (known === null) continue;
      use.set(b.swizzle(known, use.swizzle), use.width);
      this.progress = true;
    }
    if ((isSettled && instr.has(Flag.Settled)) || this.isUntouchable?.(instr)) return null;
    return (
      (steps & Step.Fold ? foldAlu(this.module, instr) : null) ??
      (steps & Step.CopyProp ? simplifyMove(b, instr) : null) ??
      (steps & Step.Undef ? simplifyUndefAlu(b, instr) : null) ??
      (steps & Step.Algebraic ? this.matcher.rewrite(b, instr) : null)
    );
  }

  private load(load: Instr): Value | null {
    return (
      (this.does(Step.Fold) ? foldLoad(this.module, load) : null) ??
      (this.does(Step.Deref) ? widenLoad(this.b, load) : null)
    );
  }

  private store(store: Instr): Instr | null {
    if (this.does(Step.Deref) && widenStore(this.b, store)) return store;
    const mask = this.does(Step.Undef) ? definedMask(store) : store.imm;
    this.stores++;
    if (mask === store.imm) return null;
    if (mask === 0) store.remove();
    else store.imm = mask;
    return store;
  }

  private phi(phi: Instr): Value | null {
    return (
      (this.does(Step.Phis) ? simplifyPhi(phi) : null) ?? (this.does(Step.Ifs) ? phiAsCondition(this.b, phi) : null)
    );
  }

  private knownValue(value: Value): Value | null {
    return value.type.bits === 1 && value.mark === this.mark ? (value.note as Value | null) : null;
  }

  /** A condition is a constant inside an arm of its if, and after the if when the other arm jumps away. */
  private assume(condition: Value, holds: boolean, depth = 0): void {
    const { op, mark, type } = condition;
    if (!this.does(Step.Ifs) || mark !== this.mark || type.bits !== 1 || condition.note !== null) return;
    condition.note = this.b.bool(holds);
    this.assumed.push(condition);
    if (depth === MAX_ASSUMPTION_DEPTH || (op !== Op.inot && op !== (holds ? Op.iand : Op.ior))) return;
    for (const use of condition.sources()) if (use.isWhole) this.assume(use.def, holds !== (op === Op.inot), depth + 1);
  }

  private arm(node: If, index: number, { block, next }: Cursor): void {
    const outer = this.assumed.length;
    this.assume(node.condition, index === 0);
    this.list(node.lists[index], block, next, outer);
  }

  /** Visits a construct, and returns where the walk goes on. */
  private construct(construct: Construct): Cursor {
    const resume =
      construct.kind === 'if'
        ? this.if(construct)
        : construct.kind === 'loop'
          ? this.loop(construct)
          : this.switch(construct);
    if (resume !== null) {
      this.progress = true;
      return resume;
    }
    if (this.does(Step.DeadCf) && hasUnreachableCodeAfter(construct)) this.deleteRest(afterConstruct(construct));
    return whole(construct.next);
  }

  private deleteRest(from: Cursor): void {
    deleteRange(from, endOfList(from.block.list));
    this.progress = this.isUnsettled = true;
  }

  private if(node: If): Cursor | null {
    if (this.does(Step.Ifs)) {
      while (dropNegation(node)) this.progress = true;
      const known = this.knownValue(node.condition);
      if (known !== null) {
        node.condition = known;
        this.progress = true;
      }
    }
    const freed = this.does(Step.DeadCf) ? foldIf(node) : null;
    if (freed !== null) return freed;
    const twin = this.does(Step.Ifs) ? twinBefore(node) : null;
    if (twin !== null) {
      const gaps = joinIfs(twin, node);
      this.arm(twin, 0, gaps[0]);
      this.arm(twin, 1, gaps[1]);
      return whole(twin.next);
    }
    if (this.does(Step.Ifs) && unnestArm(node)) this.progress = true;
    this.arm(node, 0, whole(node.thenList.first));
    this.arm(node, 1, whole(node.elseList.first));
    const jumping = node.lists.findIndex(({ last }) => last.jump !== null);
    if (jumping >= 0) this.assume(node.condition, jumping > 0);
    if (this.options.keepsStatements && assignsVariables(node)) return null;
    return this.does(Step.Select) ? flattenIf(this.b, node, this.options.selectLimit ?? DEFAULT_SELECT_LIMIT) : null;
  }

  private switch(node: Switch): Cursor | null {
    const freed = this.does(Step.DeadCf) ? foldSwitch(this.b, node) : null;
    if (freed !== null) return freed;
    for (const list of node.lists) {
      this.list(list, list.first, list.first.first);
      if (this.does(Step.DeadCf) && dropFinalJump(list, Op.jump_break)) this.progress = true;
    }
    return null;
  }

  private loop(loop: Loop): Cursor | null {
    if (this.does(Step.DeadCf)) {
      if (dropFinalJump(loop.body, Op.jump_continue)) this.progress = true;
      const freed = foldLoop(this.b, loop);
      if (freed !== null) return freed;
    }
    this.loops++;
    const { body, continueList } = loop;
    this.list(body, body.first, body.first.first);
    if (continueList !== null) {
      // Where only the end of the body leads here, its values are at hand. The step of a `for` could not name them.
      if (this.options.keepsStatements === false && jumpsOf(body, Op.jump_continue).length === 0) body.mark = this.mark;
      this.list(continueList, continueList.first, continueList.first.first);
      body.mark = 0;
    }
    const hasMoreToDo = this.does(Step.Phis) && loop.header.phis().some((phi) => simplifyPhi(phi) !== null);
    const neverRepeats = this.does(Step.DeadCf) && loop.lists.some(({ last }) => last.jump !== null);
    if (hasMoreToDo || neverRepeats) this.isUnsettled = true;
    return null;
  }
}

function whole(block: Block): Cursor {
  return { block, next: block.first };
}
