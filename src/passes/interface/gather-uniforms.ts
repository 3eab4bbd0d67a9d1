/**
 * Gathers the loose uniforms, used or not, into one std140 block, in the order of their declarations. Textures in
 * structs become variables of their own, named by their path.
 *
 *     uniform float time;                    →    uniform gl_DefaultUniformBlock { float time; Layer layers[2]; };
 *     struct Layer { sampler2D map; vec2 at; };   struct Layer { vec2 at; };
 *     uniform Layer layers[2];                    uniform sampler2D layers.map[2];
 */
import { decode } from '../../ir/bits.ts';
import type { Builder } from '../../ir/builder.ts';
import type { Deref } from '../../ir/instr.ts';
import { explicitSize, layOut } from '../../ir/layout.ts';
import { MAX_BLOCK_SIZE } from '../../ir/limits.ts';
import { type Initializer, type Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import {
  arrayType,
  childType,
  holdsHandle,
  isValueType,
  type Member,
  member,
  retypedMember,
  type StructType,
  sameStructure,
  someLeaf,
  structType,
  type Type,
  withoutArrays,
} from '../../ir/types.ts';
import { hasWildcard, lowerCopy } from '../lower/copies.ts';
import { stepsOf } from '../lower/derefs.ts';
import { builderBefore, passCopy, removeIdleSteps, usesThrough } from '../scatter.ts';
import { isResource } from './assign-bindings.ts';
import { inlineWherePassed } from './flatten-resource-arrays.ts';
import { copyStored, loadStored } from './stored-booleans.ts';

export const DEFAULT_BLOCK = 'gl_DefaultUniformBlock';

export const isLooseUniform = (variable: Variable): boolean => variable.mode === 'uniform' && !isResource(variable);

function holdsData(type: Type): boolean {
  return someLeaf(type, isValueType);
}

function withoutHandles(type: Type, copies: Map<Type, Type>): Type {
  if (type.kind === 'array') return arrayType(withoutHandles(type.element, copies), type.length, 0, type.specLength);
  if (type.kind !== 'struct' || !holdsHandle(type)) return type;
  if (!copies.has(type)) {
    const kept = type.members.filter((inner) => holdsData(inner.type));
    copies.set(
      type,
      structType(
        type.name,
        kept.map((inner) => retypedMember(inner, withoutHandles(inner.type, copies))),
      ),
    );
  }
  return copies.get(type)!;
}

/** The textures in a type by their paths, each as an array over all the arrays on the way to it. */
function handlesIn(type: Type, path: string): [path: string, type: Type][] {
  if (type.kind === 'struct') return type.members.flatMap((inner) => handlesIn(inner.type, `${path}.${inner.name}`));
  if (type.kind !== 'array') return type.shape === 0 ? [[path, type]] : [];
  return handlesIn(type.element, path).map(([inner, element]) => [inner, arrayType(element, type.length)]);
}

const membersAt = (step: Deref): Member[] => (step.src(0).type as StructType).members;

/** Takes a step within a struct that has lost its textures. */
function followData(b: Builder, parent: Deref, step: Deref): Deref {
  if (step.op !== Op.deref_member) return b.follow(parent, step);
  const before = membersAt(step).slice(0, step.imm);
  return b.member(parent, before.filter(({ type }) => holdsData(type)).length);
}

/** The variables that take the place of a struct with textures in it: the rest of it, if any, and the textures. */
function splitHandles(module: Module, whole: Variable, copies: Map<Type, Type>): Variable[] {
  const data = new Variable(module, whole.name, withoutHandles(whole.type, copies), 'uniform', whole.qualifiers);
  const handles = handlesIn(whole.type, whole.name).map(([path, type]) => {
    const element = withoutArrays(type);
    return new Variable(
      module,
      path,
      type,
      element.kind === 'image' && element.image.usage === 'storage' ? 'image' : 'uniform',
    );
  });
  for (const use of usesThrough(whole.deref)) {
    const b = builderBefore(use.user);
    const steps = stepsOf(use.def);
    if (holdsHandle(use.def.type)) {
      const names = steps.filter(({ op }) => op === Op.deref_member).map((step) => membersAt(step)[step.imm].name);
      const { deref } = handles.find(({ name }) => name === [whole.name, ...names].join('.'))!;
      use.set(steps.reduce((parent, step) => (step.op === Op.deref_member ? parent : b.follow(parent, step)), deref));
    } else use.set(steps.reduce((parent, step) => followData(b, parent, step), data.deref));
  }
  removeIdleSteps(whole.deref);
  const parts = holdsData(whole.type) ? [data, ...handles] : handles;
  for (const { keptResources } of module.entryPoints) {
    if (keptResources.delete(whole)) for (const part of parts) keptResources.add(part);
  }
  return parts;
}

/** Takes the textures out of loose structs. Functions that such a struct is passed to are inlined first. */
export function splitUniformStructs(module: Module): boolean {
  const isMixed = (variable: Variable): boolean => isLooseUniform(variable) && holdsHandle(variable.type);
  const mixed = module.variables.filter(isMixed);
  if (mixed.length === 0) return false;
  inlineWherePassed(module, mixed);
  const copies = new Map<Type, Type>();
  module.variables = module.variables.flatMap((variable) =>
    isMixed(variable) ? splitHandles(module, variable, copies) : variable,
  );
  return true;
}

function scalarsOf(initializer: Initializer): (number | string)[] {
  if (initializer === 'zero') return [];
  if (!('constant' in initializer)) return initializer.flatMap(scalarsOf);
  const { constant, type } = initializer;
  if (type.bits < 64 || type.base === 'float') return constant.map((bits) => decode(bits, type));
  return constant.map((bits) => String(type.base === 'int' ? BigInt.asIntN(64, bits as bigint) : bits));
}

/** Gives the steps from a deref that has moved into the block their laid-out types, and turns loaded words into bools. */
function retype(deref: Deref): void {
  for (const use of deref.uses()) {
    const { user } = use;
    if (user.op.kind === 'deref') {
      user.type = childType(deref.type, user.imm);
      retype(user);
    } else if (user.op === Op.load_deref) {
      if (user.type.bits === 1) user.replaceWith(loadStored(builderBefore(user), deref, user.type));
    } else if (!sameStructure(user.src(0).type, deref.type)) {
      copyStored(builderBefore(user), user.src(0), deref);
      user.remove();
    }
  }
}

function moveIntoBlock(uniform: Variable, block: Variable, index: number): void {
  if (uniform.type.shape === 0) {
    for (const use of usesThrough(uniform.deref)) {
      if (use.user.op === Op.call) passCopy(use);
      else if (use.user.op === Op.copy_deref && hasWildcard(use.def)) lowerCopy(builderBefore(use.user), use.user);
    }
  }
  for (let use = uniform.deref.firstUse; use !== null; use = uniform.deref.firstUse) {
    const place = builderBefore(use.user).member(block, index);
    use.set(place);
    if (place.type !== uniform.type) retype(place);
  }
}

export function gatherUniforms(module: Module): boolean {
  if (!module.variables.some(isLooseUniform)) return false;
  splitUniformStructs(module);
  const uniforms = module.variables.filter(isLooseUniform);
  if (uniforms.length === 0) return true;
  const members = uniforms.map(({ name, type, qualifiers: { precision }, initializer, deref }) => {
    const field = member(name, type, precision === undefined ? {} : { precision });
    if (initializer === null) return field;
    field.qualifiers.initialValue = scalarsOf(initializer);
    const message = `'${name}' moves into a uniform block, so the application must set its initial value, which the reflection gives`;
    module.warn(message, deref);
    return field;
  });
  const block = new Variable(module, '', layOut(structType(DEFAULT_BLOCK, members, true), 'std140'), 'ubo');
  if (explicitSize(block.type) > MAX_BLOCK_SIZE) throw module.error('the loose uniforms take more than 2 GB');
  uniforms.forEach((uniform, index) => {
    moveIntoBlock(uniform, block, index);
    for (const { keptResources } of module.entryPoints) if (keptResources.delete(uniform)) keptResources.add(block);
  });
  module.variables = [block, ...module.variables.filter((variable) => !isLooseUniform(variable))];
  return true;
}
