/**
 * How the phis after a loop get their values where lanes leave it at different times. The plain way is a masked write
 * at each break, which costs in every iteration.
 */
import { isInside, type Loop } from '../../ir/control-flow.ts';
import type { Instr, Use, Value } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';

/** With more words than this to write, a break runs only on the vectors that take it, and so costs little. */
const FEW_WORDS = 3;

export const isFromOutside = (value: Value, loop: Loop): boolean => value.floats || !isInside(value.block!, loop);

const isPartial = ({ label }: Use): boolean => (label as Instr).divergent;

export class LoopExits {
  /** For a phi after the loop: a source that its variable holds already, so that no break has to write it. */
  readonly presumed = new Map<Instr, Value>();
  /**
   * For a phi of the header: the phi after the loop that shares its variable. It keeps its value in the lanes that have
   * left. Other presumed sources are written in advance.
   */
  readonly heirs = new Map<Value, Instr>();

  /** @param phis Those after the loop. */
  constructor(loop: Loop, phis: readonly Instr[]) {
    const areFew = phis.reduce((words, { type }) => words + type.components, 0) <= FEW_WORDS;
    for (const phi of phis) {
      const sources = phi.sources().flatMap(({ def }) => (def.op === Op.undef ? [] : def));
      const carried = phi.sources().filter(({ def }) => def.op === Op.phi && def.block === loop.header);
      const isInheritable = (value: Value): boolean => value.divergent && phi.divergent && !this.heirs.has(value);
      // A source from outside is written once. One from the header is written in each iteration, so it must save two.
      const saved = (value: Value): number => carried.filter((use) => use.def === value && isPartial(use)).length;
      const best = carried.find(({ def }) => saved(def) > 1 || (areFew && isInheritable(def)))?.def ?? null;
      if (best !== null && isInheritable(best)) this.heirs.set(best, phi);
      const chosen = best ?? sources.find((value) => isFromOutside(value, loop));
      if (chosen !== undefined) this.presumed.set(phi, chosen);
    }
  }
}
