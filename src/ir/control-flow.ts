/**
 * Structured control flow: lists in which blocks alternate with ifs, loops and switches.
 *
 * Edges are not stored. They follow from the tree and the jumps, so they cannot go stale. A phi source is keyed by
 * the thing that causes its edge, not by the predecessor block, so splitting and joining blocks leaves phis alone.
 */

import type { Bits } from './bits.ts';
import type { Instr, Value } from './instr.ts';
import { newList } from './list.ts';
import type { Func } from './module.ts';
import { branch, jump_break, jump_continue } from './ops/structure.ts';
import { VOID } from './types.ts';

export class Block {
  first: Instr | null = null;
  last: Instr | null = null;
  prev: Construct | null = null;
  next: Construct | null = null;
  /** Its place in program order, while the `blockOrder` analysis is valid. */
  index = 0;
  /** Where the last search for the end of the phis got to. A loop may carry thousands, and each rewrite of one asks. */
  private latePhi: Instr | null = null;

  constructor(public list: CfList) {}

  get jump(): Instr | null {
    return this.last !== null && this.last.op.kind === 'jump' ? this.last : null;
  }

  get firstAfterPhis(): Instr | null {
    const { latePhi } = this;
    let instr = latePhi?.block === this && latePhi.op.kind === 'phi' ? latePhi : this.first;
    for (; instr !== null && instr.op.kind === 'phi'; instr = instr.next) this.latePhi = instr;
    return instr;
  }

  /** The next block of the function in program order. */
  get following(): Block | null {
    if (this.next !== null) return this.next.lists[0].first;
    const { parent, index } = this.list;
    if (parent === null) return null;
    return index + 1 < parent.lists.length ? parent.lists[index + 1].first : parent.next;
  }

  get preceding(): Block | null {
    if (this.prev !== null) return this.prev.lists[this.prev.lists.length - 1].last;
    const { parent, index } = this.list;
    if (parent === null) return null;
    return index > 0 ? parent.lists[index - 1].last : parent.prev;
  }

  /** A copy of the list of instructions. Hot loops follow `first` instead. */
  instructions(): Instr[] {
    const instructions: Instr[] = [];
    for (let instr = this.first; instr !== null; instr = instr.next) instructions.push(instr);
    return instructions;
  }

  phis(): Instr[] {
    const phis: Instr[] = [];
    for (let instr = this.first; instr !== null && instr.op.kind === 'phi'; instr = instr.next) phis.push(instr);
    return phis;
  }

  /** Links an instruction in before `next`, or at the end. A jump needs `addJump`. */
  insert(instr: Instr, next: Instr | null): void {
    const prev = next === null ? this.last : next.prev;
    instr.block = this;
    instr.prev = prev;
    instr.next = next;
    if (prev === null) this.first = instr;
    else prev.next = instr;
    if (next === null) this.last = instr;
    else next.prev = instr;
  }

  /** Unlinks an instruction and keeps its sources, so that it can be inserted elsewhere. */
  detach(instr: Instr): void {
    this.join(instr.prev, instr.next);
    instr.block = null;
  }

  /** Makes two instructions neighbours, where null stands for an end of the block. */
  join(prev: Instr | null, next: Instr | null): void {
    if (prev === null) this.first = next;
    else prev.next = next;
    if (next === null) this.last = prev;
    else next.prev = prev;
  }
}

export class CfList {
  first: Block = new Block(this);
  last: Block = this.first;
  /** Scratch for the running pass: compare with a number from `Module.newMark()`. */
  mark = 0;

  constructor(
    public fn: Func,
    /** Null for the body of a function. */
    public parent: Construct | null,
    /** Its place among the parent's lists. */
    public index: number,
  ) {}

  get isOneBlock(): boolean {
    return this.first === this.last;
  }

  get isEmpty(): boolean {
    return this.first === this.last && this.first.first === null;
  }
}

/** What the source asked for. SPIR-V's other loop controls, such as `MaxIterations`, are kept under its names. */
export interface ControlHints {
  Flatten?: boolean;
  DontFlatten?: boolean;
  Unroll?: boolean;
  DontUnroll?: boolean;
  [control: string]: boolean | number | undefined;
}

abstract class Nested {
  /** The blocks on either side, once it is inserted. */
  prev: Block = null!;
  next: Block = null!;
  readonly lists: CfList[] = newList();
  hints: ControlHints | null = null;

  /** The list that it stands in. */
  get list(): CfList {
    return this.prev.list;
  }

  protected addList(fn: Func): CfList {
    // Its block, and a share of the one after the construct.
    fn.module.grow(2);
    const list = new CfList(fn, this as Nested as Construct, this.lists.length);
    this.lists.push(list);
    return list;
  }
}

abstract class Branching extends Nested {
  /** Stands in no block. It makes the condition a use like any other. */
  readonly test: Instr;

  constructor(fn: Func, condition: Value) {
    super();
    this.test = fn.module.create(branch, VOID).addSource(condition);
    this.test.data = this;
  }

  get condition(): Value {
    return this.test.src(0);
  }

  set condition(condition: Value) {
    this.test.use(0).set(condition);
  }
}

export class If extends Branching {
  readonly kind = 'if';

