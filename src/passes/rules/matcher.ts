/** Matches rules against instructions, through swizzles, and builds their replacements. */
import { resultType } from '../../ir/algebra.ts';
import { encodeFloat, encodeInt } from '../../ir/bits.ts';
import type { Builder } from '../../ir/builder.ts';
import { Flag, type Instr, type Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import { FREE, type Opcode, TIED, Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { componentOf, compose, type Swizzle, widthOf } from '../../ir/swizzle.ts';
import { numericType, withBits } from '../../ir/types.ts';
import { rewriteDeeply } from '../pass.ts';
import type { Rule, Term } from './parse.ts';
import type { Binding, RuleSet } from './rule-set.ts';

export interface RuleOptions {
  /** Allows rewrites that change float results by more than rounding, or that assume no NaN and no infinity. */
  fastMath?: boolean;
  /** Whether a rewrite may make this operation. It is asked with the bit size of what is replaced. */
  allows?: (op: Opcode, bits: number) => boolean;
}

export class Matcher {
  private readonly fastMath: boolean;
  private readonly allows: RuleOptions['allows'];
  private readonly bindings: Binding[] = [];
  /** A bit for each variable that is bound. */
  private bound = 0;
  /** The flags that any matched instruction has, and those that all of them have. */
  private anyFlags = 0;
  private allFlags = 0;

  constructor(
    private readonly rules: RuleSet,
    { fastMath = false, allows }: RuleOptions = {},
  ) {
    this.fastMath = fastMath;
    this.allows = allows;
  }

  /** Builds, before `instr`, what the first matching rule makes of it. The caller does the replacing. */
  rewrite(b: Builder, instr: Instr): Value | null {
    for (let each = this.rules.candidates(instr, this.fastMath); each !== null; each = each.next) {
      this.bound = this.anyFlags = 0;
      this.allFlags = Flag.Relaxed;
      if (this.match(each.pattern, instr, instr.type.components) && this.applies(each.rule, instr)) {
        return this.replace(b, instr, each.rule.replacement);
      }
    }
    return null;
  }

  private replace(b: Builder, instr: Instr, replacement: Term): Value {
    const { type } = instr;
    b.replacing(instr).flags = (this.anyFlags & (Flag.Exact | Flag.NonUniform | Flag.NanAware)) | this.allFlags;
    const built = this.build(b, replacement, type.bits);
    if (replacement.op !== null && built.type.shape === type.shape) built.type = type;
    const result = built.type.components < type.components ? b.splat(built, type.components) : built;
    return result.isConstant && result.type.columns === 1 ? b.constant(type, result.constant) : result;
  }

  private match(term: Term, def: Value, swizzle: Swizzle): boolean {
    if (term.bits !== 0 && term.bits !== def.type.bits) return false;
    if (term.op === null) return term.variable < 0 ? isNumber(def, swizzle, term) : this.bind(term, def, swizzle);
    if (def.op !== term.op || def.arity !== term.sources.length || (term.onlyUse && !def.hasOneUse)) return false;
    const perComponent = def.op.has(Trait.PerComponent);
    if (!perComponent && swizzle !== def.type.components) return false;
    this.anyFlags |= def.flags;
    this.allFlags &= def.flags;
    for (let i = 0; i < def.arity; i++) {
      const use = def.use(i);
      const read = perComponent && def.op.input(i).width === TIED ? compose(use.swizzle, swizzle) : use.swizzle;
      if (!this.match(term.sources[i], use.def, read)) return false;
    }
    return true;
  }

  private bind({ variable, onlyConstant }: Term, def: Value, swizzle: Swizzle): boolean {
    if (onlyConstant && !def.isConstant) return false;
    while (variable >= this.bindings.length) this.bindings.push({ def, swizzle });
    const binding = this.bindings[variable];
    if (this.bound & (1 << variable)) return binding.def === def && binding.swizzle === swizzle;
    this.bound |= 1 << variable;
    binding.def = def;
    binding.swizzle = swizzle;
    return true;
  }

  private applies({ exactness, conditions, replacement }: Rule, instr: Instr): boolean {
    if (exactness !== 'exact' && this.anyFlags & Flag.Exact) return false;
    const { bindings } = this;
    for (const { name, variables } of conditions) {
      if (!this.rules.conditions[name](bindings[variables[0]], bindings[variables[variables.length - 1]])) return false;
    }
    return this.allows === undefined || this.isAllowed(replacement, instr.type.bits);
  }

  private isAllowed({ op, sources }: Term, bits: number): boolean {
    return op === null || (this.allows!(op, bits) && sources.every((source) => this.isAllowed(source, bits)));
  }

  /** @param bits The size that the result must have, or 0 if it may choose. */
  private build(b: Builder, term: Term, bits: number): Value {
    const { op, sources } = term;
    if (term.variable >= 0) {
      const { def, swizzle } = this.bindings[term.variable];
      return b.swizzle(def, term.swizzle === 0 ? swizzle : compose(swizzle, term.swizzle));
    }
    const size = term.bits || (term.bitsOf >= 0 ? this.bindings[term.bitsOf].def.type.bits : bits);
    if (op === null) {
      const base = term.isFloat ? 'float' : size === 1 ? 'bool' : 'int';
      return b.literal(numericType(base, size || 32), term.value);
    }
    // Numbers come last, since they take their size from the other sources.
    let tied = op.output.bits === TIED ? size : 0;
    const values = new Array<Value>(sources.length);
    for (const numbers of [false, true]) {
      sources.forEach((source, i) => {
        if (numbers !== source.isNumber) return;
        const input = op.input(i);
        values[i] = this.build(b, source, input.bits === TIED ? tied : input.bits === FREE ? 0 : input.bits);
        if (input.bits === TIED) tied = values[i].type.bits;
      });
    }
    const [x, y, z, w] = values;
    if (op === Op.vec) return b.vec(values);
    if (op === Op.bitcast) return b.bitcast(x, size || 32);
    if (op.output.bits !== FREE) return b.alu(op, x, y, z, w);
    if (op.output.base !== 'bool') return b.convert(op, x, size || 32);
    return b.emit(op, withBits(resultType(op, x.type, y?.type), size || 1), x, y);
  }
}

function isNumber(def: Value, swizzle: Swizzle, { value, isFloat, bits32 }: Term): boolean {
  if (!def.isConstant || def.type.columns > 1 || (isFloat && def.type.bits < 16)) return false;
  const bits = def.type.bits === 32 ? bits32 : (isFloat ? encodeFloat : encodeInt)(value, def.type.bits);
  for (let channel = widthOf(swizzle) - 1; channel >= 0; channel--) {
    if (def.constant[componentOf(swizzle, channel)] !== bits) return false;
  }
  return true;
}

/** Applies rules to the ALU instructions that pass the filter, and to what they build, until none matches. */
export function applyRules(
  module: Module,
  rules: RuleSet,
  options: RuleOptions & { filter?: (instr: Instr) => boolean } = {},
): boolean {
  const matcher = new Matcher(rules, options);
  return rewriteDeeply(
    module,
    (b, instr) => instr.op.kind === 'alu' && (options.filter?.(instr) ?? true) && matcher.rewrite(b, instr),
  );
}
