/**
 * Replaces an access with a non-constant index by a binary ladder of ifs over that index. An index out of range
 * reaches the first or the last element.
 *
 *     %e = deref_array @a, %i           if (ult %i, 1) { %x = load_deref @a[0] }
 *     %v = load_deref %e          →     else           { %y = load_deref @a[1] }
 *                                       %v = phi %x, %y
 */
import { isPerVertex } from '../../analysis/io-slots.ts';
import type { VariableMode } from '../../ir/attributes.ts';
import type { Builder } from '../../ir/builder.ts';
import type { Block } from '../../ir/control-flow.ts';
import type { Deref, Instr, Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { childCount, VOID } from '../../ir/types.ts';
import { eachFunction, rewriteFunction } from '../pass.ts';
import { isIndirect, removeIfUnused, stepsOf } from './derefs.ts';

export interface IndirectDerefOptions {
  /** Compact arrays, such as the clip distances, qualify in any mode. */
  modes?: readonly VariableMode[];
  /** Modes in which only an index into a vector qualifies. */
  componentModes?: readonly VariableMode[];
  /** Longer arrays, and those sized at run time, are left alone. Without it, too long a ladder is refused. */
  maxLength?: number;
}

/** The most rungs of one ladder. */
const MAX_PLACES = 4096;

const placesOf = (step: Deref): number => childCount(step.src(0).type) || Infinity;

/** Whether a step chooses among the vertices of a primitive, which every target can do at run time. */
export function choosesVertex(step: Deref, { entryPoints }: Module): boolean {
  const parent = step.src(0);
  if (parent.op !== Op.deref_var) return false;
  const variable = parent.variable!;
  return entryPoints.some((entry) => isPerVertex(variable, entry.stage) && entry.interface.includes(variable));
}

function indexesCompactArray(step: Deref): boolean {
  if (step.type.components !== 1 || step.src(0).type.kind !== 'array') return false;
  const array = step.src(0);
  const block = array.op === Op.deref_member ? array.src(0).type : null;
  const qualifiers = block?.kind === 'struct' ? block.members[array.imm].qualifiers : step.variable?.qualifiers;
  return qualifiers?.builtin !== undefined;
}

class Ladder {
  constructor(
    private readonly b: Builder,
    private readonly isChosen: (step: Deref) => boolean,
  ) {}

  /** Builds `access` on the given sources, with no chosen step left in them. */
  build(access: Instr, sources: Value[]): Value {
    for (let i = 0; i < sources.length; i++) {
      if (sources[i].op.kind !== 'deref') continue;
      const steps = stepsOf(sources[i]);
      const at = steps.findIndex(this.isChosen);
      if (at < 0) continue;
      const array = steps[at].src(0);
      return this.search(steps[at].src(1), 0, childCount(array.type), (index) => {
        let deref = this.b.element(array, index);
        for (const step of steps.slice(at + 1)) deref = this.b.follow(deref, step);
        const result = this.build(access, sources.with(i, deref));
        removeIfUnused(deref);
        return result;
      });
    }
    const copy = this.b.create(access.op, access.type);
    copy.imm = access.imm;
    copy.data = access.data;
    for (const [i, source] of sources.entries()) copy.addSource(source, source.type.components, access.use(i).label);
    return copy;
  }

  private search(index: Value, start: number, end: number, leaf: (index: number) => Value): Value {
    if (end - start === 1) return leaf(start);
    const { b } = this;
    const middle = (start + end) >> 1;
    const node = b.pushIf(index.type.base === 'int' ? b.ilt(index, middle) : b.ult(index, middle));
    const below = this.search(index, start, middle, leaf);
    b.enter(node.elseList);
    const above = this.search(index, middle, end, leaf);
    b.leave(node);
    return below.type === VOID ? below : b.phi(node.next, below.type, [node.thenList, below], [node.elseList, above]);
  }
}

/** Puts a ladder in the place of an access, so that none of its derefs has a chosen step. */
export function replaceByLadder(b: Builder, access: Instr, isChosen: (step: Deref) => boolean): void {
  const sources = access.sources().map(({ def }) => def);
  const chosen = sources.flatMap((source) => (source.op.kind === 'deref' ? stepsOf(source).filter(isChosen) : []));
  if (chosen.reduce((count, step) => count * placesOf(step), 1) > MAX_PLACES) {
    throw b.module.error(`this must be done without indexing, and could reach more than ${MAX_PLACES} places`, access);
  }
  access.replaceWith(new Ladder(b, isChosen).build(access, sources));
  sources.forEach(removeIfUnused);
}

function hasStep(fn: Func, isChosen: (step: Deref) => boolean): boolean {
  for (let block: Block | null = fn.start; block !== null; block = block.following) {
    for (let instr = block.first; instr !== null; instr = instr.next)
      if (isIndirect(instr) && isChosen(instr)) return true;
  }
  return false;
}

export function lowerIndirectDerefs(module: Module, options: IndirectDerefOptions = {}): boolean {
  const { modes = [], componentModes = [], maxLength = Infinity } = options;
  const isChosen = (step: Deref): boolean => {
    if (!isIndirect(step)) return false;
    const { type } = step.src(0);
    if (placesOf(step) > maxLength || choosesVertex(step, module)) return false;
    if (type.kind === 'array' && type.specLength !== null) return false;
    const { mode } = step;
    return modes.includes(mode) || (type.columns === 1 && componentModes.includes(mode)) || indexesCompactArray(step);
  };
  const hasChosenStep = (deref: Deref | null): boolean =>
    deref?.op.kind === 'deref' && !deref.floats && (isChosen(deref) || hasChosenStep(deref.src(0)));

  const lower = (b: Builder, instr: Instr): boolean => {
    const { kind } = instr.op;
    if (instr.arity === 0 || (kind !== 'intrinsic' && kind !== 'texture') || instr.src(0).op.kind !== 'deref') {
      return false;
    }
    const second = kind === 'texture' ? instr.labelled('sampler') : instr.op === Op.copy_deref ? instr.src(1) : null;
    if (!hasChosenStep(instr.src(0)) && !hasChosenStep(second)) return false;
    replaceByLadder(b, instr, isChosen);
    return true;
  };
  return eachFunction(module, (fn) => hasStep(fn, isChosen) && rewriteFunction(fn, lower));
}
