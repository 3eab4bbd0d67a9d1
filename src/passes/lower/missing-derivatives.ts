/**
 * Where invocations run in no quads a derivative is zero, as is a queried level of detail. No output language says so.
 *
 *     %slope: f32 = ddx %a     →     0.0
 */
import type { Builder } from '../../ir/builder.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import { type OpcodeSet, opcodesWhere, rewriteInstrs } from '../pass.ts';

const DERIVATIVE = /^(dd[xy]|fwidth|lod$)/;

export function zeroMissingDerivative(b: Builder, { op, type }: Instr): Value | null {
  const { entryPoints } = b.module;
  // The functions of a library may be called from a fragment shader.
  const lacksQuads =
    DERIVATIVE.test(op.name) && entryPoints.length > 0 && !entryPoints.some((entry) => entry.hasDerivatives);
  return lacksQuads ? b.zero(type) : null;
}

let derivatives: OpcodeSet | undefined;

export function lowerMissingDerivatives(module: Module): boolean {
  if (!module.entryPoints.some(({ stage }) => stage === 'compute')) return false;
  derivatives ??= opcodesWhere(({ name }) => DERIVATIVE.test(name));
  return rewriteInstrs(module, zeroMissingDerivative, derivatives);
}
