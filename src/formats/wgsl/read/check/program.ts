/** Checks the module-scope declarations, each after those that it uses. */
import { alignUp } from '../../../../ir/layout.ts';
import { MAX_ENTRY_POINTS } from '../../../../ir/limits.ts';
import { dependencyOrder } from '../../../source/dependencies.ts';
import type { Reporter } from '../../../source/reporter.ts';
import { Behaviour, type Declaration, type Program } from '../syntax/tree.ts';
import { Holds, VOID, WgslType } from '../types.ts';
import { applyFilters, checkAttributes, checkDirectives, integerOf } from './attributes.ts';
import { Checker, FunctionFacts, WGSL_STAGES } from './checker.ts';
import {
  checkIoAttributes,
  checkLocations,
  checkReach,
  checkSignature,
  checkWorkgroupSize,
  IO_ATTRIBUTES,
} from './interface.ts';
import { BodyChecker } from './statements.ts';
import { checkTypeLimits, typeNamed } from './type-names.ts';
import { checkUniformity } from './uniformity.ts';
import { checkValueDeclaration } from './values.ts';

const MAX_PARAMETERS = 255;
const MAX_MEMBERS = 16383;

const FUNCTION_ATTRIBUTES = [...WGSL_STAGES, 'workgroup_size', 'must_use', 'diagnostic'];
const MEMBER_ATTRIBUTES = [...IO_ATTRIBUTES, 'align', 'size'];

/** Throws every error of the program. If there is none, gives its declarations, each after those that it uses. */
export function checkProgram({ directives, declarations }: Program, reporter: Reporter): Declaration[] {
  const c = new Checker(reporter, declarations);
  reporter.recover(() => checkDirectives(c, directives));
  reporter.throwIfFailed();
  const { filters } = c;
  const order = dependencyOrder(
    declarations,
    ({ mentions }) => mentions!,
    ({ word }) => word.global,
    ({ word, span }, path) => reporter.fatal(span, `'${word.text}' depends on itself: ${path}`),
  );
  for (const declaration of order) {
    c.filters = filters;
    c.facts = null;
    c.isConditional = c.isUnevaluated = false;
    if (c.locals.length > 0) c.locals = [];
    reporter.recover(() => checkDeclaration(c, declaration));
  }
  reporter.throwIfFailed();
  checkUniformity(order, reporter);
  reporter.throwIfFailed();
  return order;
}

function checkDeclaration(c: Checker, declaration: Declaration): void {
  const { kind, attributes } = declaration;
  if (kind === 'function') checkFunction(c, declaration);
  else if (kind === 'struct' || kind === 'alias') {
    checkAttributes(c, attributes, `'${kind}'`, []);
    declaration.type = kind === 'struct' ? checkStruct(c, declaration) : typeNamed(c, declaration.typeName!);
  } else checkValueDeclaration(c, declaration);
}

function checkStruct(c: Checker, declaration: Declaration): WgslType {
  const struct = new WgslType('struct', declaration.name);
  const members = declaration.children;
  if (members.length > MAX_MEMBERS) c.fail(declaration, `a struct has at most ${MAX_MEMBERS} members`);
  struct.members = members;
  struct.valueCount = 0;
  let end = 0;
  members.forEach((member, i) => {
    if (struct.memberIndex(member.name) !== i) {
      c.fail(member, `'${struct.name}' has two members called '${member.name}'`);
    }
    const type = typeNamed(c, member.typeName!);
    const mayBeUnsized = i === members.length - 1 && type.kind === 'array';
    if (type.holds & (Holds.Opaque | Holds.OverrideArray)) c.fail(member.typeName!, `${type.name} cannot be a member`);
    if (type.holds & Holds.RuntimeArray && !mayBeUnsized) {
      c.fail(member.typeName!, 'an array without a size must be the last member of the outermost struct');
    }
    member.type = type;
    const { align, size } = member.attributes.length === 0 ? type : checkMemberAttributes(c, member, type);
    member.number = alignUp(end, align);
    end = member.number + size;
    struct.align = Math.max(struct.align, align);
    struct.depth = Math.max(struct.depth, type.depth + 1);
    struct.memberCount += 1 + type.memberCount;
    struct.valueCount += type.valueCount;
    struct.longestArray = Math.max(struct.longestArray, type.longestArray);
    struct.holds |= type.holds;
  });
  struct.size = alignUp(end, struct.align);
  checkLocations(c, members);
  return checkTypeLimits(c, declaration, struct);
}

