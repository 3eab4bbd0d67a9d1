/** What an instruction does beside yielding a value, which decides how far its text may move. */
import { Access } from '../../../ir/attributes.ts';
import type { Deref, Instr } from '../../../ir/instr.ts';
import type { Analysis, Func, Variable } from '../../../ir/module.ts';
import { Trait } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { calleesFirst, callsOf, forEachInstr } from '../../../ir/walk.ts';

export const enum Effect {
  None = 0,
  /** Reads memory that can change. */
  Reads = 1,
  /** Depends on which invocations run it together. */
  Convergent = 2,
  /** Writes through the derefs that it is given. */
  Writes = 4,
  /** May change any memory but the function's own variables, or matters in some other way. */
  Outside = 8,
  Changes = Writes | Outside,
}

export function isLocal(variable: Variable | null): boolean {
  return variable !== null && variable.mode === 'function_temp' && variable.qualifiers.parameter === undefined;
}

/** How many instructions store through a deref, or hand it to a function that does. */
export function countWrites(deref: Deref): number {
  let count = 0;
  for (let use = deref.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (user.op.kind === 'deref') count += countWrites(user);
    else for (let i = 0; i < user.arity; i++) if (user.use(i) === use && writesSource(user, i)) count++;
  }
  return count;
}

export const isWritten = (deref: Deref): boolean => countWrites(deref) > 0;

/** Whether memory holds the same value for as long as the function runs. */
export function isReadOnly(variable: Variable | null): boolean {
  switch (variable?.mode) {
    case 'shader_in':
    case 'uniform':
    case 'ubo':
    case 'push_const':
    case 'constant':
      return true;
    case 'system_value':
      return variable.qualifiers.builtin !== 'HelperInvocation';
    default:
      return false;
  }
}

interface Summary {
  /** What a call does, apart from what it does to its arguments. */
  readonly effect: Effect;
  /** For each parameter, whether it is a deref that is written. */
  readonly written: readonly boolean[];
}

const summary: Analysis<Summary> = {
  reads: 'instructions',
  compute(fn: Func): Summary {
    let effect = Effect.None;
    forEachInstr(fn.body, (instr) => {
      const own = effectOf(instr);
      if (own === Effect.None) return;
      effect |= instr.op === Op.call ? summaryOf(instr.callee).effect : own & (Effect.Convergent | Effect.Outside);
      for (let i = 0; i < instr.arity; i++) {
        if (instr.src(i).op.kind !== 'deref') continue;
        const { variable } = instr.src(i);
        if (isLocal(variable) || isReadOnly(variable) || variable?.qualifiers.parameter !== undefined) continue;
        effect |= writesSource(instr, i) ? Effect.Outside : Effect.Reads;
      }
    });
    return { effect, written: fn.params.map((param) => param.op.kind === 'deref' && isWritten(param)) };
  },
};

/** Callees go first, so that a long chain of calls does not recurse. */
export function summaryOf(fn: Func): Summary {
  if (!fn.isAnalysed(summary)) {
    const unknownCalls = (caller: Func): Instr[] => callsOf(caller).filter(({ callee }) => !callee.isAnalysed(summary));
    for (const each of calleesFirst(fn.module, [fn], unknownCalls)) each.analyse(summary);
  }
  return fn.analyse(summary);
}

export function writesSource(instr: Instr, index: number): boolean {
  return instr.op === Op.call ? summaryOf(instr.callee).written[index] : index === 0 && instr.op.has(Trait.Writes);
}

function isVolatile(load: Instr): boolean {
  if ((load.attrs.access ?? 0) & Access.Volatile) return true;
  let deref = load.src(0);
  for (; deref.op !== Op.deref_var && deref.op !== Op.deref_cast; deref = deref.src(0)) {
    const parent = deref.src(0).type;
    if (parent.kind === 'struct' && parent.members[deref.imm].qualifiers.volatile) return true;
  }
  return deref.variable?.qualifiers.volatile === true;
}

export function effectOf(instr: Instr): Effect {
  const { op } = instr;
  if (op.kind === 'alu' || op.kind === 'deref' || op.kind === 'phi') return Effect.None;
  if (op === Op.load_deref || op === Op.image_load) {
    if (op === Op.load_deref && isReadOnly(instr.src(0).variable)) return Effect.None;
    return isVolatile(instr) ? Effect.Outside : Effect.Reads;
  }
  if (op === Op.call) return callEffect(instr);
  if (op.kind === 'jump') return op === Op.jump_terminate || op === Op.jump_halt ? Effect.Outside : Effect.None;
  const convergent = op.has(Trait.Convergent) ? Effect.Convergent : Effect.None;
  if (op.has(Trait.CanEliminate)) return op.has(Trait.CanReorder) ? convergent : convergent | Effect.Reads;
  return op.has(Trait.Writes) && !op.has(Trait.Synchronizes) ? Effect.Writes : convergent | Effect.Outside;
}

function callEffect(call: Instr): Effect {
  const { effect, written } = summaryOf(call.callee);
  let own = effect;
  for (let i = 0; i < call.arity; i++) {
    if (written[i]) own |= Effect.Writes;
    else if (call.src(i).op.kind === 'deref' && !isReadOnly(call.src(i).variable)) own |= Effect.Reads;
  }
  return own;
}
