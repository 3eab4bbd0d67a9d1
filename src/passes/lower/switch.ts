/**
 * Replaces each switch by a balanced tree of ifs. If a case breaks early, the tree stands in a loop that runs once.
 *
 *     switch %i {                    if 0 <= %i <= 2 {
 *       case 0 { A }                   if %i < 1 { A } else { B }
 *       case 1, 2 { B }        →     } else {
 *       default { C }                  C
 *     }                              }
 */
import { Builder } from '../../ir/builder.ts';
import { type CfList, collectJumps, type Edge, edgeTarget, type Switch } from '../../ir/control-flow.ts';
import { beforeConstruct, endOfList } from '../../ir/cursor.ts';
import { deleteConstruct, extractList, reinsert, removeJump } from '../../ir/edit.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { BOOL, withBase } from '../../ir/types.ts';
import { constructsOf } from '../../ir/walk.ts';
import { eachFunction } from '../pass.ts';
import { repairFunction } from '../repair-ssa.ts';

interface Arm {
  readonly list: CfList;
  /** Signed, in rising order. */
  readonly values: bigint[];
}

/** What the phis after the switch take from some part of the tree; null if it never gets there. */
type Results = Value[] | null;

const rising = (a: bigint, b: bigint): number => (a < b ? -1 : 1);

class SwitchLowering {
  private readonly phis: Instr[];
  /** What each edge brings the phis. They leave their block meanwhile, or every edit would search all their sources. */
  private readonly arriving = new Map<Edge, Value[]>();

  constructor(
    private readonly b: Builder,
    private readonly node: Switch,
  ) {
    this.phis = node.next.phis();
    for (const phi of this.phis) {
      for (const { label, def } of phi.sources()) this.broughtBy(label as Edge).push(def);
      phi.remove();
    }
  }

  run(): void {
    const { b, node, phis } = this;
    b.span = node.test.span;
    for (const list of node.lists) this.dropFinalBreak(list);
    const breaksEarly = this.jumps(Op.jump_break).length > 0;
    // The only case would stand in no if, and nothing may follow a jump in its block.
    const jumpsInPlace = this.arms().length === 0 && node.lists.some(({ last }) => last.jump !== null);
    b.at(beforeConstruct(node));
    const results = breaksEarly || jumpsInPlace ? this.insideLoop() : this.tree();
    for (const [i, phi] of phis.entries()) {
      const result = results?.[i] ?? b.undef(phi.type);
      if (result.name === '' && !result.floats) result.name = phi.name;
      phi.replaceUses(result);
    }
    deleteConstruct(node);
  }

  private broughtBy(edge: Edge): Value[] {
    if (!this.arriving.has(edge)) this.arriving.set(edge, []);
    return this.arriving.get(edge)!;
  }

  private jumps(op: typeof Op.jump_break): Instr[] {
    const jumps: Instr[] = [];
    for (const list of this.node.lists) collectJumps(list, op, jumps);
    return jumps;
  }

  private dropFinalBreak(list: CfList): void {
    const { jump } = list.last;
    if (jump?.op !== Op.jump_break) return;
    this.arriving.set(list, this.broughtBy(jump));
    removeJump(jump);
  }

  /** Every way out of the cases becomes a break from the new loop. A continue goes on from there, under a flag. */
  private insideLoop(): Results {
    const { b, node, phis } = this;
    for (const list of node.lists.filter(({ last }) => last.jump === null)) {
      this.arriving.set(b.enter(list).break(), this.broughtBy(list));
    }
    const continues = this.jumps(Op.jump_continue);
    const carriers = continues.length === 0 ? [] : edgeTarget(continues[0]).phis();
    const exits = this.jumps(Op.jump_break).map((jump) => ({
      jump,
      sources: [...this.broughtBy(jump), ...carriers.map(({ type }) => b.undef(type)), b.bool(false)],
    }));
    for (const jump of continues) {
      const sources = [
        ...phis.map(({ type }) => b.undef(type)),
        ...carriers.map((phi) => phi.labelled(jump)!),
        b.bool(true),
      ];
      b.moveTo(jump.block!, null);
      removeJump(jump);
      exits.push({ jump: b.break(), sources });
    }

    const loop = b.at(beforeConstruct(node)).pushLoop();
    this.tree();
    // Nothing reaches the end of the body, but the loop should not seem to repeat.
    if (!b.hasJumped) exits.push({ jump: b.break(), sources: [] });
    const types = [...phis, ...carriers].map(({ type }) => type).concat(continues.length > 0 ? BOOL : []);
    const merged = types.map((type, i) => {
      const phi = b.phi(loop.next, type);
      for (const { jump, sources } of exits) phi.addSource(sources[i] ?? b.undef(type), type.components, jump);
      return phi;
    });
    if (continues.length > 0) {
      b.leave(loop).if(merged.at(-1)!, () => {
        const jump = b.continue();
        for (const [i, phi] of carriers.entries()) phi.setLabelled(jump, merged[phis.length + i]);
      });
    }
    return merged;
  }

