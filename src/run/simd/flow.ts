/**
 * Control flow. A uniform branch is a real one. Otherwise both arms run, each under a mask: a cheap one on all
 * vectors, and a costly one on those that have a lane in it. A loop runs on ever fewer vectors until none is left.
 */
import { soleIncomingValue } from '../../analysis/divergence.ts';
import { type Block, type CfList, type Edge, edgeTarget, type If, type Loop } from '../../ir/control-flow.ts';
import type { Instr } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { Exit, Summaries } from './flow-summary.ts';
import { type Node, Rate, type Step, Variable } from './graph.ts';
import { type Translator, wordCount } from './translator.ts';

/** Code that costs no more than this is cheaper to run on every vector than to skip. */
const CHEAP = 30;
/** The least cost of the code after a jump for which it pays to drop the vectors that have all taken it. */
const WORTH_NARROWING = 120;

/** The innermost loop. */
interface LoopState {
  readonly loop: Loop;
  readonly exits: Exit;
  /** The lanes that wait for the next iteration. */
  readonly continued: Variable;
}

export class Flow {
  /** By their ids in the steps. */
  readonly loops: Loop[] = [];
  private readonly summaries = new Summaries();
  private readonly phiVariables = new Map<Instr, Variable[]>();
  private innermost: LoopState | null = null;

  constructor(
    private readonly t: Translator,
    private readonly translate: (instr: Instr) => void,
  ) {}

  function(body: CfList): void {
    const { v, masks } = this.t;
    const { exits, cost } = this.summaries.of(body);
    if (exits === Exit.None) this.list(body, false);
    else if (cost <= WORTH_NARROWING) masks.leavable(() => this.list(body, false));
    else masks.leavable(() => v.subset(this.t.stage.running, () => this.list(body, true)));
  }

  /** @param ownsSubset Whether vectors in which no lane runs any longer may be dropped from the innermost subset. */
  private list(list: CfList, ownsSubset: boolean): void {
    const { v, masks } = this.t;
    let rest = this.summaries.of(list).cost;
    for (let block = list.first; ; block = block.next!.next) {
      this.block(block);
      const construct = block.next;
      if (construct === null || block.jump !== null) break;
      if (construct.kind === 'switch') throw new Error('switches are lowered first');
      if (construct.kind === 'if') this.if(construct, ownsSubset);
      else this.loop(construct);
      const { exits, cost } = this.summaries.ofConstruct(construct);
      rest -= cost + this.summaries.costOf(block);
      if ((exits & Exit.Partial) === 0) continue;
      masks.update();
      if (ownsSubset && rest > WORTH_NARROWING) v.narrow(masks.current);
    }
    if (list.last.jump === null && list.parent?.kind === 'loop') this.takeEdge(list);
  }

  private block(block: Block): void {
    for (let instr = block.first; instr !== null; instr = instr.next) {
      if (instr.op.kind === 'jump') this.jump(instr);
      else if (instr.op !== Op.phi) this.translate(instr);
      else if (block.prev?.kind !== 'if') this.t.define(instr, this.readPhi(instr));
    }
  }

  private if(node: If, ownsSubset: boolean): void {
    const { t } = this;
    const { v, masks } = t;
    const test = t.truthOf(node.condition);
    const { exits, cost } = this.summaries.ofConstruct(node);
    if (!node.condition.divergent && (cost > CHEAP / 2 || exits & Exit.Whole)) {
      const { arms } = v.addStep({ kind: 'if', test, arms: [[], []] });
      for (const arm of node.lists) v.fill(arms[arm.index], () => masks.preserving(() => this.list(arm, ownsSubset)));
    } else {
      const running = masks.current;
      const lanes = [v.and(running, test), v.andNot(running, test)];
      for (const arm of node.lists) {
        const isCheap = this.summaries.of(arm).cost <= CHEAP;
        const build = (): void => masks.restricted(lanes[arm.index], () => this.list(arm, !isCheap));
        if (isCheap) build();
        else v.subset(lanes[arm.index], build);
      }
    }
    for (const phi of node.next.phis()) t.define(phi, this.merged(phi, node, test));
  }

  private merged(phi: Instr, { thenList, elseList }: If, test: Node): readonly Node[] {
    const { t } = this;
    const sole = soleIncomingValue(phi);
    if (sole !== null) return t.wordsOf(sole);
    const otherwise = t.wordsOf(phi.labelled(elseList)!);
    return t.wordsOf(phi.labelled(thenList)!).map((word, i) => t.v.select(test, word, otherwise[i]));
  }

