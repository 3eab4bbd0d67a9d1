/** Gives each expression its type, its phase and, if it is constant, its value. */
import { appendChannel, componentsOf, compose, maskOf, type Swizzle, widthOf } from '../../../../ir/swizzle.ts';
import { didYouMean } from '../../../source/suggest.ts';
import { BUILTINS } from '../builtins/all.ts';
import { partOf, type Scalar } from '../constants.ts';
import { Token } from '../syntax/tokens.ts';
import { Expr, type Expression, Phase } from '../syntax/tree.ts';
import { Domain, F16, Holds, pointerTo, shaped, VOID, type WgslType } from '../types.ts';
import { checkCall } from './calls.ts';
import { type Checker, startOf, Touch } from './checker.ts';
import { checkBinary, checkUnary } from './operators.ts';
import { isPredeclaredType } from './type-names.ts';

/** Checks an expression, and leaves a reference a reference. */
function checkExpression(c: Checker, node: Expression): void {
  switch (node.kind) {
    case Expr.Literal:
      node.type = node.word.type!;
      node.constant = node.word.constant;
      node.phase = Phase.Constant;
      if (node.type === F16) c.requireExtension(node, 'f16', `'${node.word.text}'`);
      break;
    case Expr.Name:
      checkName(c, node);
      break;
    case Expr.Unary:
      if (node.op === Token.And) checkAddressOf(c, node);
      else if (node.op === Token.Star) checkIndirection(c, node);
      else checkUnary(c, node);
      break;
    case Expr.Binary:
      checkBinary(c, node);
      break;
    case Expr.Index:
      checkIndex(c, node);
      break;
    case Expr.Member:
      checkMember(c, node);
      break;
    default:
      checkCall(c, node);
      if (node.type === VOID) c.fail(node, `'${node.word.text}' returns no value`);
  }
}

/** Checks an expression whose value is needed. */
export function checkValue(c: Checker, node: Expression): WgslType {
  checkExpression(c, node);
  if (node.isReference) checkLoad(c, node);
  return node.type;
}

export function checkLoad(c: Checker, reference: Expression): void {
  const { type } = reference;
  if (type.holds & Holds.Atomic) c.fail(startOf(reference), `${type.name} can only be used by the atomic functions`);
  if (!type.isConstructible) {
    c.fail(startOf(reference), `${type.name} cannot be read whole, since it has no fixed size`);
  }
  c.touch(reference.root!, Touch.Read);
}

/** Checks the left side of an assignment. */
export function checkTarget(c: Checker, node: Expression): void {
  checkExpression(c, node);
  const start = startOf(node);
  if (!node.isReference) {
    const { kind, name } = start.declaration ?? {};
    const isFixed = start.kind === Expr.Name && start.type.kind !== 'pointer' && kind !== 'var';
    c.fail(
      start,
      isFixed ? `cannot assign to the ${kind} '${name}'; only a 'var' can change` : 'cannot assign to this value',
    );
  }
  const { name, space, access } = node.root!;
  if (access === 'read') c.fail(start, `cannot assign to '${name}', which is read-only ${space} memory`);
  if (!node.type.isConstructible) c.fail(start, `cannot assign to ${node.type.name}`);
  if (node.kind === Expr.Swizzle && new Set(componentsOf(node.op)).size < widthOf(node.op)) {
    c.fail(node, 'cannot assign to a swizzle that repeats a component');
  }
  c.touch(node.root!, Touch.Write);
}

function checkName(c: Checker, node: Expression): void {
  const { text } = node.word;
  const declaration = c.lookUp(node);
  if (declaration === null) {
    if (isPredeclaredType(text) || BUILTINS.has(text)) {
      c.fail(node, `'${text}' is not a value; are parentheses missing?`);
    }
    c.unknown(node, 'name');
  }
  if (node.template.length > 0) c.fail(node, `'${text}' takes no template arguments`);
  node.type = declaration.type!;
  switch (declaration.kind) {
    case 'const':
      node.constant = declaration.constant;
      node.phase = Phase.Constant;
      break;
    case 'override':
      node.phase = Phase.Override;
      return;
    case 'var':
      if (declaration.isGlobal) mentionGlobal(c, node);
      node.isReference = declaration.space !== 'handle';
      node.root = declaration;
      break;
    case 'let':
      if (node.type.holds & Holds.Opaque) node.root = declaration.initializer!.root;
      break;
    case 'parameter':
      if (node.type.holds & Holds.Opaque) node.root = declaration;
      return;
    default:
      c.fail(node, `the ${declaration.kind} '${text}' is not a value`);
  }
  for (const { from, to } of c.skipped) {
    if (declaration.isGlobal || declaration.span < from || declaration.span > to) continue;
    const notes = [{ span: node.span, message: 'the continuing block uses it here' }];
    c.fail({ span: from }, `this 'continue' skips the declaration of '${text}'`, notes);
  }
}

