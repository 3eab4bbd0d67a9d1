/** How inputs and outputs take up locations. */
import type { Stage } from './attributes.ts';
import type { Variable } from './module.ts';
import { type Type, withoutArrays } from './types.ts';

/** The locations that a type takes: one for each column, and two for one of more than 128 bits. */
export function locationCount(type: Type): number {
  if (type.kind === 'array') return type.length * locationCount(type.element);
  if (type.kind !== 'struct') return type.columns * (type.bits * type.components > 128 ? 2 : 1);
  return type.members.reduce((count, { type: memberType }) => count + locationCount(memberType), 0);
}

/** Whether the variable is an array with an element for each vertex. That outer array takes no locations. */
export function isPerVertex({ mode, type, qualifiers }: Variable, stage: Stage): boolean {
  if (type.kind !== 'array' || (mode !== 'shader_in' && mode !== 'shader_out')) return false;
  const inner = withoutArrays(type);
  const { patch, perVertex, builtin } = { ...(inner.kind === 'struct' && inner.members[0].qualifiers), ...qualifiers };
  if (patch || builtin?.startsWith('TessLevel')) return false;
  if (stage === 'tess_control') return true;
  return mode === 'shader_in' && (stage === 'tess_eval' || stage === 'geometry' || perVertex === true);
}
