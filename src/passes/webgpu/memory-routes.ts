/** Finds where each part of the source's type lies in the type that `memory-types.ts` declares for it. */
import type { Builder } from '../../ir/builder.ts';
import type { Deref, Value } from '../../ir/instr.ts';
import { componentSize } from '../../ir/layout.ts';
import type { Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { childCount, childType, type Member, type Type } from '../../ir/types.ts';
import { stepsOf } from '../lower/derefs.ts';
import type { AtomicParts } from './memory-types.ts';

/** The member or the element that each step of a deref chooses. */
export type Path = (number | Value)[];

export const pathOf = (deref: Deref): Path =>
  stepsOf(deref).map((step) => (step.op === Op.deref_member ? step.imm : step.src(1)));

/** Where a part of the source's type lies in the declared one. */
export interface Route {
  path: Path;
  type: Type;
  /** It holds atomic scalars, or is one. */
  atomic: boolean;
  /** It is a matrix that is declared as its transpose. */
  transposed: boolean;
  /** It is this half of the word at `path`. */
  half?: Value;
}

/** Null if the part is not in one piece there, and must be reached through its own parts. */
export type Router = (path: Path, b: Builder) => Route | null;

export function typedRouter(source: Type, declared: Type, allAtomics: AtomicParts | undefined): Router {
  return (sourcePath) => {
    const path: Path = [];
    let [from, type, atomics] = [source, declared, allAtomics];
    let rowMajor = false;
    const descend = (index: number | Value): void => {
      const member = from.kind === 'struct' ? (index as number) : 0;
      // A struct may have gained a member of padding at its start.
      const shift = from.kind === 'struct' ? childCount(type) - childCount(from) : 0;
      if (from.kind === 'struct') rowMajor = from.members[member].rowMajor;
      path.push(shift > 0 ? member + shift : index);
      [from, type, atomics] = [childType(from, member), childType(type, member + shift), atomics?.get(member)];
      if (type.kind === 'struct' && from.kind !== 'struct') {
        path.push(0);
        type = childType(type);
      }
    };
    for (let i = 0; i < sourcePath.length; i++) {
      if (from.columns > 1 && rowMajor) {
        if (i + 1 === sourcePath.length) return null;
        descend(sourcePath[i + 1]);
        descend(sourcePath[i++]);
      } else descend(sourcePath[i]);
    }
    if (from.kind === 'numeric' && type.kind !== 'numeric') return null;
    return { path, type, atomic: atomics !== undefined, transposed: rowMajor && from.columns > 1 };
  };
}

/** The offset of a part in words, or in another `unit` of bytes, and its type. */
export function wordOffset(b: Builder, block: Type, path: Path, unit = 4): [offset: Value, type: Type] {
  let type = block;
  let holder: Member | undefined;
  let inMatrix = false;
  let constant = 0;
  const terms: Value[] = [];
  for (const index of path) {
    const known = typeof index === 'number' ? index : index.isConstant ? index.uintAt() : null;
    if (type.kind === 'struct') {
      holder = type.members[known!];
      constant += holder.offset / unit;
    } else {
      const crossesVectors = type.columns > 1 ? !holder!.rowMajor : inMatrix && holder!.rowMajor;
      const stride = type.kind === 'array' ? type.stride : crossesVectors ? holder!.matrixStride : componentSize(type);
      if (known !== null) constant += (known * stride) / unit;
      else terms.push(stride === unit ? (index as Value) : b.imul(index, stride / unit));
    }
    inMatrix = type.columns > 1;
    type = childType(type, type.kind === 'struct' ? known! : 0);
  }
  if (constant > 0 || terms.length === 0) terms.push(b.uint(constant));
  return [terms.reduce((sum, term) => b.iadd(sum, term)), type];
}

/** `(value >> shift) & mask`, which is a constant if the value is. */
function bitsOf(b: Builder, value: Value, shift: number, mask = -1): Value {
  if (value.isConstant) return b.uint((value.uintAt() >>> shift) & mask);
  const shifted = shift === 0 ? value : b.ushr(value, shift);
  return mask === -1 ? shifted : b.iand(shifted, mask);
}

export function wordRouter(variable: Variable, source: Type, atomic: boolean): Router {
  return (sourcePath, b) => {
    const part = sourcePath.reduce<Type>((type, index) => childType(type, index as number), source);
    if (part.kind !== 'numeric' || part.components > 1) return null;
    if (part.bits === 16 && variable.mode === 'ubo') {
      const [halves] = wordOffset(b, source, sourcePath, 2);
      const path = [0, bitsOf(b, halves, 3), bitsOf(b, halves, 1, 3)];
      return { path, type: part, atomic, transposed: false, half: bitsOf(b, halves, 0, 1) };
    }
    if (part.bits !== 32) {
      throw b.module.error(
        `WGSL cannot declare the layout of '${variable.name}', which holds ${part.bits}-bit data`,
        b,
      );
    }
    const [offset] = wordOffset(b, source, sourcePath);
    const inQuads = (): Path => [bitsOf(b, offset, 2), bitsOf(b, offset, 0, 3)];
    return { path: [0, ...(variable.mode === 'ubo' ? inQuads() : [offset])], type: part, atomic, transposed: false };
  };
}
