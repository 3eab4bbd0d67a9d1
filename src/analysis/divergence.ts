/**
 * Finds the values that are equal in all invocations that run together, and sets each instruction's `divergent`.
 *
 * Divergence starts at what each invocation has for itself and flows to the users. It also reaches the phis where
 * invocations that went different ways meet again. The function must be in loop-closed SSA (`closeLoops`), since
 * invocations that leave a loop at different times see different values of even a uniform counter.
 */
import { Access, type VariableMode } from '../ir/attributes.ts';
import { type Block, breakTarget, type CfList, type Construct, Loop } from '../ir/control-flow.ts';
import type { Instr, Value } from '../ir/instr.ts';
import type { Func } from '../ir/module.ts';
import { Trait } from '../ir/ops/define.ts';
import * as Op from '../ir/ops.ts';
import { VOID } from '../ir/types.ts';
import { forEachInstr } from '../ir/walk.ts';

export interface DivergenceOptions {
  /** Which invocations run together: a subgroup by default. `dispatch` is any of one draw or dispatch. */
  scope?: 'subgroup' | 'workgroup' | 'dispatch';
}

type Scope = NonNullable<DivergenceOptions['scope']>;

const COMMON_MEMORY: readonly VariableMode[] = ['uniform', 'ubo', 'ssbo', 'push_const', 'constant', 'shared', 'global'];

const DISPATCH_BUILTINS = [
  'NumWorkgroups',
  'WorkgroupSize',
  'NumSubgroups',
  'SubgroupSize',
  'BaseVertex',
  'BaseInstance',
  'DrawIndex',
];

const UNIFORM_BUILTINS: Record<Scope, readonly string[]> = {
  dispatch: DISPATCH_BUILTINS,
  workgroup: [...DISPATCH_BUILTINS, 'WorkgroupId'],
  subgroup: [...DISPATCH_BUILTINS, 'WorkgroupId', 'SubgroupId'],
};

/** These give one answer to a whole subgroup, whatever their sources. */
const SUBGROUP_WIDE = [Op.vote_all, Op.vote_any, Op.vote_ieq, Op.vote_feq, Op.ballot, Op.read_first_invocation];

/** These can be reordered, yet depend on which invocation asks. */
const PER_INVOCATION = [Op.ballot_bit_count_inclusive, Op.ballot_bit_count_exclusive];

function isSubgroupWide({ op, attrs }: Instr): boolean {
  return SUBGROUP_WIDE.includes(op) || (op === Op.reduce && !attrs.clusterSize);
}

function readsCommonMemory(load: Instr, scope: Scope): boolean {
  const { mode, variable } = load.src(0);
  if (mode === 'system_value') return UNIFORM_BUILTINS[scope].includes(variable!.qualifiers.builtin!);
  if (variable?.qualifiers.volatile || (load.attrs.access ?? 0) & Access.Volatile) return false;
  return COMMON_MEMORY.includes(mode) && (mode !== 'shared' || scope !== 'dispatch');
}

/** Whether the result may differ between invocations although all of its sources are uniform. */
function isOrigin(instr: Instr, scope: Scope): boolean {
  const { op } = instr;
  if (op.kind === 'call' || instr.type === VOID) return true;
  if (op.kind !== 'intrinsic' && op.kind !== 'texture') return false;
  if (op.has(Trait.Synchronizes) || PER_INVOCATION.includes(op)) return true;
  if (op.kind === 'texture') return instr.attrs.dim === 'subpass';
  if (op.inputs[0]?.base === 'deref') return op !== Op.deref_address && !readsCommonMemory(instr, scope);
  if (isSubgroupWide(instr) || op === Op.read_invocation) return scope !== 'subgroup';
  // Lowered inputs and system values are told apart by their attributes alone, which say nothing of uniformity.
  return !op.has(Trait.CanReorder) || (op.name.startsWith('load_') && op.name !== 'load_uniform');
}

/** The one value other than undef that a phi receives, leaving aside the entry of its loop; else null. */
export function soleIncomingValue(phi: Instr): Value | null {
  let sole: Value | null = null;
  for (let i = 0; i < phi.arity; i++) {
    const { def, label } = phi.use(i);
    if (def.op === Op.undef || def === sole || label instanceof Loop) continue;
    if (sole !== null) return null;
    sole = def;
  }
  return sole ?? phi.block!.list.fn.module.undef(phi.type);
}

