/**
 * A table of rules, indexed for matching. The rules of an opcode are parsed when it is first met, so a table costs
 * nothing to load. They are then sorted by the opcodes that they need in the first two sources, and most
 * instructions find an empty list.
 */
import type { Instr, Value } from '../../ir/instr.ts';
import { OPCODES, type Opcode, Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import type { Swizzle } from '../../ir/swizzle.ts';
import { parseRule, type Rule, Term } from './parse.ts';

/** What a variable matched. */
export interface Binding {
  def: Value;
  swizzle: Swizzle;
}

/** A test of one or two variables. */
export type Condition = (a: Binding, b: Binding) => boolean;

/** The pattern in each order of its commutative sources, so that matching never backtracks. */
function orderings(term: Term): Term[] {
  if (term.op === null) return [term];
  let lists: Term[][] = [[]];
  for (const source of term.sources) {
    const choices = orderings(source);
    lists = lists.flatMap((list) => choices.map((choice) => [...list, choice]));
  }
  if (term.op.has(Trait.Commutative)) lists.push(...lists.map(([a, b, ...rest]) => [b, a, ...rest]));
  return lists.map((sources) => Object.assign(new Term(), term, { sources }));
}

/** The opcode that a source must have to match; null for any. */
function demandOf(term: Term | undefined): Opcode | null {
  if (term === undefined) return null;
  return term.op ?? (term.variable < 0 || term.onlyConstant ? Op.constant : null);
}

class OpcodeRules {
  /** By opcode index: 0, or the place in `demands` of an opcode that some rule asks for. */
  private readonly classes: Uint8Array;
  private readonly classCount: number;
  private readonly lists: Rule[][];

  constructor(texts: string[]) {
    const rules = texts
      .map(parseRule)
      .flatMap((rule) => orderings(rule.pattern).map((pattern) => ({ ...rule, pattern })));
    const asked = rules.flatMap(({ pattern }) => pattern.sources.slice(0, 2).map(demandOf));
    const demands = [...new Set([null, ...asked])];
    this.classes = new Uint8Array(OPCODES.length);
    this.classCount = demands.length;
    for (let i = 1; i < demands.length; i++) this.classes[demands[i]!.index] = i;
    const fits = ({ pattern }: Rule, source: number, op: Opcode | null): boolean =>
      (demandOf(pattern.sources[source]) ?? op) === op;
    this.lists = demands.flatMap((first) => {
      const some = rules.filter((rule) => fits(rule, 0, first));
      return demands.map((second) => some.filter((rule) => fits(rule, 1, second)));
    });
  }

  candidates(instr: Instr): Rule[] {
    const second = instr.arity > 1 ? this.classes[instr.src(1).op.index] : 0;
    return this.lists[this.classes[instr.src(0).op.index] * this.classCount + second];
  }
}

const NO_RULES: Rule[] = [];

export class RuleSet {
  /** By opcode index; undefined until the opcode is met. */
  private readonly byOpcode: (OpcodeRules | null | undefined)[] = new Array(OPCODES.length).fill(undefined);

  /** @param rules In the form that parse.ts describes. The first one that matches is applied. */
  constructor(
    readonly rules: readonly string[],
    readonly conditions: Readonly<Record<string, Condition>> = {},
  ) {}

  /** The rules that might match an instruction with at least one source. */
  candidates(instr: Instr): Rule[] {
    let rules = this.byOpcode[instr.op.index];
    if (rules === undefined) {
      const root = new RegExp(`^[~!]?${instr.op.name}[@(]`);
      const texts = this.rules.filter((text) => root.test(text));
      rules = texts.length > 0 ? new OpcodeRules(texts) : null;
      this.byOpcode[instr.op.index] = rules;
    }
    return rules === null ? NO_RULES : rules.candidates(instr);
  }
}