  private armOf(index: number): Arm {
    const { cases, lists, condition } = this.node;
    const values = cases[index].values.map((value) => BigInt.asIntN(condition.type.bits, BigInt(value)));
    return { list: lists[index], values: values.sort(rising) };
  }

  /** Those that a value can choose, without the default. */
  private arms(): Arm[] {
    return this.node.cases.flatMap(({ isDefault, values }, i) =>
      isDefault || values.length === 0 ? [] : this.armOf(i),
    );
  }

  private tree(): Results {
    const fallback = this.armOf(this.node.cases.findIndex(({ isDefault }) => isDefault));
    const arms = this.arms();
    if (arms.length === 0) return this.among([fallback]);
    arms.sort((x, y) => rising(x.values[0], y.values[0]));
    return this.choose(this.isOneOf(arms), arms, [fallback]);
  }

  /** Runs the one arm that matches, given that one does. */
  private among(arms: Arm[]): Results {
    const { b } = this;
    if (arms.length === 1) {
      const [{ list }] = arms;
      const results = list.last.jump === null ? this.broughtBy(list) : null;
      b.at(reinsert(extractList(list), b.cursor));
      return results;
    }
    const [low, high] = [arms.slice(0, arms.length >> 1), arms.slice(arms.length >> 1)];
    const boundary = high[0].values[0];
    const isBelow = low.every(({ values }) => values.at(-1)! < boundary);
    return this.choose(isBelow ? b.ilt(this.node.condition, this.constant(boundary)) : this.isOneOf(low), low, high);
  }

  private choose(condition: Value, thenArms: Arm[], elseArms: Arm[]): Results {
    const { b } = this;
    const node = b.pushIf(condition);
    const first = this.among(thenArms);
    b.at(endOfList(node.elseList));
    const second = this.among(elseArms);
    b.leave(node);
    if (first === null && second === null) return null;
    return this.phis.map(({ type }, i) => {
      const open = node.lists.filter(({ last }) => last.jump === null);
      const sources = open.map((list): [Edge, Value] => [list, [first, second][list.index]?.[i] ?? b.undef(type)]);
      return b.phi(node.next, type, ...sources);
    });
  }

  /** Tests the selector against each run of consecutive values. */
  private isOneOf(arms: Arm[]): Value {
    const { b } = this;
    const { condition } = this.node;
    const runs: [bigint, bigint][] = [];
    for (const value of arms.flatMap(({ values }) => values).sort(rising)) {
      if (runs.at(-1)?.[1] === value - 1n) runs.at(-1)![1] = value;
      else runs.push([value, value]);
    }
    const tests = runs.map(([first, last]) =>
      first === last
        ? b.ieq(condition, this.constant(first))
        : b.iand(b.ige(condition, this.constant(first)), b.ige(this.constant(last), condition)),
    );
    return tests.reduce((x, y) => b.ior(x, y));
  }

  private constant(value: bigint): Value {
    return this.b.literal(withBase(this.node.condition.type, 'int'), value);
  }
}

/** Replaces each switch by a balanced tree of ifs. `keepsWords` leaves those on 32-bit integers. */
export function lowerSwitch(module: Module, { keepsWords = false }: { keepsWords?: boolean } = {}): boolean {
  return eachFunction(module, (fn) => {
    const switches = constructsOf(fn.body)
      .filter((node) => node.kind === 'switch')
      .filter(({ condition }) => !keepsWords || condition.type.bits !== 32);
    const b = new Builder(fn);
    for (const node of switches) new SwitchLowering(b, node).run();
    // Unreachable blocks count for dominance, and the tree has new ones.
    if (switches.length > 0) repairFunction(fn);
    return switches.length > 0;
  });
}
