/**
 * Merges the scalar sources of a lookup into its coordinate, for hardware that reads them from one register. The
 * comparator goes in z at the earliest, and a projector, a bias or a level in w. What does not fit stays a source.
 *
 *     tex coord: %uv, projector: %q     →     tex coord: vec(%uv, undef, %q) [packed=(coord, coord, none, projector)]
 */
import type { TextureSource } from '../../../ir/attributes.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import { F32 } from '../../../ir/types.ts';
import { rewriteInstrs } from '../../pass.ts';
import { isSampling, takeSource } from './queries.ts';

export interface PackOptions {
  /** Of `comparator`, `projector`, `bias` and `lod`; all by default. */
  sources?: readonly TextureSource[];
}

const PACKABLE: readonly TextureSource[] = ['comparator', 'projector', 'bias', 'lod'];

/** What each component of the coordinate is to hold; null if nothing can be merged. */
export function packingOf(instr: Instr, { sources = PACKABLE }: PackOptions): (TextureSource | 'none')[] | null {
  const coord = isSampling(instr) && instr.attrs.packed === undefined ? instr.labelled('coord')! : null;
  if (coord === null || coord.type.bits !== 32) return null;
  const layout = new Array<TextureSource | 'none'>(coord.type.components).fill('coord');
  for (const label of PACKABLE) {
    if (!sources.includes(label) || instr.labelled(label)?.type.bits !== 32 || layout.length === 4) continue;
    while (layout.length < (label === 'comparator' ? 2 : 3)) layout.push('none');
    layout.push(label);
  }
  return layout.length > coord.type.components ? layout : null;
}

export function packTextureSources(module: Module, options: PackOptions = {}): boolean {
  return rewriteInstrs(module, (b, instr) => {
    const packed = packingOf(instr, options);
    if (packed === null) return false;
    const coord = instr.labelled('coord')!;
    const rest = packed
      .slice(coord.type.components)
      .map((label) => (label === 'none' ? b.undef(F32) : takeSource(instr, label)!));
    instr.setLabelled('coord', b.vec([coord, ...rest]));
    instr.attrs = { ...instr.attrs, packed };
    return true;
  });
}
