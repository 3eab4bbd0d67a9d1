/** What one invocation holds for an SSA value. */
import { type Bits, type Datum, decodeFloat, decodeInt, encodeFloat, encodeInt } from '../../ir/bits.ts';
import type { Instr } from '../../ir/instr.ts';
import { componentOf, type Swizzle, widthOf } from '../../ir/swizzle.ts';
import { type Type, vectorOf } from '../../ir/types.ts';

/** Immutable, so that lanes with the same value can share one, and work on it is done once for them all. */
export class LaneValue implements Datum {
  constructor(
    readonly type: Type,
    readonly constant: readonly Bits[],
    /** A bit for each component that a GPU may have given other bits. */
    readonly undefinedMask = 0,
    /** Where the undefined value was read. */
    readonly origin: Instr | null = null,
  ) {}

  static ofFloats(type: Type, floats: readonly number[]): LaneValue {
    const constant = floats.map((float) => encodeFloat(float, type.bits));
    return new LaneValue(type, constant);
  }

  /** True becomes all ones. */
  static ofIntegers(type: Type, integers: readonly (number | bigint | boolean)[]): LaneValue {
    const constant = integers.map((value) => encodeInt(typeof value === 'boolean' ? -Number(value) : value, type.bits));
    return new LaneValue(type, constant);
  }

  /** Zeros, all undefined. */
  static undefined(type: Type, origin: Instr | null): LaneValue {
    const zeros = new Array<Bits>(type.components * type.columns).fill(encodeInt(0, type.bits));
    return new LaneValue(type, zeros).undefinedBy(origin);
  }

  get floats(): number[] {
    return this.constant.map((bits) => decodeFloat(bits, this.type.bits));
  }

  /** Signed. */
  get ints(): number[] {
    return this.constant.map((bits) => decodeInt(bits, this.type.bits));
  }

  isDefined(component: number): boolean {
    return ((this.undefinedMask >> component) & 1) === 0;
  }

  /** The same bits, with the components of `mask` undefined too. */
  undefinedBy(origin: Instr | null, mask = (1 << this.constant.length) - 1): LaneValue {
    if (mask === 0) return this;
    return new LaneValue(this.type, this.constant, this.undefinedMask | mask, this.origin ?? origin);
  }

  /** The same bits, all undefined if any part of a source is. */
  dependingOn(...sources: readonly LaneValue[]): LaneValue {
    const unknown = sources.find(({ undefinedMask }) => undefinedMask !== 0);
    return unknown === undefined ? this : this.undefinedBy(unknown.origin);
  }

  swizzled(swizzle: Swizzle): LaneValue {
    if (swizzle === this.type.components) return this;
    const constant = new Array<Bits>(widthOf(swizzle));
    let mask = 0;
    for (let channel = 0; channel < constant.length; channel++) {
      const component = componentOf(swizzle, channel);
      constant[channel] = this.constant[component];
      mask |= ((this.undefinedMask >> component) & 1) << channel;
    }
    return new LaneValue(vectorOf(this.type, constant.length), constant, mask, mask === 0 ? null : this.origin);
  }

  equals(other: LaneValue): boolean {
    for (let i = 0; i < this.constant.length; i++) if (this.constant[i] !== other.constant[i]) return false;
    return this.undefinedMask === other.undefinedMask;
  }
}
