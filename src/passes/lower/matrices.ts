/**
 * Leaves no matrix value: products and their kin are expanded, and loads, stores and phis take one column each.
 * Matrices that are passed to a function or returned from one stay, so inline first.
 *
 *     %m: f32x2x2 = load_deref @m       %a: f32x2 = load_deref @m[0]
 *     %c: f32x2 = column %m, 1      →   %c: f32x2 = load_deref @m[1]
 */
import { Builder } from '../../ir/builder.ts';
import { evaluate } from '../../ir/evaluate.ts';
import { Instr, type Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { childType, type Type } from '../../ir/types.ts';
import { forEachInstr } from '../../ir/walk.ts';
import { eachFunction } from '../pass.ts';
import { expandComposite } from './composites.ts';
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

/** The column of a matrix that is a `mat`, a constant or an undef; null for any other. */
function columnOf(b: Builder, matrix: Value, index: number): Value | null {
  const type = childType(matrix.type);
  if (matrix.op === Op.undef) return b.undef(type);
  if (matrix.op === Op.mat) return b.read(matrix.use(index));
  return matrix.isConstant ? b.constant(type, evaluate(Op.column, type, [matrix], index)) : null;
}

/** Notes the `mat` and `column` instructions that it makes, which meet once every matrix is split. */
class ColumnBuilder extends Builder {
  /** Sets, since the walk meets again what is built for a phi. */
  readonly matrices = new Set<Instr>();
  readonly picks = new Set<Instr>();

  override mat(columns: readonly Value[]): Value {
    return this.noted(super.mat(columns));
  }

  override column(matrix: Value, index: number): Value {
    return columnOf(this, matrix, index) ?? this.noted(super.column(matrix, index));
  }

  /** A product of matrices is made of products of a matrix and a vector. */
  override emit(op: Opcode, type: Type, a?: Value, b?: Value, c?: Value, d?: Value): Instr {
    return op.resultType === null ? super.emit(op, type, a, b, c, d) : op.expand!<Value>(this, a!, b!, c!, d!);
  }

  noted(instr: Instr): Instr {
    if (instr.op === Op.mat) this.matrices.add(instr);
    else if (instr.op === Op.column) this.picks.add(instr);
    return instr;
  }
}

function lowerFunction(fn: Func): boolean {
  const b = new ColumnBuilder(fn);
  let progress = false;
  const replace = (instr: Instr, result: Value | boolean | null): void => {
    if (result instanceof Instr) instr.replaceWith(result);
    if (result) progress = true;
  };
  forEachInstr(fn.body, (instr) => {
    const { op, type } = instr;
    if (op === Op.mat || op === Op.column) b.noted(instr);
    else if (op.resultType !== null) replace(instr, expandComposite(b.replacing(instr), instr));
    else if (type.columns > 1 || op === Op.store_deref) replace(instr, split(b.replacing(instr), instr));
  });
  for (const pick of b.picks) replace(pick, columnOf(b.replacing(pick), pick.src(0), pick.imm));
  const unused = [...b.matrices].filter(({ firstUse }) => firstUse === null);
  for (const matrix of unused) matrix.remove();
  return progress || unused.length > 0;
}

export function lowerMatrices(module: Module): boolean {
  return eachFunction(module, lowerFunction);
}
