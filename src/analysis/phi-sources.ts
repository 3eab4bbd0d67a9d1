/** Finds what an edge brings a phi. The phi after a large switch has thousands of sources, too many to search for each. */
import type { Edge } from '../ir/control-flow.ts';
import type { Instr, Value } from '../ir/instr.ts';

const MOST_SEARCHED = 16;

/** The phis must not change while it is in use. */
export class PhiSources {
  private indexed: Map<Instr, Map<unknown, Value>> | null = null;

  of(phi: Instr, edge: Edge): Value {
    if (phi.arity <= MOST_SEARCHED) return phi.labelled(edge)!;
    this.indexed ??= new Map();
    if (!this.indexed.has(phi)) this.indexed.set(phi, new Map(phi.sources().map(({ label, def }) => [label, def])));
    return this.indexed.get(phi)!.get(edge)!;
  }
}
