/**
 * Makes each array of arrays of textures or blocks one array, as Vulkan wants it.
 *
 *     uniform sampler2D maps[2][3];    →    uniform sampler2D maps[6];
 *     maps[i][j]                            maps[i * 3 + j]
 */
import type { Builder } from '../../ir/builder.ts';
import { type Deref, Flag, type Value } from '../../ir/instr.ts';
import type { Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { arrayType, childCount, type Type, withoutArrays } from '../../ir/types.ts';
import { stepsOf } from '../lower/derefs.ts';
import { inlineFunctions } from '../opt/inline.ts';
import { builderBefore, removeIdleSteps, usesThrough } from '../scatter.ts';
import { isResource } from './assign-bindings.ts';

/** Inlines the functions that get a part of one of the variables which is more than one texture or sampler. */
export function inlineWherePassed(module: Module, variables: Variable[]): void {
  for (;;) {
    const uses = variables.flatMap(({ deref }) => usesThrough(deref));
    const calls = uses.filter(
      ({ user, def }) => user.op === Op.call && def.type.kind !== 'image' && def.type.kind !== 'sampler',
    );
    const callees = new Set(calls.map(({ user }) => user.callee));
    if (callees.size === 0) return;
    inlineFunctions(module, { only: (fn) => callees.has(fn) });
  }
}

const lengthsOf = (type: Type): number[] =>
  type.kind === 'array' ? [childCount(type), ...lengthsOf(type.element)] : [];

function flatIndex(b: Builder, steps: Deref[], lengths: number[]): Value {
  return steps
    .map((step) => step.src(1))
    .reduce((outer, inner, i) =>
      outer.isConstant && inner.isConstant
        ? b.int(outer.intAt() * lengths[i] + inner.intAt())
        : b.iadd(b.imul(outer, lengths[i]), inner),
    );
}

function flatten({ deref, type }: Variable): void {
  const lengths = lengthsOf(type);
  const uses = usesThrough(deref);
  deref.type = arrayType(
    withoutArrays(type),
    lengths.reduce((product, length) => product * length),
  );
  for (const use of uses) {
    const b = builderBefore(use.user);
    const inner = stepsOf(use.def);
    const outer = inner.splice(0, lengths.length);
    const element = b.element(deref, flatIndex(b, outer, lengths));
    element.flags |= outer[outer.length - 1].flags & Flag.NonUniform;
    use.set(inner.reduce((parent, step) => b.follow(parent, step), element));
  }
  removeIdleSteps(deref);
}

export function flattenResourceArrays(module: Module): boolean {
  const isNested = (variable: Variable): boolean =>
    variable.type.kind === 'array' && variable.type.element.kind === 'array' && isResource(variable);
  const nested = module.variables.filter(isNested);
  if (nested.length === 0) return false;
  inlineWherePassed(module, nested);
  nested.forEach(flatten);
  return true;
}
