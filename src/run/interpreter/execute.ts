/**
 * Runs a group through structured control flow. Each list runs once for all the lanes that enter it, so lanes meet
 * again after every if, loop and switch, and a barrier has nothing to wait for.
 */
import type { Block, CfList, Construct, Edge, If, Loop, Switch } from '../../ir/control-flow.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Func } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { stepBudgetError } from '../engine.ts';
import { runAlu } from './alu.ts';
import { Group, type Lanes } from './group.ts';
import { HANDLERS } from './handlers/all.ts';
import type { Invocations } from './invocations.ts';
import type { Machine } from './machine.ts';
import { initialize, pointerAt } from './pointer.ts';
import { RegisterFile } from './registers.ts';
import { LaneValue } from './value.ts';

/** Where lanes wait that have jumped. */
interface Exits {
  readonly breaks: number[];
  readonly continues: number[];
  readonly returns: number[];
  /** Null in the entry point. */
  readonly call: Instr | null;
}

const NO_LANES: Lanes = [];

const joined = (...parts: Lanes[]): Lanes => NO_LANES.concat(...parts).sort((a, b) => a - b);

const allLanes = ({ count }: Group): Lanes => Array.from({ length: count }, (_, lane) => lane);

/** Runs the entry point to its end. */
export function runGroup(machine: Machine, invocations: Invocations): Group {
  const group = startGroup(machine, invocations);
  runFunction(group, machine.entry.fn);
  return group;
}

/** Its parameters must be set. @param result The value that receives what it returns. */
export function runFunction(group: Group, fn: Func, result: Instr | null = null): void {
  new Execution(group).runList(fn.body, allLanes(group), { breaks: [], continues: [], returns: [], call: result });
}

/** A group whose variables have their initial values. */
export function startGroup(machine: Machine, invocations: Invocations): Group {
  const group = new Group(machine, invocations);
  const lanes = allLanes(group);
  for (const variable of machine.module.variables) {
    const { mode, initializer, deref } = variable;
    const isOwnOutput = mode === 'shader_out' && machine.entry.interface.includes(variable);
    if (initializer === null || !(isOwnOutput || mode === 'shared' || mode === 'shader_temp')) continue;
    for (const lane of mode === 'shared' ? [0] : lanes) {
      initialize(group, pointerAt(group, deref, lane), initializer, lane);
    }
  }
  return group;
}

/** Runs any instruction but a phi, a call or a jump. */
function runInstr(group: Group, instr: Instr, lanes: Lanes): void {
  const handler = HANDLERS.get(instr.op);
  if (handler !== undefined) handler(group, instr, lanes);
  else if (instr.op.kind === 'alu') runAlu(group, instr, lanes);
  else throw group.machine.module.error(`the interpreter cannot run '${instr.op.name}'`, instr);
}

class Execution {
  /** The edge that each lane took last, which chooses the sources of phis. */
  private readonly lastEdge: Edge[];
  private readonly registerFiles = new Map<Func, RegisterFile>();

  constructor(private readonly group: Group) {
    this.lastEdge = new Array<Edge>(group.count);
  }

  /** Returns the lanes that reach its end. */
  runList(list: CfList, entering: Lanes, exits: Exits): Lanes {
    let lanes = entering;
    for (let block = list.first; lanes.length > 0; block = block.next.next) {
      lanes = this.runBlock(block, lanes, exits);
      if (block.next === null) break;
      if (lanes.length > 0) lanes = this.runConstruct(block.next, lanes, exits);
    }
    this.take(list, lanes);
    return lanes;
  }

  /** Null for a function in SSA form. */
  private registersOf({ fn }: CfList): RegisterFile | null {
    if (fn.form === 'ssa') return null;
    if (!this.registerFiles.has(fn)) this.registerFiles.set(fn, new RegisterFile(this.group, fn));
    return this.registerFiles.get(fn)!;
  }

  private take(edge: Edge, lanes: Lanes): void {
    for (const lane of lanes) this.lastEdge[lane] = edge;
  }

  private runBlock(block: Block, entering: Lanes, exits: Exits): Lanes {
    const { group } = this;
    const { probe } = group.machine.options;
    const registers = this.registersOf(block.list);
    let lanes = entering;
    if (block.first?.op === Op.phi) this.runPhis(block.phis(), lanes);
    for (let instr = block.firstAfterPhis; instr !== null && lanes.length > 0; instr = instr.next) {
      if (registers?.before(instr, lanes)) continue;
      const isDone = probe?.before?.(group, instr, lanes);
      if (instr.op.kind === 'jump') return this.jump(instr, lanes, exits);
      if (instr.op === Op.call) lanes = this.call(instr, lanes);
      else if (!isDone) runInstr(group, instr, lanes);
      probe?.after?.(group, instr, lanes);
      registers?.after(instr, lanes);
    }
    return lanes;
  }

