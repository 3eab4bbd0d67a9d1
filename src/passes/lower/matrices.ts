/**
 * Leaves no matrix value: products and their kin are expanded, and loads, stores and phis take one column each.
 * Matrices that are passed to a function or returned from one stay, so inline first.
 *
 *     %m: f32x2x2 = load_deref @m       %a: f32x2 = load_deref @m[0]
 *     %c: f32x2 = column %m, 1      →   %c: f32x2 = load_deref @m[1]
 */
import type { Builder } from '../../ir/builder.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { childType } from '../../ir/types.ts';
import { eachFunction, rewriteFunction } from '../pass.ts';
import { lowerComposites } from './composites.ts';
import { splitPhi } from './split-phi.ts';

function split(b: Builder, instr: Instr): Value | boolean {
  const { op, type } = instr;
  if (op === Op.store_deref && instr.src(1).type.columns > 1) {
    for (const [i, column] of b.columns(instr.src(1)).entries()) b.store(b.element(instr.src(0), i), column);
    instr.remove();
    return true;
  }
  if (type.columns <= 1) return false;
  if (op === Op.phi) {
    const columns = splitPhi(b, instr, childType(type), type.columns, (matrix, i) => b.column(matrix, i));
    return b.mat(columns);
  }
  if (op !== Op.load_deref) return false;
  const loadColumn = (_: unknown, i: number): Value =>
    b.intrinsic(op, childType(type), [b.element(instr.src(0), i)], instr.attrs);
  return b.mat(Array.from({ length: type.columns }, loadColumn));
}

function chooseColumn(b: Builder, instr: Instr): Value | boolean {
  if (instr.op !== Op.column) return false;
  const { type, imm } = instr;
  const matrix = instr.src(0);
  if (matrix.op === Op.undef) return b.undef(type);
  if (matrix.isConstant)
    return b.constant(type, matrix.constant.slice(imm * type.components, (imm + 1) * type.components));
  if (matrix.op !== Op.mat) return false;
  instr.replaceWith(b.read(matrix.use(imm)));
  return true;
}

function removeUnusedMatrix(_: Builder, instr: Instr): boolean {
  if (instr.op !== Op.mat || instr.firstUse !== null) return false;
  instr.remove();
  return true;
}

export function lowerMatrices(module: Module): boolean {
  const expanded = lowerComposites(module, { filter: (instr) => instr.op.resultType !== null });
  const steps = [split, chooseColumn, removeUnusedMatrix];
  return eachFunction(module, (fn) => steps.map((step) => rewriteFunction(fn, step)).includes(true)) || expanded;
}
