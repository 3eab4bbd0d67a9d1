/** Lowerings of memory accesses that have byte offsets. */
import { EXPLICIT_ATOMICS, EXPLICIT_LOADS, EXPLICIT_STORES } from '../../ir/explicit-access.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import { explicitSize } from '../../ir/layout.ts';
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { type Type, vectorOf } from '../../ir/types.ts';
import { forEachInstr } from '../../ir/walk.ts';
import { eachFunction, rewriteFunction, rewriteInstrs } from '../pass.ts';

/** The least offset that a signed 24-bit factor cannot hold. */
const LARGE_BYTES = 1 << 23;

function isUnsized(type: Type): boolean {
  return type.kind === 'array' ? type.length === 0 : type.kind === 'struct' && isUnsized(type.members.at(-1)!.type);
}

function addressesLargeBuffer(instr: Instr): boolean {
  const { op } = instr;
  if (!EXPLICIT_LOADS.has(op) && !EXPLICIT_STORES.has(op) && !EXPLICIT_ATOMICS.has(op)) return false;
  const { type, mode } = instr.src(0);
  return mode === 'global' || isUnsized(type) || explicitSize(type) >= LARGE_BYTES;
}

/** `amul` becomes `imul24`, or `imul` if it is part of an offset into a buffer that is large or of unknown size. */
export function lowerAmul(module: Module): boolean {
  return eachFunction(module, (fn) => {
    const large = new Set<Value>();
    forEachInstr(fn.body, (instr) => {
      if (addressesLargeBuffer(instr)) large.add(instr.src(1));
      else if (instr.op === Op.deref_cast) large.add(instr.src(0));
    });
    for (const value of large) {
      if (value.op.kind === 'alu' || value.op === Op.phi) for (const { def } of value.sources()) large.add(def);
    }
    return rewriteFunction(fn, (_, instr) => {
      if (instr.op !== Op.amul) return false;
      instr.op = large.has(instr) || instr.type.bits !== 32 ? Op.imul : Op.imul24;
      return true;
    });
  });
}

const WIDEST_LOAD = 128;

/** Whether it is a load of global or shared memory whose size is no power of two up to 128 bits. */
export function isOddLoad({ op, type: { bits, components } }: Instr): boolean {
  if (op !== Op.load_global && op !== Op.load_shared) return false;
  return bits * components > WIDEST_LOAD || (components & (components - 1)) !== 0;
}

/** Splits loads of global and shared memory into powers of two. Three components become two and one. */
export function lowerOddLoads(module: Module): boolean {
  return rewriteInstrs(module, (b, load) => {
    if (!isOddLoad(load)) return false;
    const { bits, components } = load.type;
    const pieces: Value[] = [];
    for (let start = 0; start < components; start += pieces.at(-1)!.type.components) {
      const count = Math.min(1 << (31 - Math.clz32(components - start)), WIDEST_LOAD / bits);
      const offset = start === 0 ? load.src(1) : b.iadd(load.src(1), (start * bits) / 8);
      const align = load.attrs.align && Math.min(load.attrs.align, (count * bits) / 8);
      pieces.push(b.intrinsic(load.op, vectorOf(load.type, count), [load.src(0), offset], { ...load.attrs, align }));
    }
    return b.vec(pieces);
  });
}
