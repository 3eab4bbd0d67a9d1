/** Declarations of values: `const`, `override`, `let` and `var`, and `const_assert`. */
import { MAX_ARRAY_LENGTH, MAX_VALUE_BYTES } from '../../limits.ts';
import { type Declaration, Phase } from '../syntax/tree.ts';
import { BOOL, type WgslType } from '../types.ts';
import { checkAttributes, integerOf } from './attributes.ts';
import { type Checker, startOf } from './checker.ts';
import { checkValue } from './expressions.ts';
import { accessModeNamed, addressSpaceNamed, checkStorable, typeNamed } from './type-names.ts';

const MAX_OVERRIDE_ID = 65535;

export function checkValueDeclaration(c: Checker, declaration: Declaration): void {
  const { kind, attributes, initializer } = declaration;
  if (attributes.length > 0) {
    checkAttributes(
      c,
      attributes,
      `'${kind}'`,
      kind === 'var' ? ['group', 'binding'] : kind === 'override' ? ['id'] : [],
    );
  }
  if (kind === 'const_assert') {
    checkAssertion(c, declaration);
    return;
  }
  const type = declaredType(c, declaration);
  if (kind === 'var') checkVariable(c, declaration, type);
  else if (kind === 'override') checkOverride(c, declaration, type);
  else if (kind === 'const') {
    c.requirePhase(initializer!, Phase.Constant, `the value of '${declaration.name}'`);
    declaration.constant = initializer!.constant;
  }
  declaration.type = type;
}

function checkAssertion(c: Checker, assertion: Declaration): void {
  const condition = assertion.initializer!;
  checkValue(c, condition);
  c.convert(condition, BOOL, 'an assertion');
  c.requirePhase(condition, Phase.Constant, 'an assertion');
  if (!condition.constant![0]) c.fail(assertion, 'this assertion fails');
}

function declaredType(c: Checker, declaration: Declaration): WgslType {
  const { name, typeName, initializer } = declaration;
  const type = typeName === null ? null : typeNamed(c, typeName);
  if (initializer === null) return type ?? c.fail(declaration, `'${name}' needs a type or an initialiser`);
  // With its type known, its uses can be checked even if its initialiser is at fault.
  if (declaration.kind === 'let') declaration.type = type?.isConstructible ? type : null;
  checkValue(c, initializer);
  if (type === null) return declaration.kind === 'const' ? initializer.type : c.makeConcrete(initializer);
  if (initializer.type !== type) c.convert(initializer, type, `the value of '${name}'`);
  return type;
}

function checkOverride(c: Checker, override: Declaration, type: WgslType): void {
  const { name, initializer } = override;
  if (type.kind !== 'scalar') c.fail(override, `an override must be a scalar, but '${name}' is ${type.name}`);
  if (initializer !== null) c.requirePhase(initializer, Phase.Override, `the value of '${name}'`);
  const id = override.attribute('id');
  if (id === undefined) return;
  override.number = integerOf(c, id, 0, MAX_OVERRIDE_ID);
  const other = c.overrideIds.get(override.number);
  if (other !== undefined) c.fail(id, `'${other.name}' has the id ${override.number} too`);
  c.overrideIds.set(override.number, override);
}

function checkVariable(c: Checker, variable: Declaration, type: WgslType): void {
  const { name, template, initializer, isGlobal } = variable;
  const isHandle = type.kind === 'texture' || type.kind === 'sampler';
  if (template.length > 2) c.fail(template[2], 'a variable takes only an address space and an access mode');
  if (template.length > 0) variable.space = addressSpaceNamed(c, template[0]);
  else if (isGlobal) {
    variable.space = isHandle ? 'handle' : c.fail(variable, `'${name}' needs an address space, as in 'var<private>'`);
  }
  const { space } = variable;
  if (isGlobal === (space === 'function')) {
    c.fail(template[0], `a variable in '${space}' must be declared ${isGlobal ? 'inside' : 'outside'} a function`);
  }
  variable.access = accessModeNamed(c, template[1], space);
  if (space !== 'handle') checkStorable(c, variable, type, space, variable.access);
  if (space !== 'storage' && type.longestArray > MAX_ARRAY_LENGTH) {
    c.fail(variable, `an array outside a storage buffer has at most ${MAX_ARRAY_LENGTH} elements`);
  }
  if (space !== 'storage' && type.size > MAX_VALUE_BYTES) {
    c.fail(variable, `a variable outside a storage buffer takes at most ${MAX_VALUE_BYTES} bytes`);
  }
  if (!isGlobal) return;
  if (initializer !== null) {
    if (space !== 'private') c.fail(startOf(initializer), `a variable in '${space}' has no initialiser`);
    c.requirePhase(initializer, Phase.Override, `the value of '${name}'`);
  }
  checkBinding(c, variable);
}

function checkBinding(c: Checker, variable: Declaration): void {
  const { name, space, attributes } = variable;
  if (space !== 'uniform' && space !== 'storage' && space !== 'handle') {
    if (attributes.length > 0) c.fail(attributes[0], `a variable in '${space}' has no binding`);
    return;
  }
  if (attributes.length < 2) c.fail(variable, `'${name}' needs '@group' and '@binding'`);
  variable.qualifiers = {
    set: integerOf(c, variable.attribute('group')!),
    binding: integerOf(c, variable.attribute('binding')!),
  };
}
