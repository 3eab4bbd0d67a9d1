/** Seeded invocations of each stage but compute. */
import { encodeInt } from '../../ir/bits.ts';
import type { EntryPoint } from '../../ir/module.ts';
import { F32 } from '../../ir/types.ts';
import { floatWord, type Invocations } from '../interpreter/invocations.ts';
import { Slot } from '../slots.ts';
import { rowKey, type Signature } from './signature.ts';
import type { SeededSource } from './source.ts';

const VERTICES = 8;
const QUADS = 3;

/** The same for all the lanes of one vertex, primitive or patch: the `owner`. */
export function seededWord(source: SeededSource, signature: Signature, owner: number, row: number): number {
  const { type, isHighHalf } = signature.inputs.get(rowKey(row)) ?? { type: F32, isHighHalf: false };
  const bits = source.scalar(type, `input ${isHighHalf ? row - 1 : row}`, owner);
  return encodeInt(isHighHalf ? (bits as bigint) >> 32n : bits, 32) as number;
}

export function seededInvocations(entry: EntryPoint, source: SeededSource, signature: Signature): Invocations {
  const word = (owner: number, row: number): number => seededWord(source, signature, owner, row);
  if (entry.stage === 'fragment') return fragments(source, word);
  if (entry.stage === 'vertex') {
    const input = (lane: number, row: number): number =>
      row === 4 * Slot.VertexIndex ? lane : row === 4 * Slot.InstanceIndex ? lane >> 2 : word(lane, row);
    return { count: VERTICES, input };
  }
  const invocations = entry.mode(entry.stage === 'geometry' ? 'Invocations' : 'OutputVertices')?.[0] ?? 1;
  return {
    count: entry.stage === 'tess_eval' ? VERTICES : invocations,
    input: (_, row) => (row === 4 * Slot.PrimitiveId ? 1 : word(0, row)),
    builtin(lane, name): number[] | undefined {
      if (name === 'TessCoord') return [0, 1, 2].map((axis) => floatWord(source.fraction(name, 3 * lane + axis)));
      return name === 'InvocationId' ? [lane] : name === 'PatchVertices' ? [3] : undefined;
    },
  };
}

/** Each quad is of a primitive of its own. The last lane is a helper. */
function fragments(source: SeededSource, flatWord: (owner: number, row: number) => number): Invocations {
  const isHelper = (lane: number): boolean => lane === 4 * QUADS - 1;
  return {
    count: 4 * QUADS,
    isHelper,
    input(lane, row, interpolation, dx, dy): number {
      const quad = lane >> 2;
      const [x, y] = [(lane & 1) + dx, ((lane >> 1) & 1) + dy];
      if (row === 4 * Slot.SampleMask) return Number(!isHelper(lane));
      if (row === 4 * Slot.FrontFacing) return quad & 1 ? 0 : 0xffffffff;
      if (row === 4 * Slot.FragCoord) return floatWord(2 * quad + x + 0.5);
      if (row === 4 * Slot.FragCoord + 1) return floatWord(2 * (quad & 1) + y + 0.5);
      if (row >> 2 === Slot.FragCoord) return floatWord(0.1 + 0.8 * source.fraction(`input ${row}`, lane));
      if (row >= 4 * Slot.Layer && row <= 4 * Slot.PrimitiveId) return quad;
      if (interpolation === 'flat') return flatWord(quad, row);
      const slope = (axis: string): number =>
        (source.fraction(`${interpolation} ${axis} ${row}`, quad) - 0.5) / 2 ** quad;
      return floatWord(source.number('float', `input ${row}`, quad) + slope('x') * x + slope('y') * y);
    },
  };
}
