/** What OpenGL's compatibility profile does between the stages: colours, texture coordinates and user clip planes. */

import { slotCount } from '../../analysis/io-slots.ts';
import type { EntryPoint } from '../../ir/module.ts';
import { Slot } from '../slots.ts';
import type { ClipPlane, Varying } from './state.ts';
import { type Columns, varyingFor, type Word } from './varyings.ts';

export interface CompatibilityState {
  /** Primitives that face away take the back colours. */
  twoSided?: boolean;
  /** Colours without an interpolation qualifier come from one vertex. */
  flatShading?: boolean;
  /**
   * The enabled planes by number, and then no others clip. Each has the equation that is applied to gl_ClipVertex, or
   * to gl_Position if the shader writes neither that nor gl_ClipDistance.
   */
  clipPlanes?: ReadonlyMap<number, readonly number[]>;
}

const enum Location {
  Color = 50,
  SecondaryColor,
  BackColor,
  BackSecondaryColor,
  ClipVertex,
  FogFragCoord,
  TexCoord,
}

const LOCATION_BY_NAME: ReadonlyMap<string, Location> = new Map([
  ['gl_Color', Location.Color],
  ['gl_FrontColor', Location.Color],
  ['gl_SecondaryColor', Location.SecondaryColor],
  ['gl_FrontSecondaryColor', Location.SecondaryColor],
  ['gl_BackColor', Location.BackColor],
  ['gl_BackSecondaryColor', Location.BackSecondaryColor],
  ['gl_ClipVertex', Location.ClipVertex],
  ['gl_FogFragCoord', Location.FogFragCoord],
  ['gl_TexCoord', Location.TexCoord],
]);

/** Gives the built-in varyings fixed locations, so that the stages match even if they were not linked. */
export function placeBuiltinVaryings({ stage, interface: variables, fn }: EntryPoint): void {
  const varyings = variables.filter(({ mode }) => mode === (stage === 'vertex' ? 'shader_out' : 'shader_in'));
  if (!varyings.some(({ name }) => LOCATION_BY_NAME.has(name))) return;
  for (const variable of varyings) {
    const { name, type, qualifiers } = variable;
    if (LOCATION_BY_NAME.has(name)) variable.qualifiers = { ...qualifiers, location: LOCATION_BY_NAME.get(name) };
    else if ((qualifiers.location ?? 0) + slotCount(type) > Location.Color) {
      throw fn.module.error(
        `beside built-in varyings, '${name}' must lie below location ${Location.Color}`,
        variable.deref,
      );
    }
  }
}

export function isColor({ variable: { name } }: Word): boolean {
  return name === 'gl_Color' || name === 'gl_SecondaryColor';
}

export function colorVarying(word: Word, columns: Columns, { twoSided, flatShading }: CompatibilityState): Varying {
  const varying = varyingFor(word, columns);
  const backColumn = twoSided ? columns.add(word.row + 4 * (Location.BackColor - Location.Color)) : varying.column;
  columns.saturated.add(varying.column).add(backColumn);
  const { smooth, noPerspective } = word.qualifiers;
  return { ...varying, backColumn, isConstant: flatShading && !smooth && !noPerspective };
}

/** @param written The outputs that the vertex shader writes. */
export function clipPlanesOf(
  written: readonly Word[],
  columns: Columns,
  { clipPlanes }: CompatibilityState,
): ClipPlane[] {
  const distances = (builtin: string, cullsOnly: boolean): ClipPlane[] =>
    written
      .filter(({ qualifiers }) => qualifiers.builtin === builtin)
      .filter(({ row }) => cullsOnly || (clipPlanes?.has(row - 4 * Slot.ClipDistance) ?? true))
      .map(({ row }) => ({ column: columns.add(row), factors: [1], cullsOnly }));
  const planes = [...distances('ClipDistance', false), ...distances('CullDistance', true)];
  if (written.some(({ qualifiers }) => qualifiers.builtin === 'ClipDistance')) return planes;
  const hasClipVertex = written.some(({ variable }) => variable.name === 'gl_ClipVertex');
  for (const factors of clipPlanes?.values() ?? []) {
    planes.push({ column: hasClipVertex ? columns.add(4 * Location.ClipVertex, 4) : 0, factors });
  }
  return planes;
}
