/**
 * Which derivatives, barriers and subgroup operations WGSL's uniformity analysis would find fault with. That analysis
 * proves less than `divergence.ts` does: it trusts no variable outside a function, and after a return or a break that
 * only some invocations take it never sees them together again. Where this one differs, it finds more faults.
 */
import { type CfList, type Construct, Loop } from '../ir/control-flow.ts';
import type { Deref, Instr, Value } from '../ir/instr.ts';
import type { Func, Module, Variable } from '../ir/module.ts';
import { Trait } from '../ir/ops/define.ts';
import * as Op from '../ir/ops.ts';
import { VOID } from '../ir/types.ts';

/** The jumps that leave a list, as a mask. */
const enum Escape {
  None = 0,
  Break = 1,
  Continue = 2,
  Return = 4,
}

/** The built-ins that WGSL takes to be the same for a whole workgroup. */
export const UNIFORM_BUILTINS: readonly string[] = ['WorkgroupId', 'NumWorkgroups', 'SubgroupSize', 'NumSubgroups'];
/** A value that goes round loops for longer than this is taken to vary, which keeps the time linear. */
const MOST_ROUNDS = 12;

/** A longer `else if` chain is written as parts in a row, so that the jumps of its early arms count for the late ones. */
export const LONGEST_CHAIN = 48;

/** Calls that nest deeper than this are taken to be made under varying control, which keeps the stack small. */
const DEEPEST_CALL = 64;

export interface Uniformity {
  /** Operations that need all invocations together, where that cannot be proved. */
  faults: Set<Instr>;
  /** The trusted loads that are made under varying control, or from a varying address. */
  varyingLoads: Set<Instr>;
  /** Whether control was taken to vary somewhere only because a long chain will be cut. */
  isSpoiltByCut: boolean;
}

/** Where these take an undefined value nothing is assigned, so their variable keeps whatever it held before. */
export const skipsUndefs = ({ op }: Instr): boolean => op === Op.phi || op === Op.vec;

/**
 * Control goes on after a `discard`, by a path that the IR lacks. On it a variable may hold a value of the list, or lack
 * that of a phi, unless the list is the arm of an if and computes nothing.
 */
function discardsUntidily({ first, last, parent }: CfList): boolean {
  if (last.jump?.op !== Op.jump_terminate) return false;
  const computes = ({ op, type }: Instr): boolean => type !== VOID && op.kind !== 'deref';
  return parent!.kind !== 'if' || first !== last || first.instructions().some(computes);
}

/** One function, under one assumption about its arguments and the control at its call. */
class Walk {
  /** Carried by what varies: values, local variables, and the jumps and lists that end under varying control. */
  private readonly varies: number;
  private changed = false;
  private escapes = Escape.None;
  private round = 0;
  /** How many ifs and switches stand round the place that is walked. */
  private depth = 0;
  /** Whether invocations that enter some arm together may not end it together. */
  private hasPartingArm = false;
  /** Whether its result, or what it leaves behind a pointer, may vary. */
  yieldsVarying = false;

  constructor(
    private readonly analysis: Analysis,
    fn: Func,
    control: boolean,
    varyingArgs: boolean[],
  ) {
    this.varies = fn.module.newMark();
    for (const [i, param] of fn.params.entries()) if (varyingArgs[i]) param.mark = this.varies;
    do {
      this.changed = false;
      this.list(fn.body, control || ++this.round > MOST_ROUNDS);
    } while (this.changed && this.round <= MOST_ROUNDS && !control);
    this.yieldsVarying ||= control || fn.params.some((param) => param.op.kind === 'deref' && this.isVarying(param));
  }

  private isVarying(thing: Value | CfList): boolean {
    return thing.mark === this.varies;
  }

  /** For what earlier code may have read already, so that another round is needed. */
  private taint(thing: Value | CfList): void {
    this.changed ||= thing.mark !== this.varies;
    thing.mark = this.varies;
  }

  /** Returns whether control varies at its end. */
  private list(list: CfList, control: boolean): boolean {
    for (let block = list.first; ; block = block.next.next) {
      for (let instr = block.first; instr !== null; instr = instr.next) {
        if (this.instr(instr, control)) instr.mark = this.varies;
      }
      if (block.next === null) return control;
      control = this.construct(block.next, control);
    }
  }

  private construct(construct: Construct, control: boolean): boolean {
    const outer = this.escapes;
    this.escapes = Escape.None;
    let atEnd = false;
    if (construct.kind === 'loop') {
      const last = construct.lists[construct.lists.length - 1];
      atEnd = control || this.isVarying(last);
      for (const list of construct.lists) atEnd = this.list(list, atEnd);
      if (atEnd && !control) for (const list of construct.lists) this.taint(list);
      for (const phi of construct.header.phis()) if (this.instr(phi, atEnd)) this.taint(phi);
      this.escapes &= Escape.Return;
    } else {
      atEnd = this.arms(construct, control || this.isVarying(construct.condition));
      if (construct.kind === 'switch') this.escapes &= ~Escape.Break;
    }
    const comeTogether = this.escapes === Escape.None;
    this.escapes |= outer;
    return comeTogether ? control : atEnd;
  }

  /** Returns whether control varies at the end of any. */
  private arms({ lists }: Construct, control: boolean): boolean {
    const followsCut = !control && this.hasPartingArm && this.depth >= LONGEST_CHAIN - 1;
    this.analysis.isSpoiltByCut ||= followsCut;
    let atEnd = false;
    this.depth++;
    for (const list of lists) {
      const mayLeak = discardsUntidily(list);
      if (mayLeak) this.escapes |= Escape.Return;
      if (!this.list(list, control || followsCut) && !mayLeak) continue;
      list.mark = this.varies;
      atEnd = true;
    }
    this.depth--;
    if (atEnd && !control && !this.hasPartingArm) {
      this.hasPartingArm = true;
      this.changed = true;
    }
    return atEnd;
  }

