/** What a module takes and gives, noted down so that it outlasts the passes that change the module. */
import { isResource } from '../../analysis/resource-use.ts';
import type { EntryPoint, Variable } from '../../ir/module.ts';
import { isValueType, scalarOf, type Type } from '../../ir/types.ts';
import { Place } from '../place.ts';
import { bindingKey } from '../resources.ts';
import { firstRow, ROW_COUNT } from '../slots.ts';

/** The scalar that a row holds; a 64-bit one has two rows. */
export interface RowType {
  readonly type: Type;
  readonly isHighHalf: boolean;
}

export interface Signature {
  /** By `bindingKey`. */
  readonly resources: ReadonlyMap<string, Pick<Variable, 'name' | 'mode'> & { place: Place }>;
  /** By `rowKey`. */
  readonly inputs: ReadonlyMap<number, RowType>;
  readonly outputs: ReadonlyMap<number, RowType>;
}

/** The same for a row of any vertex. */
export const rowKey = (row: number): number => row % ROW_COUNT;

function rowsOf(entry: EntryPoint, isOutput: boolean): Map<number, RowType> {
  const rows = new Map<number, RowType>();
  for (const variable of entry.interface) {
    if ((variable.mode === 'shader_out') !== isOutput) continue;
    Place.of(variable, entry.stage).forEachLeaf('', (leaf) => {
      if (!isValueType(leaf.type) || (leaf.qualifiers.builtin && firstRow(leaf.qualifiers) === undefined)) return;
      const type = scalarOf(leaf.type);
      for (let i = 0; i < leaf.type.components * leaf.type.columns; i++) {
        const row = rowKey(leaf.scalarOffset(i) / 4);
        rows.set(row, { type, isHighHalf: false });
        if (type.bits === 64) rows.set(row + 1, { type, isHighHalf: true });
      }
    });
  }
  return rows;
}

/** @param earlier Its entries come first, and win. */
export function signatureOf(entry: EntryPoint, earlier?: Signature): Signature {
  const resources = new Map(earlier?.resources);
  for (const variable of entry.fn.module.variables.filter(isResource)) {
    const { name, mode } = variable;
    const key = bindingKey(variable);
    if (!resources.has(key)) resources.set(key, { name, mode, place: Place.of(variable, entry.stage) });
  }
  return {
    resources,
    inputs: new Map([...rowsOf(entry, false), ...(earlier?.inputs ?? [])]),
    outputs: new Map([...rowsOf(entry, true), ...(earlier?.outputs ?? [])]),
  };
}
