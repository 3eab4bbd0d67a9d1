/** How often a loop runs, found by running the part of it that depends on constants alone. */
import type { Datum } from '../ir/bits.ts';
import { type CfList, collectJumps, type Edge, type If, type Loop } from '../ir/control-flow.ts';
import { evaluate, swizzleDatum } from '../ir/evaluate.ts';
import type { Instr, Value } from '../ir/instr.ts';
import * as Op from '../ir/ops.ts';
import { forEachInstr } from '../ir/walk.ts';

export interface TripCount {
  /** How often control passes `exit` without leaving. Another break may end the loop sooner. */
  trips: number;
  exit: If;
  /** The arm of `exit` that breaks. */
  arm: number;
}

/** What a loop computes that is a constant in each iteration: its counters, and what follows from them. */
export function inductionValues(loop: Loop): Set<Value> {
  const counters = new Set(loop.header.phis().filter((phi) => phi.labelled(loop)?.isConstant && mayCount(phi, loop)));
  for (;;) {
    const known = new Set(counters);
    const isKnown = (value: Value): boolean => value.isConstant || known.has(value);
    if (counters.size === 0) return known;
    for (const list of loop.lists) {
      forEachInstr(list, (instr) => {
        let follows = instr.op.kind === 'alu';
        for (let i = 0; i < instr.arity && follows; i++) follows = isKnown(instr.src(i));
        if (follows) known.add(instr);
      });
    }
    const lost = [...counters].filter((phi) => !isKnown(stepOf(phi, loop) ?? loop.body.fn.module.undef(phi.type)));
    if (lost.length === 0) return known;
    for (const phi of lost) counters.delete(phi);
  }
}

/** A first look, which rules out the sums that most loops carry: the step reads only constants, phis and arithmetic. */
function mayCount(phi: Instr, loop: Loop): boolean {
  const isSimple = (value: Value, depth: number): boolean => {
    if (value.op.kind !== 'alu') return value.isConstant || (value.op === Op.phi && value.block === loop.header);
    return depth === 0 || value.sources().every(({ def }) => isSimple(def, depth - 1));
  };
  const step = stepOf(phi, loop);
  return step !== null && isSimple(step, 3);
}

/** What a header phi gets from the iteration before, if every way round the loop gives the same. */
function stepOf(phi: Instr, loop: Loop): Value | null {
  const steps = phi.sources().filter(({ label }) => label !== loop);
  return steps.length > 0 && steps.every(({ def }) => def === steps[0].def) ? steps[0].def : null;
}

/** The ifs that every iteration passes, with an arm that cannot go round again. */
function exitsOf(loop: Loop): { exit: If; arm: number }[] {
  const exits = [];
  for (const list of loop.lists) {
    for (let node = list.first.next; node !== null; node = node.next.next) {
      const arm = node.lists.findIndex((each) => each.last.jump?.op === Op.jump_break && !hasContinue(each));
      if (node.kind === 'if' && arm >= 0) exits.push({ exit: node, arm });
      // A continue skips the rest of the body.
      if (node.kind !== 'loop' && node.lists.some(hasContinue)) break;
    }
  }
  return exits;
}

function hasContinue(list: CfList): boolean {
  const jumps: Edge[] = [];
  collectJumps(list, Op.jump_continue, jumps);
  return jumps.length > 0;
}

/** Null if the loop may run more than `limit` times. */
export function tripCount(loop: Loop, known: Set<Value>, limit: number): TripCount | null {
  const exits = exitsOf(loop).filter(({ exit }) => known.has(exit.condition));
  if (exits.length === 0) return null;
  const needed = new Set(exits.map(({ exit }) => exit.condition));
  for (const value of needed) for (let i = 0; i < value.arity; i++) needed.add(value.src(i));
  // In program order, so that sources come first.
  const computed = [...known].filter((value) => needed.has(value) && value.op !== Op.phi);
  const counters = loop.header.phis().filter((phi) => needed.has(phi));
  let values = new Map<Value, Datum>(counters.map((phi) => [phi, phi.labelled(loop)!]));
  const datumOf = (value: Value): Datum => values.get(value) ?? value;
  for (let trips = 0; trips <= limit; trips++) {
    for (const instr of computed) {
      const sources = instr.sources().map(({ def, swizzle }) => swizzleDatum(datumOf(def), swizzle));
      values.set(instr, { type: instr.type, constant: evaluate(instr.op, instr.type, sources, instr.imm) });
    }
    const taken = exits.find(({ exit, arm }) => !datumOf(exit.condition).constant[0] === (arm === 1));
    if (taken !== undefined) return { trips, ...taken };
    values = new Map(counters.map((phi) => [phi, datumOf(stepOf(phi, loop)!)]));
  }
  return null;
}