  constructor(fn: Func, condition: Value) {
    super(fn, condition);
    this.addList(fn);
    this.addList(fn);
  }

  get thenList(): CfList {
    return this.lists[0];
  }

  get elseList(): CfList {
    return this.lists[1];
  }

  /** Exchanges the arms. The caller inverts the condition. */
  swapArms(): void {
    this.lists.reverse();
    this.lists[0].index = 0;
    this.lists[1].index = 1;
    this.list.fn.invalidate();
  }
}

export interface SwitchCase {
  values: Bits[];
  /** Exactly one case of a switch is the default. It may have values too. */
  isDefault: boolean;
}

/** Runs the one list whose case matches `condition`. There is no fall-through; `break` leaves early. */
export class Switch extends Branching {
  readonly kind = 'switch';
  /** One for each of `lists`. */
  readonly cases: SwitchCase[] = [];

  addCase(fn: Func, values: Bits[], isDefault = false): CfList {
    this.cases.push({ values, isDefault });
    return this.addList(fn);
  }

  listFor(value: Bits): CfList {
    const index = this.cases.findIndex(({ values }) => values.includes(value));
    return this.lists[index >= 0 ? index : this.cases.findIndex(({ isDefault }) => isDefault)];
  }
}

export class Loop extends Nested {
  readonly kind = 'loop';

  constructor(fn: Func) {
    super();
    this.addList(fn);
  }

  get body(): CfList {
    return this.lists[0];
  }

  get header(): Block {
    return this.lists[0].first;
  }

  get continueList(): CfList | null {
    return this.lists.length > 1 ? this.lists[1] : null;
  }

  /** The header must have no phis yet, since its back edges change. */
  addContinueList(): CfList {
    this.body.fn.invalidate();
    return this.addList(this.body.fn);
  }
}

export type Construct = If | Loop | Switch;

/** What causes an edge into a block that can have phis: a jump, the end of a list, or the entry of a loop. */
export type Edge = Instr | CfList | Loop;

export function edgeSource(edge: Edge): Block {
  return edge instanceof CfList ? edge.last : edge instanceof Loop ? edge.prev : edge.block!;
}

export function edgeTarget(edge: Edge): Block {
  if (edge instanceof Loop) return edge.header;
  if (edge instanceof CfList) {
    const { parent } = edge;
    if (parent === null) return edge.fn.end;
    return parent.kind !== 'loop' ? parent.next : parent.lists[(edge.index + 1) % parent.lists.length].first;
  }
  const { list } = edge.block!;
  if (edge.op === jump_break) return breakTarget(list)!.next;
  return edge.op === jump_continue ? edgeTarget(enclosingLoop(list)!.body) : list.fn.end;
}

/** The edge that a block leaves by if it has no jump; null if an if or a switch follows. */
export function fallEdge(block: Block): Edge | null {
  return block.next === null ? block.list : block.next.kind === 'loop' ? block.next : null;
}

export function enclosingLoop(list: CfList): Loop | null {
  let { parent } = list;
  while (parent !== null && parent.kind !== 'loop') parent = parent.list.parent;
  return parent;
}

/** The loop or switch that a break in `list` leaves. */
export function breakTarget(list: CfList): Loop | Switch | null {
  let { parent } = list;
  while (parent !== null && parent.kind === 'if') parent = parent.list.parent;
  return parent;
}

/** Whether `block` lies in `construct`, at any depth. */
export function isInside(block: Block, construct: Construct): boolean {
  let { parent } = block.list;
  while (parent !== null && parent !== construct) parent = parent.list.parent;
  return parent !== null;
}

export function successors(block: Block): Block[] {
  if (block === block.list.fn.end) return [];
  const edge = block.jump ?? fallEdge(block);
  return edge === null ? block.next!.lists.map((list) => list.first) : [edgeTarget(edge)];
}

/** Adds the breaks or continues in `list` that no construct inside it catches, in program order. */
export function collectJumps(list: CfList, op: typeof jump_break, jumps: Edge[]): void {
  for (let block = list.first; ; block = block.next.next) {
    if (block.last !== null && block.last.op === op) jumps.push(block.last);
    if (block.next === null) return;
    if (block.next.kind === 'if' || (block.next.kind === 'switch' && op === jump_continue)) {
      for (const inner of block.next.lists) collectJumps(inner, op, jumps);
    }
  }
}

/** The edges that each phi of `block` has a source for, in program order. Empty where no phi can stand. */
export function incomingEdges(block: Block): Edge[] {
  const edges: Edge[] = [];
  const addEnd = (list: CfList): void => {
    if (list.last.jump === null) edges.push(list);
  };
  const construct = block.prev;
  if (construct !== null) {
    for (const list of construct.lists) {
      if (construct.kind !== 'if') collectJumps(list, jump_break, edges);
      if (construct.kind !== 'loop') addEnd(list);
    }
    return edges;
  }
  const loop = block.list.parent;
  if (loop === null || loop.kind !== 'loop') return edges;
  const isHeader = block.list.index === 0;
  if (isHeader && loop.prev.jump === null) edges.push(loop);
  if (isHeader && loop.continueList !== null) addEnd(loop.continueList);
  else {
    collectJumps(loop.body, jump_continue, edges);
    addEnd(loop.body);
  }
  return edges;
}
