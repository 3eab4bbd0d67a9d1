/** Orders and renumbers the variables that pass between stages. */
import { partOfVariable, semanticsOf, slotKey } from '../../../analysis/io-slots.ts';
import type { VariableMode } from '../../../ir/attributes.ts';
import type { Module, Variable } from '../../../ir/module.ts';

/** Lists the entry point's inputs and then its outputs, each by location. System values come last. */
export function sortVaryings({ entry }: Module): boolean {
  const direction = ({ mode }: Variable): number => (mode === 'shader_in' ? 0 : mode === 'shader_out' ? 1 : 2);
  const place = (variable: Variable): number => {
    const part = partOfVariable(variable, entry.stage);
    return variable.mode === 'system_value' ? 0 : 4 * slotKey(semanticsOf(part)) + part.component;
  };
  const unsorted = entry.interface;
  entry.interface = unsorted.toSorted((a, b) => direction(a) - direction(b) || place(a) - place(b));
  return entry.interface.some((variable, i) => variable !== unsorted[i]);
}

export interface LocationOptions {
  mode?: VariableMode;
  /** Every location that either of two neighbouring stages takes between them. */
  taken?: readonly number[];
}

/** Closes the gaps between locations. Given the same `taken`, a producer and its consumer number theirs alike. */
export function fixupIoLocations(module: Module, { mode = 'shader_out', taken = [] }: LocationOptions = {}): boolean {
  const ordered = [...new Set(taken)].sort((a, b) => a - b);
  let progress = false;
  for (const variable of module.entry.interface) {
    const { location } = variable.qualifiers;
    if (variable.mode !== mode || location === undefined || ordered[location] === location) continue;
    if (!ordered.includes(location)) {
      throw module.error(`'${variable.name}' is at location ${location}, which is not listed as taken`);
    }
    variable.qualifiers = { ...variable.qualifiers, location: ordered.indexOf(location) };
    progress = true;
  }
  return progress;
}
