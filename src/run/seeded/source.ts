/** Made-up data that depends on a seed and on the name of its place alone, never on the order in which it is asked for. */
import { type Bits, encode } from '../../ir/bits.ts';
import type { Type } from '../../ir/types.ts';

/** Seeds take these in turn. The one with steps makes values equal now and then. */
const PROFILES = [
  { low: 0, high: 1, step: 0, integers: 4 },
  { low: -1, high: 1, step: 0, integers: 2 },
  { low: -2, high: 3, step: 0.25, integers: 8 },
  { low: 0.1, high: 4, step: 0, integers: 3 },
];

export class SeededSource {
  private readonly profile: (typeof PROFILES)[number];

  constructor(readonly seed: number) {
    this.profile = PROFILES[seed % PROFILES.length];
  }

  /** From 0 to below 1. */
  fraction(name: string, index = 0): number {
    let hash = Math.imul(this.seed + 1, 0x9e3779b1) ^ Math.imul(index + 1, 0x85ebca6b);
    for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193) ^ (hash >>> 15);
    hash = Math.imul(hash ^ (hash >>> 16), 0x7feb352d);
    hash = Math.imul(hash ^ (hash >>> 15), 0x846ca68b);
    return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
  }

  choice<Option>(name: string, options: readonly Option[]): Option {
    return options[Math.floor(this.fraction(name) * options.length)];
  }

  /** Small, so that it can serve as an index or the count of a loop. */
  number(base: Type['base'], name: string, index = 0): number {
    const { low, high, step, integers } = this.profile;
    const fraction = this.fraction(name, index);
    if (base !== 'float') return Math.floor(fraction * (base === 'bool' ? 2 : integers));
    const value = low + fraction * (high - low);
    return step === 0 ? value : Math.round(value / step) * step + 0;
  }

  scalar(type: Type, name: string, index = 0): Bits {
    return encode(this.number(type.base, name, index), type);
  }
}
