/**
 * Joins like operations that only feed one vector into one vector operation, where that takes fewer instructions.
 *
 *     %1 = fmul %a.x, 2.0
 *     %2 = fmul %a.y, 3.0     →     %3 = fmul %a.xy, f32x2(2.0, 3.0)
 *     %3 = vec %1, %2
 */
import { Builder } from '../../ir/builder.ts';
import type { Block } from '../../ir/control-flow.ts';
import { Flag, type Instr, type Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import { TIED, Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { broadcast, componentOf } from '../../ir/swizzle.ts';
import { vectorOf } from '../../ir/types.ts';
import { eachFunction } from '../pass.ts';

function isJoinable(def: Value, vec: Instr): boolean {
  if (def.type.components > 1 || def.block !== vec.block || !def.op.has(Trait.PerComponent) || def.op === Op.mov) {
    return false;
  }
  // A device that only stores 8-bit and 16-bit scalars can widen them, but cannot gather them first.
  const widens = def.src(0).type.bits & 24 && def.type.bits > 16;
  return !widens && def.hasOneUse && def.op.inputs.every(({ width }) => width === TIED);
}

function isAlike(a: Instr, b: Instr): boolean {
  if (a.op !== b.op || ((a.flags ^ b.flags) & Flag.Inherited) !== 0) return false;
  for (let i = 0; i < a.arity; i++) if (a.src(i).type.bits !== b.src(i).type.bits) return false;
  return true;
}

/** Which of its sources `instr` has at `index` when its first two are ordered to match those of `model`. */
function sourceLike(model: Instr, instr: Instr, index: number): number {
  if (index > 1 || !instr.op.has(Trait.Commutative)) return index;
  const match = (a: Value, b: Value): number =>
    Number(a === b || (a.isConstant && b.isConstant)) + Number(a.op === b.op);
  const [x, y] = [model.src(0), model.src(1)];
  return match(x, instr.src(1)) + match(y, instr.src(0)) > match(x, instr.src(0)) + match(y, instr.src(1))
    ? 1 - index
    : index;
}

/** The instructions that joining saves at one source: its extracts, less the shuffle or the vector that they become. */
function savedAt(group: Instr[], index: number): number {
  const uses = group.map((instr) => instr.use(sourceLike(group[0], instr, index)));
  const { def } = uses[0];
  if (uses.every((use) => use.def.isConstant)) return 0;
  if (uses.some((use) => use.def !== def)) {
    const goesOn = uses.every(
      (use) => use.def.op === def.op && use.def.hasOneUse && use.def.op.has(Trait.PerComponent),
    );
    return goesOn ? 0 : -1;
  }
  if (def.type.components === 1) return group[0].op === Op.fmul ? 0 : -1;
  const isWhole = def.type.components === uses.length && uses.every(({ swizzle }, i) => componentOf(swizzle, 0) === i);
  return new Set(uses.map(({ swizzle }) => swizzle)).size - (isWhole ? 0 : 1);
}

/** The first group of a vector's sources that is worth joining. */
function groupOf(vec: Instr): Instr[] | null {
  for (let first = 0; first < vec.arity - 1; first++) {
    const model = vec.src(first);
    if (!isJoinable(model, vec)) continue;
    const group = [model];
    for (let i = first + 1; i < vec.arity; i++) {
      if (isAlike(model, vec.src(i)) && isJoinable(vec.src(i), vec)) group.push(vec.src(i));
    }
    if (group.length < 2) continue;
    let saved = group.length - (group.length === vec.arity ? 0 : 1);
    for (let i = 0; i < model.arity; i++) saved += savedAt(group, i);
    if (saved > 0) return group;
  }
  return null;
}

/** Joins a group, and returns the vectors that gather its sources. The sweep later tidies them. */
function join(b: Builder, vec: Instr, group: Instr[]): Instr[] {
  const [model] = group;
  b.replacing(model).moveTo(vec.block!, vec);
  const gathered = model.sources().map(({ def }, i) => {
    const parts = b.create(Op.vec, vectorOf(def.type, group.length));
    for (const instr of group) {
      const use = instr.use(sourceLike(model, instr, i));
      parts.addSource(use.def, use.swizzle);
    }
    return parts;
  });
  const joined = b.emit(model.op, vectorOf(model.type, group.length), gathered[0], gathered[1], gathered[2]);
  group.forEach((instr, i) => {
    instr.firstUse!.set(joined, broadcast(i));
    instr.remove();
  });
  return gathered;
}

export function vectorizeFunction(fn: Func): boolean {
  const b = new Builder(fn);
  const pending: Instr[] = [];
  let progress = false;
  for (let block: Block | null = fn.start; block !== null; block = block.following) {
    for (let instr = block.first; instr !== null; instr = instr.next) if (instr.op === Op.vec) pending.push(instr);
  }
  for (let vec = pending.pop(); vec !== undefined; vec = pending.pop()) {
    const group = groupOf(vec);
    if (group === null) continue;
    pending.push(vec, ...join(b, vec, group));
    progress = true;
  }
  return progress;
}

export function vectorize(module: Module): boolean {
  return eachFunction(module, vectorizeFunction);
}
