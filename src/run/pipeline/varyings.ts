/** Matches a fragment shader's inputs with the outputs of the stage before it, word by word. */
import type { Qualifiers } from '../../ir/attributes.ts';
import type { Instr } from '../../ir/instr.ts';
import type { EntryPoint, Variable } from '../../ir/module.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { scalarOf, type Type } from '../../ir/types.ts';
import { someInstr } from '../../ir/walk.ts';
import { Place } from '../place.ts';
import { firstRow, interpolationOf, ROW_COUNT, Slot } from '../slots.ts';
import type { Color, FragmentOutputs, Varying } from './state.ts';

/** One word of an input or an output. */
export interface Word {
  readonly row: number;
  readonly variable: Variable;
  /** Of the scalar that it is, or is half of. */
  readonly type: Type;
  readonly qualifiers: Qualifiers;
}

export function wordsOf(entry: EntryPoint, mode: 'shader_in' | 'shader_out'): Word[] {
  const words: Word[] = [];
  for (const variable of entry.interface.filter((candidate) => candidate.mode === mode)) {
    Place.of(variable, entry.stage).forEachLeaf('', (leaf) => {
      const { type, qualifiers } = leaf;
      // Of a per-vertex input, the first vertex stands for all.
      if (firstRow(qualifiers) === undefined || leaf.offset >= 4 * ROW_COUNT) return;
      for (let i = 0; i < type.components * type.columns; i++) {
        const row = leaf.scalarOffset(i) / 4;
        words.push({ row, variable, type: scalarOf(type), qualifiers });
        if (type.bits === 64) words.push({ row: row + 1, variable, type: scalarOf(type), qualifiers });
      }
    });
  }
  return words;
}

/** Which rows of a vertex's outputs are kept in the vertex table. */
export class Columns {
  readonly rows: number[] = [0, 1, 2, 3].map((component) => 4 * Slot.Position + component);
  /** Those that hold a 16-bit float which is interpolated, and so widened. */
  readonly halves = new Set<number>();
  /** Those that are clamped to [0, 1], as OpenGL's colours are. */
  readonly saturated = new Set<number>();

  /** The first of the columns for `count` rows in a run. */
  add(row: number, count = 1): number {
    return this.rows.push(...Array.from({ length: count }, (_, i) => row + i)) - count;
  }
}

export function varyingFor({ row, type, qualifiers }: Word, columns: Columns, sourceRow = row): Varying {
  const interpolation = interpolationOf(type, qualifiers);
  const column = columns.add(sourceRow);
  if (type.bits === 16 && interpolation !== 'flat') columns.halves.add(column);
  return { row, column, backColumn: column, interpolation, isPerVertex: qualifiers.perVertex };
}

/** The inputs that come from the vertices, as opposed to those that the rasteriser makes. */
export function interpolatedWordsOf(fragment: EntryPoint): Word[] {
  const isOwn = ({ row }: Word): boolean => row >> 2 === Slot.PrimitiveId || row >> 2 === Slot.PointCoord;
  return wordsOf(fragment, 'shader_in').filter((word) => !isOwn(word));
}

const DISCARDS_AND_PRINTS = [Op.jump_terminate, Op.demote, Op.debug_printf];

const isMemoryWrite = (instr: Instr): boolean =>
  instr.op.has(Trait.Writes) && ['ssbo', 'image', 'global'].includes(instr.src(0).mode);

export function fragmentOutputsOf(fragment: EntryPoint): FragmentOutputs {
  const words = wordsOf(fragment, 'shader_out');
  const colors: (Color | undefined)[] = [];
  for (const { row, type } of words.filter((word) => word.row < 4 * Slot.Position)) {
    const slot = row >> 2;
    const components = Math.max(colors[slot]?.components ?? 0, (row & 3) + 1);
    colors[slot] = { slot, base: type.base, bits: type.bits, components };
  }
  const isWritten = (slot: Slot): boolean =>
    words.some(({ row, variable }) => row === 4 * slot && variable.deref.firstUse !== null);
  const [writesDepth, writesSampleMask] = [isWritten(Slot.FragDepth), isWritten(Slot.SampleMask)];
  const has = (test: (instr: Instr) => boolean): boolean =>
    fragment.fn.module.functions.some(({ body }) => someInstr(body, test));
  const writesMemory = has(isMemoryWrite);
  const onlyColors = !(
    writesDepth ||
    writesSampleMask ||
    writesMemory ||
    has(({ op }) => DISCARDS_AND_PRINTS.includes(op))
  );
  return {
    colors,
    writesDepth,
    writesSampleMask,
    writesMemory,
    hasEarlyTests: onlyColors || fragment.mode('EarlyFragmentTests') !== undefined,
  };
}
