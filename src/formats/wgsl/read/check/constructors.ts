/** Value constructors and conversions: `vec3(x, 0, 1)`, `f32(i)`, `array(a, b)`, `Light()`. */
import { MAX_CONSTANT_VALUES } from '../../../../ir/limits.ts';
import { MAX_VALUE_BYTES } from '../../limits.ts';
import { type Constant, convertConstant, type Scalar, zeroOf } from '../constants.ts';
import { Expr, type Expression, Phase } from '../syntax/tree.ts';
import {
  ABSTRACT_INT,
  arrayOf,
  commonScalar,
  converts,
  Domain,
  partType,
  shaped,
  type WgslType,
  withScalar,
} from '../types.ts';
import { type Checker, describeArguments, latestPhase } from './checker.ts';
import { checkTypeLimits, SHAPES, typeNamed } from './type-names.ts';

/** Checks a call of a type, whose arguments are checked. */
export function checkConstructor(c: Checker, node: Expression): void {
  const { args } = node;
  const type = constructedType(c, node);
  if (!type.isConstructible) c.fail(node, `${type.name} has no constructor`);
  node.kind = Expr.Construct;
  node.type = type;
  node.phase = latestPhase(args);
  if (args.length === 0) node.constant = zeroOf(type);
  else if (type.isAggregate) checkParts(c, node);
  else if (isConversion(node)) checkConversion(c, node);
  else checkComponents(c, node);
}

/** Whether a numeric constructor has one argument, of its own shape. */
export function isConversion({ args, type }: Expression): boolean {
  return args.length === 1 && args[0].type.width === type.width && args[0].type.columns === type.columns;
}

function refuse(c: Checker, node: Expression, name = node.type.name): never {
  return c.fail(node, `${name} cannot be made from ${describeArguments(node)}`);
}

/** Where `vec3`, `mat2x2` or `array` has no template list, the arguments tell the rest. */
function constructedType(c: Checker, node: Expression): WgslType {
  const { args, word } = node;
  if (node.template.length > 0 || node.declaration !== null) return typeNamed(c, node);
  if (word.text === 'array') return inferArray(c, node);
  const shape = SHAPES.get(word.text);
  if (shape === undefined) return typeNamed(c, node);
  const isMatrix = shape.columns > 1;
  if (isMatrix && args.length === 0) refuse(c, node, word.text);
  let scalar = args.length === 0 ? ABSTRACT_INT : args[0].type.scalar;
  for (const arg of args) {
    scalar = commonScalar(scalar, arg.type.scalar, isMatrix ? Domain.Float : Domain.Any) ?? refuse(c, node, word.text);
  }
  return shaped(scalar, shape.width, shape.columns);
}

function inferArray(c: Checker, node: Expression): WgslType {
  const { args } = node;
  if (args.length === 0) c.fail(node, "'array' needs a template list or some elements");
  let element = args[0].type;
  for (const { type } of args) {
    if (converts(type, element)) continue;
    if (!converts(element, type)) c.fail(node, `an array cannot hold both ${element.name} and ${type.name}`);
    element = type;
  }
  return checkTypeLimits(c, node, arrayOf(element, args.length));
}

function checkParts(c: Checker, node: Expression): void {
  const { args, type } = node;
  const isStruct = type.kind === 'struct';
  const count = isStruct ? type.members.length : type.length;
  if (args.length !== count) {
    c.fail(node, `${type.name} needs ${count} value${count > 1 ? 's' : ''}, not ${args.length}`);
  }
  if (type.size > MAX_VALUE_BYTES) c.fail(node, `a value takes at most ${MAX_VALUE_BYTES} bytes`);
  if (type.valueCount > MAX_CONSTANT_VALUES) c.fail(node, `a constructor takes at most ${MAX_CONSTANT_VALUES} values`);
  args.forEach((arg, i) => {
    c.convert(arg, partType(type, i), isStruct ? `the member '${type.members[i].name}'` : 'an element');
  });
  if (node.phase === Phase.Constant) node.constant = args.map((arg) => arg.constant!);
}

function checkConversion(c: Checker, node: Expression): void {
  const [arg] = node.args;
  if (arg.constant !== null)
    c.fold(node, node.type, () => convertConstant(arg.constant!, arg.type, node.type, c.conversions));
}

function checkComponents(c: Checker, node: Expression): void {
  const { args, type } = node;
  // A matrix takes either scalars or whole columns.
  const matrixPart = type.columns === 1 ? null : args[0].type.width === 1 ? type.scalar : type.element;
  let count = 0;
  for (const arg of args) {
    if (arg.type.columns !== 1) refuse(c, node);
    if (!converts(arg.type, matrixPart ?? withScalar(arg.type, type.scalar))) refuse(c, node);
    count += arg.type.width;
  }
  const isSplat = type.kind === 'vector' && count === 1;
  if (count !== type.width * type.columns && !isSplat) refuse(c, node);
  for (const arg of args) c.coerce(arg, withScalar(arg.type, type.scalar));
  if (node.phase === Phase.Constant) node.constant = joinComponents(args, type.width * type.columns);
}

/** A lone scalar is repeated. */
function joinComponents(args: readonly Expression[], count: number): Constant {
  const components: Scalar[] = [];
  for (const arg of args) for (const component of arg.constant as Scalar[]) components.push(component);
  while (components.length < count) components.push(components[0]);
  return components;
}