function mentionGlobal(c: Checker, node: Expression): void {
  const variable = node.declaration!;
  if (c.facts === null) c.fail(node, `the variable '${variable.name}' can only be used inside a function`);
  if (c.facts.touches.has(variable)) return;
  c.facts.touch(variable, Touch.Mention);
  if (variable.space === 'workgroup') c.restrictStages(node, 'workgroup memory', ['compute']);
  const isWritable = variable.space === 'handle' ? node.type.access !== 'read' : variable.access !== 'read';
  if (isWritable && variable.qualifiers?.binding !== undefined) {
    c.restrictStages(node, 'writable storage', ['fragment', 'compute']);
  }
}

function checkAddressOf(c: Checker, node: Expression): void {
  const { left } = node;
  checkExpression(c, left);
  if (!left.isReference) c.fail(node, "'&' needs a variable in memory, or a part of one");
  if (
    left.kind === Expr.Swizzle ||
    (left.kind === Expr.Index && left.type.kind === 'scalar' && viewedType(left.left).kind === 'vector')
  ) {
    c.fail(node, 'the components of a vector have no address');
  }
  node.root = left.root;
  node.type = pointerTo(left.type, left.root!.space, left.root!.access);
}

function checkIndirection(c: Checker, node: Expression): void {
  const type = checkValue(c, node.left);
  if (type.kind !== 'pointer') c.fail(node, `'*' needs a pointer, not ${type.name}`);
  node.type = type.element;
  node.isReference = true;
  node.root = node.left.root;
}

/** The type whose parts `base[i]` and `base.name` choose among. Both see through a pointer. */
function viewedType(base: Expression): WgslType {
  return base.type.kind === 'pointer' ? base.type.element : base.type;
}

/** Checks what a part is taken of. A part of memory is a reference. */
function checkBase(c: Checker, node: Expression): WgslType {
  const { left } = node;
  checkExpression(c, left);
  node.isReference = left.isReference || left.type.kind === 'pointer';
  node.root = left.root;
  node.phase = left.phase;
  return viewedType(left);
}

function checkIndex(c: Checker, node: Expression): void {
  const { left, right } = node;
  let base = checkBase(c, node);
  if (base.kind !== 'array' && base.kind !== 'vector' && base.kind !== 'matrix') {
    c.fail(right, `${base.name} cannot be indexed`);
  }
  const indexType = checkValue(c, right);
  if (indexType.kind !== 'scalar' || !indexType.isOf(Domain.Integer)) {
    c.fail(startOf(right), `an index must be i32 or u32, but is ${indexType.name}`);
  }
  c.makeConcrete(right);
  if (right.constant === null) {
    if (base.isAbstract) base = c.makeConcrete(left);
    node.phase = Math.max(node.phase, right.phase);
  } else {
    let index = right.constant[0] as number;
    if (index < 0 || (base.length > 0 && index >= base.length)) {
      if (!c.isUnevaluated) c.fail(startOf(right), `the index ${index} is out of bounds for ${base.name}`);
      index = 0;
    }
    if (left.constant !== null) node.constant = partOf(left.constant, base, index);
  }
  node.type = base.element;
}

function checkMember(c: Checker, node: Expression): void {
  const base = checkBase(c, node);
  const { text } = node.word;
  if (base.kind === 'vector') {
    checkSwizzle(c, node, base);
    return;
  }
  const { members } = base;
  const index = base.memberIndex(text);
  if (index < 0) {
    c.fail(
      node,
      `${base.name} has no member '${text}'${didYouMean(
        text,
        members.map(({ name }) => name),
      )}`,
    );
  }
  node.op = index;
  node.type = members[index].type!;
  if (node.left.constant !== null) node.constant = partOf(node.left.constant, base, index);
}

/** -1 unless the letters all come from one of the two sets. */
function swizzleNamed(letters: string): Swizzle {
  const set = 'xyzw'.includes(letters[0]) ? 'xyzw' : 'rgba';
  if (letters.length > 4) return -1;
  let swizzle = 0;
  for (let i = 0; i < letters.length; i++) {
    const component = set.indexOf(letters[i]);
    if (component < 0) return -1;
    swizzle = appendChannel(swizzle, component);
  }
  return swizzle;
}

function checkSwizzle(c: Checker, node: Expression, vector: WgslType): void {
  const { left } = node;
  const swizzle = swizzleNamed(node.word.text);
  if (swizzle < 0 || maskOf(swizzle) >> vector.width !== 0) {
    c.fail(node, `${vector.name} has no component '${node.word.text}'`);
  }
  node.kind = Expr.Swizzle;
  node.op = swizzle;
  node.type = shaped(vector, widthOf(swizzle));
  if (left.constant !== null) {
    const components = left.constant as Scalar[];
    node.constant = componentsOf(swizzle).map((component) => components[component]);
  } else if (left.kind === Expr.Swizzle) {
    node.op = compose(left.op, swizzle);
    node.left = left.left;
  }
}
