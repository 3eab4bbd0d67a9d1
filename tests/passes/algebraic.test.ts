/** Builds each rule's pattern, lets the matcher rewrite it, and evaluates both on many values. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as ir from '../../src/ir/index.ts';
import { ALGEBRAIC_RULES } from '../../src/passes/opt/algebraic.ts';
import { Matcher } from '../../src/passes/rules/matcher.ts';
import { parseRule } from '../../src/passes/rules/parse.ts';
import { RuleSet } from '../../src/passes/rules/rule-set.ts';

const { Op } = ir;
const TAME = [0.25, 0.5, 1, 1.5, 2, 3, 7.25];
const FLOATS = [...TAME, ...TAME.map((x) => -x), 0, -0];
const WILD = [...FLOATS, Number.NaN, Infinity, -Infinity, 1e38, 1e-40];
const INTEGERS = [0, 1, 2, 3, 4, 7, 8, 15, 255, -1, -2, 2 ** 31 - 1, -(2 ** 31)];

/** Builds a pattern with random leaves. Variables are parameters, sometimes behind something with a known range. */
function instantiate(rule, random) {
  const module = new ir.Module();
  const b = new ir.Builder(module.addFunction('f'));
  const pick = (choices) => choices[random() % choices.length];
  const floats = { exact: WILD, inexact: FLOATS, fastMath: TAME }[rule.exactness];
  const inputs = new Map();
  const variables = [];
  const datum = (type) => {
    const choices = type.base === 'float' ? floats : type.bits === 1 ? [0, 1] : INTEGERS;
    return ir.evaluator.literal(type, ...Array.from({ length: type.components * type.columns }, () => pick(choices)));
  };
  const leaf = (term, type) => {
    if (term.onlyConstant) return b.constant(type, datum(type).constant);
    const param = b.fn.addParam('', type);
    inputs.set(param, datum(type));
    if (rule.conditions.length === 0 || type.columns > 1) return param;
    return type.base === 'float'
      ? pick([() => b.fsat(param), () => b.fabs(param), () => param])()
      : b.iand(param, pick([1, 3, -1]));
  };
  const build = (term, wanted) => {
    const isFloat = term.isFloat || wanted.base === 'float';
    const bits = term.bits || wanted.bits;
    const type = ir.numericType(
      bits === 1 ? 'bool' : isFloat ? 'float' : 'uint',
      bits,
      wanted.components,
      wanted.columns,
    );
    if (term.variable >= 0) {
      variables[term.variable] ??= leaf(term, type);
      return variables[term.variable];
    }
    if (term.op === null) return b.literal(type, term.value);
    const { op } = term;
    const sources = term.sources.map((source, i) => {
      const { base, width, matrix } = op.input(i);
      const isTied = op.input(i).bits === ir.TIED && op.output.bits === ir.TIED;
      const size =
        base === 'bool' ? 1 : isTied ? type.bits : op === Op.bitcast ? 96 - type.bits : term.sources[0].bits || 32;
      const components = op === Op.bitcast ? 64 / size : width === ir.TIED ? type.components : width > 0 ? width : 2;
      return build(
        source,
        ir.numericType(base === 'any' ? type.base : base === 'float' ? base : 'uint', size, components, matrix ? 2 : 1),
      );
    });
    const isTold = op.output.bits === ir.FREE && op.output.base !== 'bool';
    return isTold ? b.emit(op, type, ...sources) : b.alu(op, ...sources);
  };
  const { output } = rule.pattern.op;
  const base = output.base === 'float' || /\d\.\d|flt/.test(rule.text) ? 'float' : 'uint';
  const isLogical = output.base === 'bool' || /^!?inot\(\w+\?/.test(rule.text);
  const components = rule.pattern.op === Op.bitcast ? 64 / rule.pattern.bits : output.width > 0 ? output.width : 2;
  const root = build(rule.pattern, ir.numericType(base, isLogical ? 1 : 32, components));
  return { b, root, inputs };
}

function run(value, inputs) {
  if (value.op.kind !== 'alu') return inputs.get(value) ?? value;
  const sources = value.sources().map(({ def, swizzle }) => ir.swizzleDatum(run(def, inputs), swizzle));
  return { type: value.type, constant: ir.evaluate(value.op, value.type, sources, value.imm) };
}

function expectAgreement(rule, before, after) {
  if (rule.exactness === 'exact' || before.type.base !== 'float') {
    expect(after.constant).toEqual(before.constant);
    return;
  }
  before.constant.forEach((bits, i) => {
    const [was, is] = [bits, after.constant[i]].map((word) => ir.decodeFloat(word, 32));
    if (Number.isFinite(was)) expect(Math.abs(is - was)).toBeLessThanOrEqual(1e-5 * Math.max(1, Math.abs(was)));
  });
}

test.each(ALGEBRAIC_RULES.rules)('%s', (text) => {
  const rule = parseRule(text);
  const matcher = new Matcher(new RuleSet([text], ALGEBRAIC_RULES.conditions), { fastMath: true });
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed: 7, numRuns: 997 });
  let next = 0;
  let matches = 0;
  for (let trial = 0; trial < 3000 && matches < 25; trial++) {
    const { b, root, inputs } = instantiate(rule, () => numbers[next++ % numbers.length] + trial);
    const result = matcher.rewrite(b, root);
    if (result === null) continue;
    matches++;
    ir.validate(b.module);
    expect(result.type.shape).toBe(root.type.shape);
    expectAgreement(rule, run(root, inputs), run(result, inputs));
  }
  expect(matches).toBeGreaterThan(0);
});