  /** Returns whether it varies. */
  private instr(instr: Instr, control: boolean): boolean {
    const { op } = instr;
    let varying = control;
    for (let i = 0; i < instr.arity && !varying; i++) {
      const { def, label } = instr.use(i);
      varying = this.isVarying(def) || (def.op === Op.undef && skipsUndefs(instr));
      if (op === Op.phi && !(label instanceof Loop)) varying ||= this.isVarying(label as Instr | CfList);
    }
    if (op.kind === 'alu' || op.kind === 'deref' || op === Op.phi) return varying;
    if (op === Op.call) return this.call(instr, control);
    // It is written as `discard`, after which the invocation goes on.
    if (op === Op.jump_terminate) return varying;
    if (op.kind === 'jump') {
      this.escapes |= op === Op.jump_break ? Escape.Break : op === Op.jump_continue ? Escape.Continue : Escape.Return;
      if (op === Op.jump_return && varying) this.yieldsVarying = true;
      return varying;
    }
    if (op === Op.load_deref) return this.analysis.load(instr, varying);
    if (op === Op.store_deref || op === Op.copy_deref) {
      if (varying || (op === Op.copy_deref && !this.analysis.holdsUniformData(instr.src(1)))) {
        this.taintLocal(instr.src(0));
      }
      return false;
    }
    if (!op.has(Trait.Convergent)) return varying || op === Op.image_load || op.has(Trait.Synchronizes);
    const takesUniformLast = op === Op.shuffle_up || op === Op.shuffle_down || op === Op.shuffle_xor;
    const operand = takesUniformLast || op === Op.workgroup_uniform_load ? instr.src(instr.arity - 1) : null;
    if (control || (operand !== null && this.isVarying(operand))) this.analysis.faults.add(instr);
    return op !== Op.workgroup_uniform_load || varying;
  }

  private taintLocal(place: Deref): void {
    if (place.mode === 'function_temp') this.taint(place.root);
  }

  private call(call: Instr, control: boolean): boolean {
    const args = call.sources().map(({ def }) => def);
    const holdsVarying = (arg: Value): boolean =>
      arg.op.kind === 'deref' &&
      arg.type.kind !== 'image' &&
      arg.type.kind !== 'sampler' &&
      !this.analysis.holdsUniformData(arg);
    const varyingArgs = args.map((arg) => this.isVarying(arg) || holdsVarying(arg));
    const varying = this.analysis.call(call.callee, control, varyingArgs);
    args.forEach((arg, i) => {
      if (varying && arg.op.kind === 'deref' && call.callee.params[i].variable!.qualifiers.parameter !== 'in') {
        this.taintLocal(arg);
      }
    });
    return varying;
  }
}

class Analysis implements Uniformity {
  readonly faults = new Set<Instr>();
  readonly varyingLoads = new Set<Instr>();
  isSpoiltByCut = false;
  /** The functions that are called under varying control. */
  readonly calledApart = new Set<Func>();
  private depth = 0;
  private readonly results = new Map<Func, Map<string, boolean>>();

  constructor(
    private readonly trusted: ReadonlySet<Instr>,
    private readonly computeInputs: ReadonlySet<Variable>,
  ) {}

  holdsUniformData({ variable }: Deref): boolean {
    if (variable === null) return false;
    const { mode, qualifiers } = variable;
    if (mode === 'system_value') {
      return UNIFORM_BUILTINS.includes(qualifiers.builtin!) && this.computeInputs.has(variable);
    }
    if (mode === 'ssbo') return qualifiers.readonly === true;
    // What a local or a parameter holds is followed through its deref.
    return mode === 'ubo' || mode === 'constant' || mode === 'function_temp' || qualifiers.parameter === 'in';
  }

  call(fn: Func, control: boolean, varyingArgs: boolean[]): boolean {
    if (control || this.depth === DEEPEST_CALL) {
      this.calledApart.add(fn);
      return true;
    }
    const known = this.results.get(fn) ?? new Map<string, boolean>();
    const key = varyingArgs.join();
    if (!known.has(key)) this.results.set(fn, known.set(key, this.walk(fn, false, varyingArgs)));
    return known.get(key)!;
  }

  walk(fn: Func, control: boolean, varyingArgs: boolean[]): boolean {
    this.depth++;
    const { yieldsVarying } = new Walk(this, fn, control, varyingArgs);
    this.depth--;
    return yieldsVarying;
  }

  load(load: Instr, varying: boolean): boolean {
    if (!this.trusted.has(load)) return varying || !this.holdsUniformData(load.src(0));
    if (varying) this.varyingLoads.add(load);
    return varying;
  }
}

/** @param trusted Loads that are taken to give all invocations the same value, if they read the same address. */
export function findUniformityFaults(module: Module, trusted: ReadonlySet<Instr> = new Set()): Uniformity {
  const computeInputs = module.entryPoints.flatMap((entry) => (entry.stage === 'compute' ? entry.interface : []));
  const analysis = new Analysis(trusted, new Set(computeInputs));
  // A vertex shader has no operation that needs other invocations.
  for (const { fn, stage } of module.entryPoints) if (stage !== 'vertex') analysis.call(fn, false, []);
  for (const fn of analysis.calledApart) analysis.walk(fn, true, []);
  return analysis;
}
