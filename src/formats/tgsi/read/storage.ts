/** What stands behind the registers that a declaration names: IR registers for temporaries, else variables. */
import type { Builder } from '../../../ir/builder.ts';
import type { Deref, Instr, Value } from '../../../ir/instr.ts';
import { declareRegister, isRegisterStore, loadRegister, type Register, storeRegister } from '../../../ir/registers.ts';
import { swizzleOf } from '../../../ir/swizzle.ts';
import { F32, type Type, vectorOf } from '../../../ir/types.ts';

/** One register among those of a declaration. */
export class Address {
  constructor(
    private readonly b: Builder,
    readonly base: number,
    readonly index: Value | null,
    /** The vertex of a geometry shader's input. */
    readonly dimension: Value | null,
  ) {}

  get element(): Value {
    const { b, base, index } = this;
    return index === null ? b.int(base) : base === 0 ? index : b.iadd(index, base);
  }
}

/** By channel; null where nothing is written. */
export type Scalars = (Value | null)[];

export interface Storage {
  /** A vector of the given channels. */
  load(address: Address, channels: number[]): Value;
  store?(address: Address, scalars: Scalars): void;
  /** The variable behind an input, to interpolate it anew. */
  place?(address: Address): Deref;
}

/** True is all ones. */
export function wideBoolean(b: Builder, condition: Value): Value {
  return b.bcsel(condition, b.int(-1), b.int(0));
}

/**
 * Each channel is a register of its own: they mostly hold unrelated values, which should not share phis. Within a block
 * a channel is loaded and stored at most once, which keeps the IR small until it is SSA.
 */
export class Temporaries implements Storage {
  /** By register and channel. */
  private readonly latestAccesses = new Map<number, Instr>();

  constructor(
    private readonly b: Builder,
    private readonly type: Type,
  ) {}

  load({ base }: Address, channels: number[]): Value {
    return this.b.vec(channels.map((channel) => this.loadChannel(4 * base + channel)));
  }

  store({ base }: Address, scalars: Scalars): void {
    scalars.forEach((scalar, channel) => {
      if (scalar !== null) this.storeChannel(4 * base + channel, scalar);
    });
  }

  private loadChannel(key: number): Value {
    const latest = this.latestAccesses.get(key);
    if (latest?.block === this.b.block) return isRegisterStore(latest) ? latest.src(1) : latest;
    const load = loadRegister(this.b, this.registerOf(latest));
    this.latestAccesses.set(key, load);
    return load;
  }

  private storeChannel(key: number, scalar: Value): void {
    const latest = this.latestAccesses.get(key);
    this.latestAccesses.set(key, storeRegister(this.b, this.registerOf(latest), scalar));
    if (latest?.block === this.b.block && isRegisterStore(latest)) latest.remove();
  }

  private registerOf(access: Instr | undefined): Register {
    return access?.src(0) ?? declareRegister(this.b.fn, this.type);
  }
}

export function temporaryArray(b: Builder, length: number): Storage {
  const register = declareRegister(b.fn, vectorOf(F32, 4), 'temp', length);
  const split = (address: Address): [number, Value | null] =>
    address.index === null ? [address.base, null] : [0, address.element];
  return {
    load: (address, channels) => b.swizzle(loadRegister(b, register, ...split(address)), swizzleOf(channels)),
    store(address, scalars): void {
      const mask = scalars.reduce((bits, scalar, i) => (scalar === null ? bits : bits | (1 << i)), 0);
      storeRegister(b, register, b.vec(scalars.map((scalar) => scalar ?? b.undef(F32))), mask, ...split(address));
    },
  };
}
