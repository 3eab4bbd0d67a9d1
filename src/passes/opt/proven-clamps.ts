/**
 * Removes the clamps of indices that cannot be out of bounds: the counter of a loop, the place of an invocation in its
 * workgroup, and an index behind the shader's own test against the length of an array.
 *
 *     if ult %i, %n {                      if ult %i, %n {
 *       %last = iadd %n, -1          →       %2 = deref_array %1, %i
 *       %a = umin %i, %last
 *       %2 = deref_array %1, %a
 */
import { unsignedBound } from '../../analysis/ranges.ts';
import type { Block } from '../../ir/control-flow.ts';
import { dominance } from '../../ir/dominance.ts';
import type { Instr, Use, Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { componentOf, componentsOf, type Swizzle } from '../../ir/swizzle.ts';
import { eachFunction, rewriteFunction } from '../pass.ts';

const LARGEST_INT = 0x7fff_ffff;

/** In all that `from` dominates, `tested` is below `limit`, or at most that unless `isStrict`. */
interface Fact {
  tested: Use;
  limit: Use;
  isStrict: boolean;
  isSigned: boolean;
  from: Block;
}

const numberOf = ({ def, swizzle }: Use): number | null =>
  def.isConstant ? def.uintAt(componentOf(swizzle, 0)) : null;

/** What the ifs that compare a value say about it. */
function factsAbout(value: Value): Fact[] {
  const facts: Fact[] = [];
  for (let tested = value.firstUse; tested !== null; tested = tested.next) {
    const comparison = tested.user;
    const isLess = comparison.op === Op.ult || comparison.op === Op.ilt;
    if (!isLess && comparison.op !== Op.uge && comparison.op !== Op.ige) continue;
    const isStrict = comparison.use(0) === tested;
    const isSigned = comparison.op === Op.ilt || comparison.op === Op.ige;
    for (const { user } of comparison.uses()) {
      if (user.op !== Op.branch || user.construct.kind !== 'if') continue;
      const from = user.construct.lists[isStrict === isLess ? 0 : 1].first;
      facts.push({ tested, limit: comparison.use(isStrict ? 1 : 0), isStrict, isSigned, from });
    }
  }
  return facts;
}

/** The place of an invocation lies within the workgroup, whichever entry point runs it. */
function boundByWorkgroup({ entryPoints }: Module, value: Value, swizzle: Swizzle): number {
  const place = value.op === Op.load_deref ? value.src(0) : null;
  const builtin = place?.op === Op.deref_var ? place.variable!.qualifiers.builtin : undefined;
  if (builtin !== 'LocalInvocationIndex' && builtin !== 'LocalInvocationId') return Infinity;
  const counts = entryPoints.flatMap(({ workgroupSize }) => {
    if (workgroupSize === null) return [];
    const sizes = workgroupSize.map((size) => (size.isConstant ? size.uintAt() : Infinity));
    return builtin === 'LocalInvocationId'
      ? componentsOf(swizzle).map((axis) => sizes[axis])
      : sizes[0] * sizes[1] * sizes[2];
  });
  return counts.length === 0 ? Infinity : Math.max(...counts) - 1;
}

class Prover {
  private readonly facts = new Map<Value, Fact[]>();

  constructor(private readonly fn: Func) {}

  /** Whether `index` is never above `last`. */
  isWithin(index: Use, last: Use): boolean {
    const { block } = index;
    const highest = numberOf(last);
    if (highest !== null) {
      return (
        unsignedBound(index.def, index.swizzle, (value, swizzle) => this.boundIn(block, value, swizzle)) <= highest
      );
    }
    const { def } = last;
    const decrement = def.op === Op.isub ? 1 : def.op === Op.iadd ? -1 >>> 0 : null;
    if (decrement === null || def.type.components > 1 || numberOf(def.use(1)) !== decrement) return false;
    const isLength = ({ def: limit, swizzle }: Use): boolean => limit === def.src(0) && swizzle === def.use(0).swizzle;
    return this.factsIn(block, index.def, index.swizzle).some(
      (fact) => fact.isStrict && !fact.isSigned && isLength(fact.limit),
    );
  }

  private factsIn(block: Block, value: Value, swizzle: Swizzle): Fact[] {
    const facts = this.facts.get(value) ?? factsAbout(value);
    this.facts.set(value, facts);
    return facts.filter(({ tested, from }) => tested.swizzle === swizzle && this.dominates(from, block));
  }

  private dominates(a: Block, b: Block): boolean {
    // Specialisations are tested in other functions too.
    return a.list.fn === this.fn && this.fn.analyse(dominance).dominates(a, b);
  }

  private boundIn(block: Block, value: Value, swizzle: Swizzle): number {
    let bound = boundByWorkgroup(this.fn.module, value, swizzle);
    for (const fact of this.factsIn(block, value, swizzle)) {
      const limit = numberOf(fact.limit);
      if (limit === null || limit === 0 || (fact.isSigned && !this.staysPositive(value, fact, limit))) continue;
      bound = Math.min(bound, fact.isStrict ? limit - 1 : limit);
    }
    return bound;
  }

  /** Whether it is a counter that starts at 0 or above, and only grows where the fact keeps it from overflowing. */
  private staysPositive(counter: Value, { from }: Fact, limit: number): boolean {
    if (counter.op !== Op.phi || counter.type.components > 1 || counter.type.bits !== 32) return false;
    return counter.sources().every((source) => {
      const { def } = source;
      if (def.isConstant) return numberOf(source)! <= LARGEST_INT && limit <= LARGEST_INT;
      const step = def.op === Op.iadd && def.src(0) === counter ? numberOf(def.use(1)) : null;
      return step !== null && limit + step <= LARGEST_INT && this.dominates(from, def.block!);
    });
  }
}

const isIndexClamp = ({ op, type, firstUse }: Instr): boolean =>
  op === Op.umin && type.bits === 32 && firstUse?.user.op === Op.deref_array;

function removeClampsIn(fn: Func): boolean {
  const prover = new Prover(fn);
  return rewriteFunction(fn, (b, instr) => {
    if (!isIndexClamp(instr)) return null;
    const [first, second] = instr.sources();
    return prover.isWithin(first, second) ? b.read(first) : prover.isWithin(second, first) ? b.read(second) : null;
  });
}

export function removeProvenClamps(module: Module): boolean {
  return eachFunction(module, removeClampsIn);
}