  /** All of them read before any is written. */
  private runPhis(phis: readonly Instr[], lanes: Lanes): void {
    const { group } = this;
    const chosen = phis.map((phi) => lanes.map((lane) => group.valuesOf(phi.labelled(this.lastEdge[lane])!)[lane]));
    phis.forEach((phi, index) => {
      const results = group.valuesOf(phi);
      for (let i = 0; i < lanes.length; i++) results[lanes[i]] = chosen[index][i];
      group.machine.options.probe?.after?.(group, phi, lanes);
    });
  }

  private jump(jump: Instr, lanes: Lanes, exits: Exits): Lanes {
    const { group } = this;
    this.take(jump, lanes);
    if (jump.op === Op.jump_break) exits.breaks.push(...lanes);
    else if (jump.op === Op.jump_continue) exits.continues.push(...lanes);
    else if (jump.op === Op.jump_terminate) for (const lane of lanes) group.discarded.add(lane);
    else if (jump.op === Op.jump_return) {
      exits.returns.push(...lanes);
      if (jump.arity > 0 && exits.call !== null) {
        for (const lane of lanes) group.valuesOf(exits.call)[lane] = group.source(jump, 0, lane);
      }
    }
    return NO_LANES;
  }

  private call(call: Instr, lanes: Lanes): Lanes {
    const { group } = this;
    const { params, locals, body, returnType, module } = call.callee;
    const { maxSteps } = group.machine.context;
    // Calls that double at each level take as long as an endless loop.
    if (++group.calls > maxSteps) throw stepBudgetError(module, maxSteps, call);
    for (const lane of lanes) {
      params.forEach((param, i) => {
        if (param.op.kind === 'deref') group.pointersOf(param)[lane] = pointerAt(group, call.src(i), lane);
        else group.valuesOf(param)[lane] = group.source(call, i, lane);
      });
      for (const local of locals) group.forget(local, lane);
    }
    const returns: number[] = [];
    const ended = this.runList(body, lanes, { breaks: [], continues: [], returns, call });
    if (returnType.kind !== 'void') {
      for (const lane of ended) group.valuesOf(call)[lane] = LaneValue.undefined(returnType, call);
    }
    return joined(ended, returns);
  }

  private runConstruct(construct: Construct, lanes: Lanes, exits: Exits): Lanes {
    if (construct.kind === 'loop') return this.runLoop(construct, lanes, exits);
    const entering = this.partition(construct, lanes);
    const breaks: number[] = [];
    const inner = construct.kind === 'if' ? exits : { ...exits, breaks };
    const leaving: Lanes[] = [breaks];
    for (let i = 0; i < entering.length; i++) leaving.push(this.runList(construct.lists[i], entering[i], inner));
    return joined(...leaving);
  }

  /** The lanes that go to each list. */
  private partition(construct: If | Switch, lanes: Lanes): Lanes[] {
    const { group } = this;
    const { test, lists } = construct;
    this.registersOf(construct.list)?.before(test, lanes);
    group.machine.options.probe?.before?.(group, test, lanes);
    const entering = lists.map((): number[] => []);
    for (const lane of lanes) {
      const [selector] = group.decisive(group.source(test, 0, lane), test, lane).constant;
      entering[construct.kind === 'switch' ? construct.listFor(selector).index : selector ? 0 : 1].push(lane);
    }
    return entering;
  }

  private runLoop(loop: Loop, entering: Lanes, exits: Exits): Lanes {
    const { module, context } = this.group.machine;
    const breaks: number[] = [];
    this.take(loop, entering);
    for (let lanes = entering; lanes.length > 0; ) {
      if (++this.group.steps > context.maxSteps) throw stepBudgetError(module, context.maxSteps, loop);
      const inner = { ...exits, breaks, continues: [] };
      const ended = this.runList(loop.body, lanes, inner);
      lanes = inner.continues.length === 0 ? ended : joined(ended, inner.continues);
      if (loop.continueList !== null) lanes = this.runList(loop.continueList, lanes, inner);
    }
    return joined(breaks);
  }
}