  private loop(loop: Loop): void {
    const { v, masks } = this.t;
    const outer = this.innermost;
    const exits = loop.lists.reduce((all, list) => all | this.summaries.of(list).exits, Exit.None);
    this.innermost = { loop, exits, continued: new Variable(Rate.Varying, false) };
    this.takeEdge(loop);
    const running = masks.current;
    if (exits & Exit.PartialContinue) v.write(this.innermost.continued, v.zero);
    // With no lane in it, even a uniform loop must not run: nothing says that it would end.
    if (exits & Exit.Partial) masks.leavable((remaining) => v.subset(running, () => this.iterations(remaining)));
    else if (running === this.t.stage.running) this.iterations(null);
    else v.subset(running, () => this.iterations(null));
    this.innermost = outer;
  }

  /** @param remaining The lanes that are still in the iteration, unless all stay together. */
  private iterations(remaining: Variable | null): void {
    const { v } = this.t;
    const { loop, exits, continued } = this.innermost!;
    const step: Step = v.addStep({ kind: 'loop', id: this.loops.push(loop) - 1, body: [], latch: [] });
    const finish = (): void => {
      if (exits & Exit.PartialContinue) {
        v.write(remaining!, v.or(v.read(remaining!), v.read(continued)));
        v.write(continued, v.zero);
        this.carryUniformPhis(edgeTarget(loop.body));
      }
      if (loop.continueList !== null) this.list(loop.continueList, true);
      const isNarrowed = !(exits & Exit.Continue) && step.body.some(({ kind }) => kind === 'narrow');
      if (remaining !== null && !isNarrowed) v.narrow(v.read(remaining));
    };
    v.fill(step.body, () => {
      if (exits & Exit.PartialContinue) v.subset(v.read(remaining!), () => this.list(loop.body, true));
      else this.list(loop.body, true);
      if (!(exits & Exit.Continue)) finish();
    });
    if (exits & Exit.Continue) v.fill(step.latch, finish);
  }

  private jump(jump: Instr): void {
    const { v, masks, stage } = this.t;
    const { op } = jump;
    if (op !== Op.jump_break && op !== Op.jump_continue) {
      if (op === Op.jump_terminate) stage.discard(masks.current);
      if (jump.block!.list.parent !== null) masks.leave('function');
      return;
    }
    this.takeEdge(jump);
    if (!jump.divergent) v.addStep({ kind: op === Op.jump_break ? 'break' : 'continue' });
    else {
      const { continued } = this.innermost!;
      if (op === Op.jump_continue) v.write(continued, v.or(v.read(continued), masks.current));
      masks.leave('iteration');
    }
  }

  /** Gives the phis at the end of an edge of the innermost loop their values. */
  private takeEdge(edge: Edge): void {
    const { t } = this;
    const { loop, exits } = this.innermost!;
    const target = edgeTarget(edge);
    const isShared = edge !== loop && edge !== loop.continueList;
    const isPartial = isShared && (exits & (target === loop.next ? Exit.PartialBreak : Exit.PartialContinue)) !== 0;
    for (const phi of target.phis()) {
      const value = phi.labelled(edge)!;
      if (value.op === Op.undef || (isPartial && !phi.divergent)) continue;
      const words = t.wordsOf(value);
      this.variablesOf(phi).forEach((variable, i) => {
        t.v.write(variable, isPartial ? t.v.select(t.masks.current, words[i], t.v.read(variable)) : words[i]);
      });
    }
  }

  /** A uniform phi gets the same value on every edge, and must keep the old one until all lanes have taken theirs. */
  private carryUniformPhis(block: Block): void {
    for (const phi of block.phis()) {
      if (phi.divergent) continue;
      const words = this.t.wordsOf(soleIncomingValue(phi)!);
      for (const [i, variable] of this.variablesOf(phi).entries()) this.t.v.write(variable, words[i]);
    }
  }

  private readPhi(phi: Instr): Node[] {
    return this.variablesOf(phi).map((variable) => this.t.v.read(variable));
  }

  private variablesOf(phi: Instr): Variable[] {
    let variables = this.phiVariables.get(phi);
    if (variables === undefined) {
      const rate = phi.divergent ? Rate.Varying : Rate.Uniform;
      variables = Array.from({ length: wordCount(phi.type) }, () => new Variable(rate, true));
      this.phiVariables.set(phi, variables);
    }
    return variables;
  }
}
