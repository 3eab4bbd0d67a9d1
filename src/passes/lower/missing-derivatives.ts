/**
 * Where invocations run in no quads a derivative is zero, which no output language says by itself.
 *
 *     %slope: f32 = ddx %a     →     0.0
 */
import type { Builder } from '../../ir/builder.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import { rewriteKind } from '../pass.ts';

const DERIVATIVE = /^(dd[xy]|fwidth)/;

export function zeroMissingDerivative(b: Builder, { op, type }: Instr): Value | null {
  const { entryPoints } = b.module;
  // The functions of a library may be called from a fragment shader.
  const lacksQuads =
    DERIVATIVE.test(op.name) && entryPoints.length > 0 && !entryPoints.some((entry) => entry.hasDerivatives);
  return lacksQuads ? b.zero(type) : null;
}

export function lowerMissingDerivatives(module: Module): boolean {
  const mayLackQuads = module.entryPoints.some(({ stage }) => stage === 'compute');
  return mayLackQuads && rewriteKind(module, 'intrinsic', zeroMissingDerivative);
}
