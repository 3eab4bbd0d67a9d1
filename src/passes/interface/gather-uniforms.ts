/**
 * Gathers the loose uniforms, used or not, into one std140 block, in the order of their declarations. Textures in
 * structs become variables of their own, named by their path.
 *
 *     uniform float time;                    →    uniform gl_DefaultUniformBlock { float time; Layer layers[2]; };
 *     struct Layer { sampler2D map; vec2 at; };   struct Layer { vec2 at; };
 *     uniform Layer layers[2];                    uniform sampler2D layers.map[2];
 */
import { decode } from '../../ir/bits.ts';
import type { Deref, Instr } from '../../ir/instr.ts';
import { layOut } from '../../ir/layout.ts';
import { type Initializer, type Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import {
  type ArrayType,
  arrayType,
  childType,
  type Member,
  member,
  type StructType,
  sameStructure,
  structType,
  type Type,
  withoutArrays,
} from '../../ir/types.ts';
import { hasWildcard, lowerCopy } from '../lower/copies.ts';
import { stepsOf } from '../lower/derefs.ts';
import { inlineFunctions } from '../opt/inline.ts';
import { builderBefore, passCopy, removeIdleSteps, usesThrough } from '../scatter.ts';
import { isResource } from './assign-bindings.ts';
import { copyStored, loadStored } from './stored-booleans.ts';

export const DEFAULT_BLOCK = 'gl_DefaultUniformBlock';

export const isLooseUniform = (variable: Variable): boolean => variable.mode === 'uniform' && !isResource(variable);

function holdsHandle(type: Type): boolean {
  const element = withoutArrays(type);
  if (element.kind === 'struct') return element.members.some((inner) => holdsHandle(inner.type));
  return element.kind === 'image' || element.kind === 'sampler';
}

function holdsData(type: Type): boolean {
  const element = withoutArrays(type);
  return element.kind === 'struct' ? element.members.some((inner) => holdsData(inner.type)) : element.shape !== 0;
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
        kept.map((inner) => ({ ...inner, type: withoutHandles(inner.type, copies) })),
      ),
    );
  }
  return copies.get(type)!;
}

/** A variable for each texture in a type, by its path. It is an array over all the arrays on the way, flattened. */
function handlesOf(
  whole: Variable,
  type: Type,
  path: string,
  count: number,
  handles: Map<string, Variable>,
  module: Module,
): void {
  if (type.kind === 'array') handlesOf(whole, type.element, path, Math.max(count, 1) * type.length, handles, module);
  else if (type.kind === 'struct') {
    for (const inner of type.members) handlesOf(whole, inner.type, `${path}.${inner.name}`, count, handles, module);
  } else if (type.shape === 0) {
    const mode = type.kind === 'image' && type.image.usage === 'storage' ? 'image' : 'uniform';
    handles.set(path, new Variable(module, path, count > 0 ? arrayType(type, count) : type, mode));
  }
}

/** The variables that take the place of a struct with textures in it: the rest of the struct, if any, and the textures. */
function splitHandles(module: Module, whole: Variable, copies: Map<Type, Type>): Variable[] {
  const handles = new Map<string, Variable>();
  handlesOf(whole, whole.type, whole.name, 0, handles, module);
  const data = new Variable(module, whole.name, withoutHandles(whole.type, copies), 'uniform', whole.qualifiers);
  for (const use of usesThrough(whole.deref)) {
    const b = builderBefore(use.user);
    const steps = stepsOf(use.def);
    const membersAt = (step: Deref): Member[] => (step.src(0).type as StructType).members;
    if (!holdsHandle(use.def.type)) {
      const follow = (parent: Deref, step: Deref): Deref =>
        step.op === Op.deref_member
          ? b.member(
              parent,
              membersAt(step)
                .slice(0, step.imm)
                .filter(({ type }) => holdsData(type)).length,
            )
          : b.follow(parent, step);
      use.set(steps.reduce(follow, data.deref));
      continue;
    }
    const names = steps.filter(({ op }) => op === Op.deref_member).map((step) => membersAt(step)[step.imm].name);
    const handle = handles.get([whole.name, ...names].join('.'))!;
    let index: Instr | null = null;
    for (const step of steps.filter(({ op }) => op === Op.deref_array)) {
      const { length } = step.src(0).type as ArrayType;
      const inner = step.src(1);
      if (index === null) index = inner;
      else
        index =
          index.isConstant && inner.isConstant
            ? b.int(index.intAt() * length + inner.intAt())
            : b.iadd(b.imul(index, length), inner);
    }
    use.set(index === null ? handle.deref : b.element(handle, index));
  }
  removeIdleSteps(whole.deref);
  const parts = [...(holdsData(whole.type) ? [data] : []), ...handles.values()];
  for (const { keptResources } of module.entryPoints)
    if (keptResources.delete(whole)) for (const part of parts) keptResources.add(part);
  return parts;
}

/** Takes the textures out of loose structs. Functions that such a struct is passed to are inlined first. */
export function splitUniformStructs(module: Module): boolean {
  const isMixed = (variable: Variable): boolean => isLooseUniform(variable) && holdsHandle(variable.type);
  const mixed = module.variables.filter(isMixed);
  if (mixed.length === 0) return false;
  for (;;) {
    const uses = mixed.flatMap(({ deref }) => usesThrough(deref));
    const callees = new Set(
      uses
        .filter(({ user, def }) => user.op === Op.call && def.type.shape === 0 && def.type.kind !== 'image')
        .map(({ user }) => user.callee),
    );
    if (callees.size === 0) break;
    inlineFunctions(module, { only: (fn) => callees.has(fn) });
  }
  const copies = new Map<Type, Type>();
  module.variables = module.variables.flatMap((variable) =>
    isMixed(variable) ? splitHandles(module, variable, copies) : variable,
  );
  return true;
}

function scalarsOf(initializer: Initializer): number[] {
  if (initializer === 'zero') return [];
  if (!('constant' in initializer)) return initializer.flatMap(scalarsOf);
  return initializer.constant.map((bits) => decode(bits, initializer.type));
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
    module.warnings.push({ ...module.locate(deref.span), severity: 'warning', message });
    return field;
  });
  const block = new Variable(module, '', layOut(structType(DEFAULT_BLOCK, members, true), 'std140'), 'ubo');
  uniforms.forEach((uniform, index) => {
    moveIntoBlock(uniform, block, index);
    for (const { keptResources } of module.entryPoints) if (keptResources.delete(uniform)) keptResources.add(block);
  });
  module.variables = [block, ...module.variables.filter((variable) => !isLooseUniform(variable))];
  return true;
}
