/** Calls of declared and built-in functions, and the rule that pointer arguments do not alias. */
import type { Datum } from '../../../../ir/bits.ts';
import { evaluator } from '../../../../ir/evaluate.ts';
import { BUILTINS } from '../builtins/all.ts';
import type { Builtin } from '../builtins/builtin.ts';
import { type Constant, fromDatum, toDatum } from '../constants.ts';
import { type Declaration, Expr, type Expression, Phase } from '../syntax/tree.ts';
import { partType } from '../types.ts';
import { type Checker, type FunctionFacts, latestPhase, Severity, Touch } from './checker.ts';
import { checkConstructor } from './constructors.ts';
import { checkValue } from './expressions.ts';
import { isPredeclaredType, predeclaredTypeNames } from './type-names.ts';

export function checkCall(c: Checker, node: Expression): void {
  const { text } = node.word;
  const declaration = c.lookUp(node);
  const builtin = declaration === null ? BUILTINS.get(text) : undefined;
  if (declaration === null && builtin === undefined && !isPredeclaredType(text)) {
    c.unknown(node, 'function', [...BUILTINS.keys(), ...predeclaredTypeNames()]);
  }
  for (const arg of node.args) checkValue(c, arg);
  if (builtin !== undefined) checkBuiltinCall(c, node, builtin);
  else if (declaration === null || declaration.kind === 'struct' || declaration.kind === 'alias') {
    checkConstructor(c, node);
  } else if (declaration.kind === 'function') checkFunctionCall(c, node, declaration);
  else {
    c.fail(node, `the ${declaration.kind} '${text}' cannot be called`, [
      { span: declaration.span, message: 'it is declared here' },
    ]);
  }
}

function checkBuiltinCall(c: Checker, node: Expression, builtin: Builtin): void {
  const { text } = node.word;
  if (node.template.length > 0 && text !== 'bitcast') c.fail(node, `'${text}' takes no template arguments`);
  if (builtin.collective === 'subgroup') c.requireExtension(node, 'subgroups', `'${text}'`);
  node.kind = Expr.Builtin;
  node.builtin = builtin;
  node.phase = builtin.compute === null ? Phase.Runtime : latestPhase(node.args);
  node.type = builtin.resolve(c, node);
  if (!c.isUnevaluated) builtin.validate?.(c, node);
  if (builtin.stages !== null) c.restrictStages(node, `'${text}'`, builtin.stages);
  if (builtin.touch !== Touch.Mention) c.touch(node.args[0].root!, builtin.touch);
  if (builtin.collective !== null) noteCollective(c, node, builtin);
  if (node.phase === Phase.Constant) c.fold(node, node.type, () => foldBuiltin(node, builtin));
}

function noteCollective(c: Checker, node: Expression, { collective, uniformArgument }: Builtin): void {
  node.op = collective === 'barrier' ? Severity.Error : c.filters[collective!];
  if (node.op === Severity.Off || c.facts === null) return;
  c.facts.isCollective = true;
  if (c.isConditional || uniformArgument >= 0) c.facts.needsAnalysis = true;
}

function foldBuiltin(node: Expression, builtin: Builtin): Constant {
  const args = node.args.map((arg) => toDatum(arg.constant!, arg.type));
  const result = (builtin.fold ?? builtin.compute<Datum>)!(evaluator, args, node);
  if (!Array.isArray(result)) return fromDatum(result, node.type);
  return result.map((member, i) => fromDatum(member, partType(node.type, i)));
}

function checkFunctionCall(c: Checker, node: Expression, callee: Declaration): void {
  const { args } = node;
  const { name, children: parameters } = callee;
  if (c.facts === null) c.fail(node, `'${name}' can only be called inside a function`);
  if (callee.stage !== null) c.fail(node, `'${name}' is an entry point, which cannot be called`);
  if (node.template.length > 0) c.fail(node, `'${name}' takes no template arguments`);
  if (args.length !== parameters.length) {
    const takes = `${parameters.length} argument${parameters.length === 1 ? '' : 's'}`;
    c.fail(node, `'${name}' takes ${takes}, not ${args.length}`, [
      { span: callee.span, message: 'it is declared here' },
    ]);
  }
  for (let i = 0; i < args.length; i++) {
    const type = parameters[i].type!;
    if (args[i].type !== type) c.convert(args[i], type, `the argument '${parameters[i].name}' of '${name}'`);
  }
  node.type = callee.type!;
  inherit(c.facts, callee);
  if (callee.facts!.isCollective && c.isConditional) c.facts.needsAnalysis = true;
  if (args.some(({ type }) => type.kind === 'pointer')) checkAliasing(c, node, callee);
}

function inherit(facts: FunctionFacts, callee: Declaration): void {
  if (facts.callees.has(callee)) return;
  const { touches, barred, isCollective, needsAnalysis } = callee.facts!;
  facts.callees.add(callee);
  for (const [root, touch] of touches) if (root.isGlobal) facts.touch(root, touch);
  for (const [stage, reason] of barred ?? []) facts.bar(stage, reason);
  facts.isCollective ||= isCollective;
  facts.needsAnalysis ||= needsAnalysis;
}

/** A callee may not write a variable by one name and use it by another. */
function checkAliasing(c: Checker, { args }: Expression, callee: Declaration): void {
  const { touches } = callee.facts!;
  const throughEarlier = new Map<Declaration, Touch>();
  args.forEach((arg, i) => {
    const touch = touches.get(callee.children[i]);
    if (arg.type.kind !== 'pointer' || !touch) return;
    const root = arg.root!;
    const clashes = (other: Touch | undefined): boolean => !!other && ((other | touch) & Touch.Write) !== 0;
    if (clashes(throughEarlier.get(root))) {
      c.fail(arg, `two arguments point into '${root.name}', and '${callee.name}' writes through one of them`);
    }
    if (clashes(touches.get(root))) {
      c.fail(
        arg,
        `this points into '${root.name}', which '${callee.name}' also uses by name, and one of the two is a write`,
      );
    }
    throughEarlier.set(root, (throughEarlier.get(root) ?? Touch.Mention) | touch);
    c.touch(root, touch);
  });
}
