/**
 * A table of rules, indexed for matching. The rules of an opcode are parsed when it is first met, so a table costs
 * nothing to load. They are then sorted by the opcodes that they need in the first two sources, and most
 * instructions find an empty list.
 */
import type { Instr, Use, Value } from '../../ir/instr.ts';
import { OPCODES, Opcode, Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { componentOf, type Swizzle } from '../../ir/swizzle.ts';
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

/** One ordering of a rule's pattern, in a list of those that are worth trying. */
export class Candidate {
  constructor(
    readonly rule: Rule,
    readonly pattern: Term,
    readonly next: Candidate | null,
  ) {}
}

/** The class, and its place, of a constant that is none of the numbers that rules name. Most constants are. */
const OTHER_CONSTANT = 1;

/** What the index knows of a source: its opcode, or null if no rule asks for that. */
type SourceClass = Opcode | typeof OTHER_CONSTANT | null;

function mayMatch(term: Term | undefined, source: SourceClass): boolean {
  if (term === undefined) return true;
  if (term.op !== null) return source === term.op;
  if (term.isNumber) return source === Op.constant;
  return !term.onlyConstant || source === Op.constant || source === OTHER_CONSTANT;
}

class OpcodeRules {
  /** By opcode index: its place among the classes. */
  private readonly classes = new Uint8Array(OPCODES.length);
  private readonly classCount: number;
  /** The 32-bit numbers that the first two sources are compared with. */
  private readonly numbers: Uint32Array;
  /** By the classes of the first two sources. */
  private readonly lists: (Candidate | null)[];

  constructor(texts: string[]) {
    const all = texts.map(parseRule).flatMap((rule) => orderings(rule.pattern).map((pattern) => ({ rule, pattern })));
    const terms = all.flatMap(({ pattern }) => pattern.sources.slice(0, 2));
    const classes = [...new Set<SourceClass>([null, OTHER_CONSTANT, Op.constant, ...terms.map(({ op }) => op)])];
    classes.forEach((op, i) => {
      if (op instanceof Opcode) this.classes[op.index] = i;
    });
    this.classCount = classes.length;
    this.numbers = Uint32Array.from(
      new Set(terms.filter(({ isNumber }) => isNumber).map(({ bits32 }) => Number(bits32))),
    );
    this.lists = classes.flatMap((first) => {
      const some = all.filter(({ pattern }) => mayMatch(pattern.sources[0], first));
      return classes.map((second) =>
        some
          .filter(({ pattern }) => mayMatch(pattern.sources[1], second))
          .reduceRight<Candidate | null>((next, { rule, pattern }) => new Candidate(rule, pattern, next), null),
      );
    });
  }

  candidates(instr: Instr): Candidate | null {
    const second = instr.arity > 1 ? this.classOf(instr.use(1)) : 0;
    return this.lists[this.classOf(instr.use(0)) * this.classCount + second];
  }

  private classOf({ def, swizzle }: Use): number {
    if (def.op !== Op.constant || def.type.bits !== 32) return this.classes[def.op.index];
    const bits = def.constant[componentOf(swizzle, 0)];
    const { numbers } = this;
    for (let i = 0; i < numbers.length; i++) if (numbers[i] === bits) return this.classes[def.op.index];
    return OTHER_CONSTANT;
  }
}

function groupByRoot(rules: readonly string[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const text of rules) {
    const [root] = /\w+/.exec(text)!;
    if (groups.get(root)?.push(text) === undefined) groups.set(root, [text]);
  }
  return groups;
}

export class RuleSet {
  private byRoot: Map<string, string[]> | null = null;
  /** By opcode index, without and with fast math; undefined until the opcode is met. */
  private readonly byOpcode: (OpcodeRules | null | undefined)[] = new Array(2 * OPCODES.length).fill(undefined);

  /** @param rules In the form that parse.ts describes. The first one that matches is applied. */
  constructor(
    readonly rules: readonly string[],
    readonly conditions: Readonly<Record<string, Condition>> = {},
  ) {}

  /** The rules that might match an instruction with at least one source. */
  candidates(instr: Instr, fastMath: boolean): Candidate | null {
    const at = 2 * instr.op.index + (fastMath ? 1 : 0);
    let rules = this.byOpcode[at];
    if (rules === undefined) rules = this.byOpcode[at] = this.rulesOf(instr.op, fastMath);
    return rules === null ? null : rules.candidates(instr);
  }

  private rulesOf({ name }: Opcode, fastMath: boolean): OpcodeRules | null {
    this.byRoot ??= groupByRoot(this.rules);
    const texts = this.byRoot.get(name)?.filter((text) => fastMath || !text.startsWith('!')) ?? [];
    return texts.length > 0 ? new OpcodeRules(texts) : null;
  }
}
