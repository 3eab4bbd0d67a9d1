/** Arrays that get their size later: from the stage's layout, from another declaration, or from how they are indexed. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { arrayType, leafCount, retypedMember, structType, type Type } from '../../../../ir/types.ts';
import { MAX_PATCH_VERTICES } from '../builtins/variables.ts';
import type { Dialect } from '../dialect.ts';
import { type Definition, Is, type Unit } from '../tree.ts';
import { MAX_LEAVES } from '../types.ts';
import type { Parser } from './parser.ts';

/** The highest index of an array whose size is known only when the shader runs. */
export const RUN_TIME = Infinity;

const PRIMITIVE_VERTICES = new Map<unknown, number>([
  ['points', 1],
  ['lines', 2],
  ['triangles', 3],
  ['lines_adjacency', 4],
  ['triangles_adjacency', 6],
]);

export function checkLength(p: Parser, element: Type, length: number, span: Span): void {
  if (length * leafCount(element) > MAX_LEAVES) p.fail(span, `this array holds more than ${MAX_LEAVES} values`);
}

/** Whether a variable is an array with an element for each vertex of a primitive or a patch. */
export function isPerVertex({ stage }: Dialect, { mode, is, more }: Definition): boolean {
  if (is & Is.Patch || (mode !== 'shader_in' && mode !== 'shader_out')) return false;
  if (stage === 'fragment') return (is & Is.PerVertex) !== 0;
  if (stage !== 'tess_control' && (stage === 'vertex' || mode === 'shader_out')) return false;
  return !(more?.members.length && more.members.every((member) => member.is & Is.Patch));
}

/** 0 while the layout has not said. */
export function vertexCount({ dialect: { stage }, layout }: Unit, { mode }: Definition): number {
  if (stage === 'geometry') return PRIMITIVE_VERTICES.get(layout.get('input primitive')) ?? 0;
  if (stage === 'fragment') return 3;
  return mode === 'shader_in' ? MAX_PATCH_VERTICES : Number(layout.get('vertices') ?? 0);
}

/** Gives a variable its number of vertices if it is an array of them, or checks the one that it has. */
export function sizePerVertex(p: Parser, variable: Definition, span = variable.span): void {
  if (!isPerVertex(p.dialect, variable)) return;
  const { type, mode } = variable;
  const name = variable.name || (type.kind === 'struct' && type.name);
  if (type.kind !== 'array') p.fail(span, `'${name}' must be an array, with an element for each vertex`);
  const count = vertexCount(p.unit, variable);
  if (type.length === 0) {
    if (count > 0) resize(p, variable, arrayType(type.element, count), span);
    return;
  }
  const peer = p.unit.globals.find(
    (other) =>
      other.mode === mode && isPerVertex(p.dialect, other) && other.type.kind === 'array' && other.type.length > 0,
  );
  const expected = count || (peer?.type.kind === 'array' ? peer.type.length : type.length);
  if (type.length !== expected) {
    p.error(span, `'${name}' has ${type.length} elements, but there are ${expected} vertices`);
  }
}

export function resize(p: Parser, variable: Definition, type: Type, span: Span): void {
  const highest = p.unit.highestIndices.get(variable.type) ?? 0;
  if (type.kind === 'array' && highest >= type.length) {
    p.error(span, `'${variable.name}' gets ${type.length} elements here, but the index ${highest} was used`);
  }
  variable.type = type;
}

/** The type with each size that is still open set to hold the highest index used. */
export function sized(unit: Unit, type: Type): Type {
  if (type.kind === 'array') {
    const element = sized(unit, type.element);
    const highest = type.length === 0 ? (unit.highestIndices.get(type) ?? 0) : RUN_TIME;
    if (highest !== RUN_TIME) return arrayType(element, highest + 1);
    return element === type.element ? type : arrayType(element, type.length, 0, type.specLength);
  }
  if (type.kind !== 'struct' || !type.block) return type;
  return structType(
    type.name,
    type.members.map((member) => retypedMember(member, sized(unit, member.type))),
    true,
  );
}