function checkMemberAttributes(c: Checker, member: Declaration, type: WgslType): { align: number; size: number } {
  checkAttributes(c, member.attributes, 'a member', MEMBER_ATTRIBUTES);
  checkIoAttributes(c, member);
  const alignAttribute = member.attribute('align');
  const sizeAttribute = member.attribute('size');
  const align = alignAttribute === undefined ? type.align : integerOf(c, alignAttribute, type.align);
  if (align & (align - 1)) c.fail(alignAttribute!, `an alignment must be a power of two, but is ${align}`);
  if (sizeAttribute === undefined) return { align, size: type.size };
  if (type.holds & Holds.RuntimeArray) c.fail(sizeAttribute, "an array without a size cannot have '@size'");
  return { align, size: integerOf(c, sizeAttribute, type.size) };
}

function checkFunction(c: Checker, fn: Declaration): void {
  const { children: parameters, result } = fn;
  if (fn.attributes.length > 0) checkFunctionAttributes(c, fn);
  if (parameters.length > MAX_PARAMETERS) c.fail(fn, `a function has at most ${MAX_PARAMETERS} parameters`);
  for (const parameter of parameters) checkParameter(c, fn, parameter);
  if (result !== null) checkParameter(c, fn, result);
  if (fn.stage !== null) checkSignature(c, fn);
  fn.type = result?.type ?? VOID;
  fn.facts = c.facts = new FunctionFacts();
  c.locals.push(...parameters);
  const errorCount = c.reporter.errors.length;
  const behaviours = new BodyChecker(c, fn).check(fn.body!);
  if (result !== null && behaviours & Behaviour.Next && c.reporter.errors.length === errorCount) {
    c.fail(fn, `'${fn.name}' can reach its end without returning a value`);
  }
  if (fn.stage !== null) checkReach(c, fn);
}

function checkFunctionAttributes(c: Checker, fn: Declaration): void {
  checkAttributes(c, fn.attributes, 'a function', FUNCTION_ATTRIBUTES);
  applyFilters(c, fn.attributes);
  const stages = WGSL_STAGES.filter((stage) => fn.attribute(stage));
  if (stages.length > 1) c.fail(fn.attribute(stages[1])!, 'an entry point has only one stage');
  fn.stage = stages[0] ?? null;
  if (fn.stage !== null && ++c.entryCount > MAX_ENTRY_POINTS) {
    c.reporter.fatal(fn.span, `over ${MAX_ENTRY_POINTS} entry points`);
  }
  checkWorkgroupSize(c, fn);
  const mustUse = fn.attribute('must_use');
  if (mustUse && fn.result === null) c.fail(mustUse, "'@must_use' needs a function that returns a value");
}

/** A parameter, or the result. */
function checkParameter(c: Checker, fn: Declaration, parameter: Declaration): void {
  const { kind, attributes } = parameter;
  const type = typeNamed(c, parameter.typeName!);
  if (!type.isConstructible && (kind === 'result' || !(type.holds & Holds.Opaque))) {
    c.fail(parameter.typeName!, `${type.name} cannot be the type of a ${kind}`);
  }
  parameter.type = type;
  parameter.space = type.space;
  parameter.access = type.access;
  if (attributes.length === 0) return;
  if (fn.stage === null) checkAttributes(c, attributes, `the ${kind} of a function that is no entry point`, []);
  checkAttributes(c, attributes, `a ${kind}`, IO_ATTRIBUTES);
  checkIoAttributes(c, parameter);
}
