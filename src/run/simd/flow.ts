/**
 * Control flow. A uniform branch is a real one. Otherwise both arms run, each under a mask: a cheap one on all
 * vectors, and a costly one on those that have a lane in it. A loop runs on ever fewer vectors until none is left.
 */
import { soleIncomingValue } from '../../analysis/divergence.ts';
import {
  type Block,
  type CfList,
  type Construct,
  type Edge,
  edgeTarget,
  type If,
  type Loop,
} from '../../ir/control-flow.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { costOfCarriedMerges, Exit, Summaries } from './flow-summary.ts';
import { type Node, Rate, Variable } from './graph.ts';
import { isFromOutside, LoopExits } from './loop-exits.ts';
import { type Translator, wordCount } from './translator.ts';

/** Code that costs no more than this is cheaper to run on every vector than to skip. */
const CHEAP = 30;
/** The least cost of the code after a jump for which it pays to drop the vectors that have all taken it. */
const WORTH_NARROWING = 120;

interface Branch {
  readonly test: Node;
  /** Those of each arm; null for a real branch. */
  readonly lanes: readonly Node[] | null;
  readonly ownsSubset: readonly boolean[];
}

/** The innermost loop. */
interface LoopState {
  readonly outer: LoopState | null;
  readonly loop: Loop;
  readonly exits: Exit;
  readonly hasSubset: boolean;
  /** Its body drops the vectors that have left, so the end of the iteration need not. */
  isNarrowed: boolean;
  /** The lanes that are still in the iteration, unless all stay together. */
  readonly remaining: Variable | null;
  /** The lanes that wait for the next iteration. */
  readonly continued: Variable;
  readonly exitPhis: LoopExits;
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
    const isLeftEarly = exits !== Exit.None;
    const ownsSubset = isLeftEarly && cost > WORTH_NARROWING;
    if (isLeftEarly) masks.enterLevel();
    if (ownsSubset) v.filter('subset', this.t.stage.running);
    this.list(body, ownsSubset);
    if (ownsSubset) v.mark('end');
  }

  /**
   * It alone recurses, and keeps its frame small for the sake of long else-if chains.
   * @param ownsSubset Whether vectors in which no lane runs any longer may be dropped from the innermost subset.
   */
  private list(list: CfList, ownsSubset: boolean): void {
    let rest = this.summaries.of(list).cost;
    for (let block = list.first; ; block = block.next!.next) {
      this.block(block);
      const construct = block.next;
      if (construct === null || block.jump !== null) break;
      if (construct.kind === 'switch') throw new Error('switches are lowered first');
      if (construct.kind === 'if') {
        const branch = this.beginIf(construct, ownsSubset);
        this.list(construct.thenList, this.beginArm(branch, 0));
        this.endArm(branch, 0);
        this.list(construct.elseList, this.beginArm(branch, 1));
        this.endArm(branch, 1);
        this.mergePhis(construct, branch.test);
      } else {
        this.beginLoop(construct);
        this.list(construct.body, true);
        this.endBody();
        if (construct.continueList !== null) this.list(construct.continueList, true);
        this.endLoop();
      }
      rest -= this.summaries.ofConstruct(construct).cost + this.summaries.costOf(block);
      this.resume(construct, ownsSubset && rest > WORTH_NARROWING);
    }
    if (list.last.jump === null && list.parent?.kind === 'loop') this.takeEdge(list);
  }

  /** Goes on without the lanes that have jumped out of a construct. */
  private resume(construct: Construct, narrows: boolean): void {
    const { v, masks } = this.t;
    if (!(this.summaries.ofConstruct(construct).exits & Exit.Partial)) return;
    masks.update();
    if (!narrows) return;
    v.filter('narrow', masks.current);
    if (construct.list === this.innermost?.loop.body) this.innermost.isNarrowed = true;
  }

  private block(block: Block): void {
    for (let instr = block.first; instr !== null; instr = instr.next) {
      if (instr.op.kind === 'jump') this.jump(instr);
      else if (instr.op !== Op.phi) this.translate(instr);
    }
  }

  private beginIf(node: If, ownsSubset: boolean): Branch {
    const { v, masks } = this.t;
    const test = this.t.truthOf(node.condition);
    const { exits, cost } = this.summaries.ofConstruct(node);
    if (!node.condition.divergent && (cost > CHEAP / 2 || exits & Exit.Whole)) {
      v.addStep({ kind: 'if', test });
      return { test, lanes: null, ownsSubset: [ownsSubset, ownsSubset] };
    }
    const lanes = [v.and(masks.current, test), v.andNot(masks.current, test)];
    const costs = node.lists.map((arm) => this.summaries.of(arm).cost);
    // Where only one arm does anything, its subset also skips the merges that go on to the next iteration.
    const saved = costs.includes(0) ? costOfCarriedMerges(node) : 0;
    return { test, lanes, ownsSubset: costs.map((own) => own > 0 && own + saved > CHEAP) };
  }

  private beginArm({ lanes, ownsSubset }: Branch, arm: number): boolean {
    if (lanes !== null && ownsSubset[arm]) this.t.v.filter('subset', lanes[arm]);
    this.t.masks.enterArm(lanes?.[arm]);
    return ownsSubset[arm];
  }

  private endArm({ lanes, ownsSubset }: Branch, arm: number): void {
    this.t.masks.endArm();
    if (lanes === null && arm === 0) this.t.v.mark('else');
    else if (lanes === null || ownsSubset[arm]) this.t.v.mark('end');
  }

  private mergePhis({ thenList, elseList, next }: If, test: Node): void {
    const { t } = this;
    for (const phi of next.phis()) {
      const sole = soleIncomingValue(phi);
      const [first, second] = [thenList, elseList].map((arm) => t.wordsOf(sole ?? phi.labelled(arm)!));
      t.define(
        phi,
        first.map((word, i) => t.v.select(test, word, second[i])),
      );
    }
  }

  private beginLoop(loop: Loop): void {
    const { v, masks, stage } = this.t;
    const exits = loop.lists.reduce((all, list) => all | this.summaries.of(list).exits, Exit.None);
    const exitPhis = new LoopExits(loop, exits & Exit.PartialBreak ? loop.next.phis() : []);
    for (const [carried, heir] of exitPhis.heirs) this.phiVariables.set(heir, this.variablesOf(carried));
    const presumed = [...exitPhis.presumed].filter(([phi, value]) => exitPhis.heirs.get(value) !== phi);
    const running = masks.current;
    const remaining = exits & Exit.Partial ? masks.enterLevel() : null;
    const continued = new Variable(Rate.Varying, false);
    // With no lane in it, even a uniform loop must not run: nothing says that it would end.
    const hasSubset = remaining !== null || running !== stage.running;
    this.innermost = {
      outer: this.innermost,
      loop,
      exits,
      hasSubset,
      remaining,
      continued,
      exitPhis,
      isNarrowed: false,
    };
    this.takeEdge(loop);
    v.write(continued, v.zero);
    for (const [phi, value] of presumed) if (isFromOutside(value, loop)) this.writePhi(phi, value, v.ones);
    if (hasSubset) v.filter('subset', running);
    v.addStep({ kind: 'loop', id: this.loops.push(loop) - 1 });
    this.readPhis(loop.header);
    for (const [phi, value] of presumed) if (!isFromOutside(value, loop)) this.writePhi(phi, value, masks.current);
    // Lanes that continue must stay in the loop's subset, so the body needs one of its own.
    if (exits & Exit.PartialContinue) v.filter('subset', masks.current);
  }

  private endBody(): void {
    const { v } = this.t;
    const { loop, exits, remaining, continued } = this.innermost!;
    if (exits & Exit.PartialContinue) v.mark('end');
    // Without a continue, the rest can share the last kernel of the body.
    if (exits & Exit.Continue) v.mark('latch');
    if (exits & Exit.PartialContinue) {
      v.write(remaining!, v.or(v.read(remaining!), v.read(continued)));
      v.write(continued, v.zero);
      this.carryUniformPhis(edgeTarget(loop.body));
    }
    if (loop.continueList !== null) this.readPhis(loop.continueList.first);
  }

  private endLoop(): void {
    const { t } = this;
    const { v, masks } = t;
    const { outer, loop, exits, remaining, hasSubset, isNarrowed } = this.innermost!;
    if (remaining !== null && (!isNarrowed || exits & Exit.Continue)) v.filter('narrow', v.read(remaining));
    if (!(exits & Exit.Continue)) v.mark('latch');
    v.mark('end');
    if (hasSubset) v.mark('end');
    if (remaining !== null) masks.endLevel();
    this.innermost = outer;
    this.readPhis(loop.next);
    // Where all lanes leave together, a value is still where it was. Its variable is then never read, and goes.
    for (const phi of exits & Exit.PartialBreak ? [] : loop.next.phis()) {
      const sole = soleIncomingValue(phi);
      if (sole !== null) t.define(phi, t.wordsOf(sole));
    }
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
    if (!jump.divergent) v.mark(op === Op.jump_break ? 'break' : 'continue');
    else {
      const { continued } = this.innermost!;
      if (op === Op.jump_continue) v.write(continued, v.or(v.read(continued), masks.current));
      masks.leave('iteration');
    }
  }

  /** Gives the phis at the end of an edge of the innermost loop their values. */
  private takeEdge(edge: Edge): void {
    const { v, masks } = this.t;
    const { loop, exits, exitPhis } = this.innermost!;
    const target = edgeTarget(edge);
    const isShared = edge !== loop && edge !== loop.continueList;
    const isPartial = isShared && (exits & (target === loop.next ? Exit.PartialBreak : Exit.PartialContinue)) !== 0;
    for (const phi of target.phis()) {
      const value = phi.labelled(edge)!;
      // Even an undef is written on entry: a slot is kept between iterations only if it is touched outside the loop.
      const isIdle = value.op === Op.undef && edge !== loop;
      if (isIdle || value === exitPhis.presumed.get(phi) || (isPartial && !phi.divergent)) continue;
      const isMasked = isPartial || (edge !== loop && exitPhis.heirs.has(phi));
      this.writePhi(phi, value, isMasked ? masks.current : v.ones);
    }
  }

  /** A uniform phi gets the same value on every edge, and must keep the old one until all lanes have taken theirs. */
  private carryUniformPhis(block: Block): void {
    for (const phi of block.phis()) if (!phi.divergent) this.writePhi(phi, soleIncomingValue(phi)!, this.t.v.ones);
  }

  private writePhi(phi: Instr, value: Value, lanes: Node): void {
    const { v } = this.t;
    const words = this.t.wordsOf(value);
    this.variablesOf(phi).forEach((variable, i) => {
      v.write(variable, lanes === v.ones ? words[i] : v.select(lanes, words[i], v.read(variable)));
    });
  }

  private readPhis(block: Block): void {
    const { t } = this;
    for (const phi of block.phis()) {
      t.define(
        phi,
        this.variablesOf(phi).map((variable) => t.v.read(variable)),
      );
    }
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
