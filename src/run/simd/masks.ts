/** Which lanes are running. Lanes that take a jump while others do not are switched off until its target. */
import { type Node, Rate, Variable } from './graph.ts';
import type { Vectors } from './vectors.ts';

export class Masks {
  /** The lanes that have not left the function, and those still in this iteration of each loop that some may leave. */
  private readonly levels: Variable[] = [];
  /** The running lanes, if an if has made them fewer than those of the innermost level. */
  private restriction: Node | null;
  private readonly outer: (Node | null)[] = [];

  constructor(
    private readonly v: Vectors,
    running: Node,
  ) {
    this.restriction = running;
  }

  get current(): Node {
    return this.restriction ?? this.v.read(this.levels.at(-1)!);
  }

  /** Starts code that `lanes` run, or by default those that run now. No mask that it computes outlasts it. */
  enterArm(lanes = this.restriction): void {
    this.outer.push(this.restriction);
    this.restriction = lanes;
  }

  endArm(): void {
    this.restriction = this.outer.pop()!;
  }

  /** Starts code that lanes may leave early, and returns the variable of those that have not. */
  enterLevel(): Variable {
    const level = new Variable(Rate.Varying, false);
    this.v.write(level, this.current);
    this.levels.push(level);
    this.enterArm(null);
    return level;
  }

  endLevel(): void {
    this.levels.pop();
    this.endArm();
  }

  /** The running lanes leave the innermost level, or all of them. */
  leave(how: 'iteration' | 'function'): void {
    const { v, current } = this;
    for (const level of this.levels.slice(how === 'function' ? 0 : -1)) {
      v.write(level, v.andNot(v.read(level), current));
    }
  }

  /** To be called after code that some lanes may have left. */
  update(): void {
    if (this.restriction !== null) this.restriction = this.v.and(this.restriction, this.v.read(this.levels.at(-1)!));
  }
}