/** How the invocations at some place have parted, and which jumps only some of them took. */
const enum Split {
  None = 0,
  /** Since the innermost loop began this iteration. */
  InLoop = 1,
  /** Since the innermost loop or switch was entered. */
  InBreakable = 2,
  Both = 3,
}

class Propagation {
  private changed = false;
  private partialBreak = false;
  private partialContinue = false;

  constructor(private readonly scope: Scope) {}

  run(fn: Func): void {
    forEachInstr(fn.body, (instr) => {
      instr.divergent = false;
    });
    for (const param of fn.params) this.spread(param);
    forEachInstr(fn.body, (instr) => {
      if (!instr.divergent && isOrigin(instr, this.scope)) this.spread(instr);
    });
    do {
      this.changed = false;
      this.visitList(fn.body, Split.None);
    } while (this.changed);
  }

  private spread(origin: Instr): void {
    origin.divergent = true;
    const pending = [origin];
    for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
      for (let use = value.firstUse; use !== null; use = use.next) {
        const { user } = use;
        if (user.divergent || isSubgroupWide(user) || (user.op === Op.read_invocation && use !== user.use(1))) continue;
        user.divergent = true;
        pending.push(user);
      }
    }
  }

  private divergePhis(block: Block, evenOfOneValue: boolean): void {
    for (let phi = block.first; phi !== null && phi.op === Op.phi; phi = phi.next) {
      if (phi.divergent || (!evenOfOneValue && soleIncomingValue(phi) !== null)) continue;
      this.spread(phi);
      this.changed = true;
    }
  }

  private visitList(list: CfList, split: Split): void {
    for (let block = list.first; ; block = block.next.next) {
      const { jump } = block;
      if (jump?.op === Op.jump_break) jump.divergent = (split & Split.InBreakable) !== 0;
      if (jump?.op === Op.jump_continue) jump.divergent = (split & Split.InLoop) !== 0;
      this.partialBreak ||= jump?.op === Op.jump_break && jump.divergent;
      this.partialContinue ||= jump?.op === Op.jump_continue && jump.divergent;
      if (block.next === null) return;
      split |= this.visitConstruct(block.next, split);
    }
  }

  /** Returns how the invocations that pass the construct have parted from others by jumps inside it. */
  private visitConstruct(construct: Construct, split: Split): Split {
    const { partialBreak, partialContinue } = this;
    this.partialBreak = this.partialContinue = false;
    if (construct.kind === 'loop') this.visitLoop(construct);
    else {
      const diverges = construct.condition.divergent;
      const inside = diverges ? Split.Both : construct.kind === 'switch' ? split & Split.InLoop : split;
      for (const list of construct.lists) this.visitList(list, inside);
      if (diverges || (construct.kind === 'switch' && this.partialBreak)) this.divergePhis(construct.next, false);
      if (construct.kind === 'switch') this.partialBreak = false;
    }
    // Those that broke out of a loop do not come back to it, but those that broke out of a switch do.
    const parted = this.partialContinue || (this.partialBreak && breaksSwitch(construct.list));
    this.partialBreak ||= partialBreak;
    this.partialContinue ||= partialContinue;
    return parted ? Split.Both : Split.None;
  }

  private visitLoop(loop: Loop): void {
    this.visitList(loop.body, Split.None);
    if (this.partialContinue) this.divergePhis((loop.continueList ?? loop.body).first, false);
    if (loop.continueList !== null) this.visitList(loop.continueList, Split.None);
    if (this.partialBreak) this.divergePhis(loop.next, true);
    this.partialBreak = this.partialContinue = false;
  }
}

function breaksSwitch(list: CfList): boolean {
  return breakTarget(list)?.kind === 'switch';
}

/**
 * Also marks each break and continue: it is divergent if invocations that started the iteration together (or entered
 * the switch together) may differ in whether they take it.
 */
export function findDivergence(fn: Func, { scope = 'subgroup' }: DivergenceOptions = {}): void {
  const { module } = fn;
  for (const variable of [...module.variables, ...fn.locals]) variable.deref.divergent = false;
  forEachInstr(module.specializations.body, (instr) => {
    instr.divergent = false;
  });
  new Propagation(scope).run(fn);
}
