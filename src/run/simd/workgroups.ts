/** How the invocations of a compute shader map to lanes. A workgroup is never split, so barriers cost nothing. */
import type { Module } from '../../ir/module.ts';
import type { Heap } from '../heap.ts';
import { type Triple, workgroup } from '../interpreter/invocations.ts';
import { Identity, type Workgroups } from './stages.ts';

/** Smaller workgroups run several at a time, to make up `VECTORS_TOGETHER`. */
const LEAST_VECTORS_ALONE = 8;
const VECTORS_TOGETHER = 32;
export const ID_BYTES = 16;

function sizeOf({ entry }: Module): Triple {
  const [x = 1, y = 1, z = 1] = (entry.workgroupSize ?? []).map((size) => size.uintAt());
  return [x, y, z];
}

const vectorsOf = ([x, y, z]: Triple): number => Math.ceil((x * y * z) / 4);

export function workgroupsTogether(module: Module): number {
  const vectors = vectorsOf(sizeOf(module));
  const sharesMemory = module.variables.some(({ mode, deref }) => mode === 'shared' && deref.firstUse !== null);
  return sharesMemory || vectors >= LEAST_VECTORS_ALONE ? 1 : Math.floor(VECTORS_TOGETHER / vectors);
}

function commonStride(row: Uint32Array): number {
  const stride = row[1] - row[0];
  return row.every((word, lane) => lane % 4 === 0 || word - row[lane - 1] === stride) ? stride : Number.NaN;
}

export function layOutWorkgroups(module: Module, heap: Heap): Workgroups {
  const size = sizeOf(module);
  const [vectors, together] = [vectorsOf(size), workgroupsTogether(module)];
  const lanes = 4 * vectors * together;
  const identities = heap.allocate(4 * lanes * Identity.Count);
  const ids = heap.allocate(ID_BYTES * together);
  const invocations = workgroup(module.entry, size, [1, 1, 1], 0);
  const { words } = heap.views;
  for (let lane = 0; lane < lanes; lane++) {
    const own = lane % (4 * vectors);
    const identity = [
      ...invocations.builtin!(own, 'LocalInvocationId')!,
      ...invocations.builtin!(own, 'LocalInvocationIndex')!,
      own >> 2,
      own < invocations.count ? -1 : 0,
      ids + ID_BYTES * Math.floor(lane / (4 * vectors)),
    ];
    for (const [row, word] of identity.entries()) words[identities / 4 + row * lanes + lane] = word;
  }
  const rows = Array.from({ length: Identity.Count }, (_, row) => identities / 4 + row * lanes);
  const strides = rows.map((start) => commonStride(words.subarray(start, start + lanes)));
  return { size, vectors, together, identities, strides, ids };
}
