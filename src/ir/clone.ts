/** Copies of instructions and control flow. */
import type { Builder } from './builder.ts';
import { type Block, type CfList, type Construct, type Edge, edgeTarget, If, Loop, Switch } from './control-flow.ts';
import { addJump, insertConstruct } from './edit.ts';
import { Flag, type Instr, type Value } from './instr.ts';
import type { Module } from './module.ts';

/** Copies code within one module. A value that is neither copied nor mapped stands for itself. */
export class Cloner {
  private readonly mark: number;
  private readonly edges = new Map<Edge, Edge>();
  private readonly phis: Instr[] = [];
  private readonly jumps: Instr[] = [];

  constructor(private readonly module: Module) {
    this.mark = module.newMark();
  }

  /** Makes copies read `to` wherever the original reads `from`. */
  map(from: Value, to: Value): void {
    from.mark = this.mark;
    from.note = to;
  }

  lookup(value: Value): Value {
    return value.mark === this.mark ? (value.note as Value) : value;
  }

  /** A copy that is in no block yet. Not for phis. */
  instr(instr: Instr): Instr {
    const copy = this.withoutSources(instr);
    for (let i = 0; i < instr.arity; i++) {
      const use = instr.use(i);
      copy.addSource(this.lookup(use.def), use.swizzle, use.label);
    }
    return copy;
  }

  /**
   * Copies a list or an extracted piece to the builder's cursor. Leading phis are left out: map them first.
   * A copied break or continue that keeps its target brings the same phi sources, mapped.
   */
  list(list: CfList, b: Builder): void {
    this.blocks(list, list.first.firstAfterPhis, b);
    for (const jump of this.jumps) {
      const copy = this.edges.get(jump)!;
      for (const phi of edgeTarget(copy).phis()) {
        const value = phi.labelled(jump);
        if (value !== null) phi.setLabelled(copy, this.lookup(value));
      }
    }
    for (const phi of this.phis) {
      const copy = this.lookup(phi);
      // Copied jumps brought undefs to the header phis that were there before them.
      copy.clearSources();
      for (let i = 0; i < phi.arity; i++) {
        const { def, swizzle, label } = phi.use(i);
        copy.addSource(this.lookup(def), swizzle, this.edges.get(label as Edge));
      }
    }
    this.phis.length = this.jumps.length = 0;
  }

  private withoutSources(instr: Instr): Instr {
    const copy = this.module.create(instr.op, instr.type);
    copy.flags = instr.flags & ~Flag.Settled;
    copy.imm = instr.imm;
    copy.data = instr.data;
    copy.name = instr.name;
    copy.span = instr.span;
    this.map(instr, copy);
    return copy;
  }

  private blocks(list: CfList, first: Instr | null, b: Builder): void {
    for (let block: Block = list.first, instr = first; ; block = block.next.next, instr = block.first) {
      for (; instr !== null; instr = instr.next) {
        if (instr.op.kind === 'phi') {
          b.block.insert(this.withoutSources(instr), b.next);
          this.phis.push(instr);
        } else if (instr.op.kind === 'jump') {
          const copy = this.instr(instr);
          addJump(b.block, copy);
          this.edges.set(instr, copy);
          this.jumps.push(instr);
        } else b.block.insert(this.instr(instr), b.next);
      }
      if (block.next === null) return;
      this.construct(block.next, b);
    }
  }

  private construct(construct: Construct, b: Builder): void {
    const copy = this.emptyCopy(construct, b);
    const { next } = b;
    copy.hints = construct.hints;
    insertConstruct(b.cursor, copy);
    if (construct.kind === 'loop') {
      this.edges.set(construct, copy as Loop);
      if (construct.continueList !== null) (copy as Loop).addContinueList();
    }
    for (const list of construct.lists) {
      this.edges.set(list, copy.lists[list.index]);
      this.blocks(list, list.first.first, b.moveTo(copy.lists[list.index].first, null));
    }
    b.moveTo(copy.next, next);
  }

  private emptyCopy(construct: Construct, { fn }: Builder): Construct {
    if (construct.kind === 'loop') return new Loop(fn);
    const copy = new (construct.kind === 'if' ? If : Switch)(fn, this.lookup(construct.condition));
    copy.test.span = construct.test.span;
    if (construct.kind === 'switch') {
      for (const { values, isDefault } of construct.cases) (copy as Switch).addCase(fn, [...values], isDefault);
    }
    return copy;
  }
}
