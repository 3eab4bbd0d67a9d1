/** The constants of a module, interned: the same type and bits give the same value. */
import type { Bits } from './bits.ts';
import { Flag, type Value } from './instr.ts';
import type { Module } from './module.ts';
import * as Op from './ops/structure.ts';
import type { Type } from './types.ts';

function mix(hash: number, word: Bits): number {
  const mixed = Math.imul(hash ^ (typeof word === 'number' ? word : Number(word % 0x3fffffddn)), 0x9e3779b1);
  // Kept within a small integer.
  return (mixed ^ (mixed >>> 15)) & 0x3fffffff;
}

function sameBits(a: readonly Bits[], b: readonly Bits[]): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** A hash table. Constants stand in no block, so `next` is free to chain them, and `imm` to keep their hash. */
export class ConstantTable {
  private buckets = new Array<Value | undefined>(128);
  private count = 0;

  constructor(private readonly module: Module) {}

  intern(type: Type, bits: readonly Bits[]): Value {
    let hash = type.shape;
    for (let i = 0; i < bits.length; i++) hash = mix(hash, bits[i]);
    for (let known = this.chainOf(hash); known !== null; known = known.next) {
      if (known.imm === hash && known.type === type && sameBits(known.constant, bits)) return known;
    }
    return this.add(type, bits, hash);
  }

  /** Makes no list unless the constant is new. */
  internScalar(type: Type, word: Bits): Value {
    const hash = mix(type.shape, word);
    for (let known = this.chainOf(hash); known !== null; known = known.next) {
      if (known.imm === hash && known.type === type && known.constant[0] === word) return known;
    }
    return this.add(type, [word], hash);
  }

  private chainOf(hash: number): Value | null {
    return this.buckets[hash & (this.buckets.length - 1)] ?? null;
  }

  private add(type: Type, bits: readonly Bits[], hash: number): Value {
    const constant = this.module.create(Op.constant, type);
    constant.flags = Flag.Floating | Flag.Uniform;
    constant.data = bits;
    constant.imm = hash;
    if (++this.count > this.buckets.length) this.grow();
    this.link(constant);
    return constant;
  }

  private link(constant: Value): void {
    constant.next = this.chainOf(constant.imm);
    this.buckets[constant.imm & (this.buckets.length - 1)] = constant;
  }

  private grow(): void {
    const old = this.buckets;
    this.buckets = new Array(4 * old.length);
    for (const first of old) {
      for (let constant = first ?? null, next: Value | null; constant !== null; constant = next) {
        next = constant.next;
        this.link(constant);
      }
    }
  }
}
