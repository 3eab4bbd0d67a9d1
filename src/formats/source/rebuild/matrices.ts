/**
 * The IR adds matrices column by column, but both languages have an operator for it.
 *
 *     mat2(a[0] + b[0], a[1] + b[1])     →     a + b
 */
import { Builder } from '../../../ir/builder.ts';
import { Flag, type Instr, type Use, type Value } from '../../../ir/instr.ts';
import { composite, type Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { matrixOf } from '../../../passes/opt/copy-prop.ts';

function byColumns(name: string, op: Opcode): Opcode {
  const whole = composite(name, 'fxm fxm -> fxm', (m, a, b) =>
    m.mat(m.columns(a).map((column, i) => m.alu(op, column, m.column(b, i)))),
  );
  whole.resultType = (a) => a;
  return whole;
}

export const mat_add = byColumns('mat_add', Op.fadd);
export const mat_sub = byColumns('mat_sub', Op.fsub);

/** A longer sum stays as it is. */
const MOST_TERMS = 64;

/** @param needsName Whether a value must stay as it is, with a variable of its own. */
export function joinColumns(mat: Instr, needsName: (value: Value) => boolean): void {
  const { type } = mat;
  const isSum = (columns: Use[]): boolean => {
    const { op, flags } = columns[0].def;
    const fits = ({ def, isWhole }: Use): boolean =>
      isWhole && def.op === op && ((def.flags ^ flags) & Flag.Inherited) === 0 && def.hasOneUse;
    return (op === Op.fadd || op === Op.fsub) && columns.every((column) => fits(column) && !needsName(column.def));
  };
  const operands = (columns: Use[], side: number): Use[] => columns.map(({ def }) => def.use(side));
  let terms = 0;
  const isWhole = (columns: Use[]): boolean => {
    if (++terms > MOST_TERMS || columns.some(({ def }) => needsName(def))) return false;
    if (isSum(columns)) return isWhole(operands(columns, 0)) && isWhole(operands(columns, 1));
    return matrixOf(columns, type) !== null || columns.every(({ def, isWhole }) => isWhole && def.isConstant);
  };
  if (!isSum(mat.sources()) || !isWhole(mat.sources())) return;

  const b = new Builder(mat.block!.list.fn).replacing(mat);
  const join = (columns: Use[]): Value => {
    const parts = columns.map(({ def }) => def);
    if (!isSum(columns)) return matrixOf(columns, type) ?? b.mat(parts);
    const [left, right] = [join(operands(columns, 0)), join(operands(columns, 1))];
    b.flags = parts[0].flags;
    replaced.push(...parts);
    return b.emit(parts[0].op === Op.fadd ? mat_add : mat_sub, type, left, right);
  };
  const replaced: Instr[] = [];
  mat.replaceWith(join(mat.sources()));
  for (const sum of replaced.reverse()) {
    const sources = sum.sources().map(({ def }) => def);
    sum.remove();
    for (const source of sources) {
      if (source.op === Op.column && source.firstUse === null && source.block !== null) source.remove();
    }
  }
}
