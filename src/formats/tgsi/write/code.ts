/** Instructions while they are being made: with as many temporaries and immediates as they like. */
import { newList } from '../../../ir/list.ts';
import { appendChannel, componentOf, compose, fullMask, type Swizzle, swizzleOfMask } from '../../../ir/swizzle.ts';
import { type File, Instruction, Operand, padded } from '../program.ts';

/** How the channels of an instruction's result depend on where they are written. */
export const enum Layout {
  /** Each is computed from the same channel of the sources, so they can move along with the swizzles. */
  Channelwise,
  /** All get the same value. */
  Replicated,
  /** Each has a meaning of its own, as in a texel. Those that nothing reads can be left out. */
  Placed,
  /** As `Placed`, but they stay together: the halves of a 64-bit value. */
  Paired,
  /** The instruction has an effect, and stays as it is. */
  Effect,
}

export class Step extends Instruction {
  constructor(
    opcode: string,
    destination: Operand | null,
    sources: Operand[],
    readonly layout: Layout,
  ) {
    super(opcode, destination, sources);
  }
}

/** Whether an operand names one of the temporaries that are yet to be allocated. */
export function isTemporary({ file, arrayId }: Operand): boolean {
  return file === 'TEMP' && arrayId === 0;
}

export function firstChannel(mask: number): number {
  return 31 - Math.clz32(mask & -mask);
}

/** The channels outside `mask` repeat one inside it, so that a swizzle names only what is really read. */
export function narrowed(swizzle: Swizzle, mask: number): Swizzle {
  if (mask === 0b1111) return swizzle;
  let component = componentOf(swizzle, firstChannel(mask));
  let result = 0;
  for (let channel = 0; channel < 4; channel++) {
    if ((mask >> channel) & 1) component = componentOf(swizzle, channel);
    result = appendChannel(result, component);
  }
  return result;
}

// Until it is emitted an operand may be shared, so these make copies.

export function swizzled(operand: Operand, swizzle: Swizzle): Operand {
  const copy = operand.clone();
  copy.swizzle = compose(operand.swizzle, padded(swizzle));
  return copy;
}

export function lane(operand: Operand, channel: number): Operand {
  return swizzled(operand, appendChannel(0, channel));
}

export function channelsFrom(operand: Operand, first: number, count: number): Operand {
  return swizzled(operand, swizzleOfMask(fullMask(count) << first));
}

export function masked(operand: Operand, mask: number): Operand {
  const copy = operand.clone();
  copy.mask = mask;
  return copy;
}

export function negated(operand: Operand): Operand {
  const copy = operand.clone();
  copy.neg = !copy.neg;
  return copy;
}

export function sameRegister(a: Operand, b: Operand): boolean {
  if (a.file !== b.file || a.abs !== b.abs || a.neg !== b.neg) return false;
  return a.file === 'IMM' || (a.index === b.index && a.dimension === b.dimension && a.arrayId === b.arrayId);
}

export class Code {
  steps = newList<Step>();
  temporaryCount = 0;
  /** The temporaries that stand for registers of the IR, and so may change. */
  readonly variables = new Set<number>();
  /** The length of each array of temporaries. Their ids count from 1. */
  readonly arrays: number[] = [];
  readonly immediates: (readonly number[])[] = [];
  /** Given to each new instruction. */
  precise = false;
  addressCount = 0;

  emit(opcode: string, layout: Layout, destination: Operand | null, ...sources: Operand[]): Step {
    for (let i = 0; i < sources.length; i++) {
      sources[i] = sources[i].clone();
      if (layout === Layout.Channelwise) sources[i].swizzle = narrowed(sources[i].swizzle, destination!.mask);
    }
    const step = new Step(opcode, destination?.clone() ?? null, sources, layout);
    step.precise = this.precise && opcode !== 'MOV';
    this.steps.push(step);
    return step;
  }

  effect(opcode: string, ...sources: Operand[]): Step {
    return this.emit(opcode, Layout.Effect, null, ...sources);
  }

  move(destination: Operand, source: Operand): Step {
    return this.emit('MOV', Layout.Channelwise, destination, source);
  }

  /** Computes the channels of `mask` into a new temporary. */
  compute(opcode: string, mask: number, ...sources: Operand[]): Operand {
    const result = this.temporary(mask);
    this.emit(opcode, Layout.Channelwise, result, ...sources);
    return result;
  }

  /** Computes one channel, and returns it in all four. */
  scalar(opcode: string, ...sources: Operand[]): Operand {
    return lane(this.compute(opcode, 1, ...sources), 0);
  }

  temporary(mask: number): Operand {
    const operand = new Operand('TEMP', this.temporaryCount++);
    operand.mask = mask;
    return operand;
  }

  /** One to four words. */
  immediate(...words: number[]): Operand {
    const operand = new Operand('IMM', this.immediates.push(words) - 1);
    operand.swizzle = padded(words.length);
    return operand;
  }

  /** The word that the first channel of an immediate reads. */
  wordOf(immediate: Operand): number {
    return this.immediates[immediate.index][componentOf(immediate.swizzle, 0)];
  }

  /** Loads an address register from the first channel of `index`. */
  address(register: number, index: Operand): Operand {
    const address = masked(new Operand('ADDR', register), 1);
    this.addressCount = Math.max(this.addressCount, register + 1);
    this.emit('UARL', Layout.Effect, address, lane(index, 0));
    return address;
  }

  /** One operand that has the first channel of each of `lanes`. Null stands for a channel that does not matter. */
  gather(lanes: readonly (Operand | null)[]): Operand {
    const all = lanes.reduce((mask, operand, channel) => (operand === null ? mask : mask | (1 << channel)), 0);
    let result: Operand | null = null;
    for (let left = all; left !== 0; ) {
      const first = lanes[firstChannel(left)]!;
      let mask = 0;
      for (let i = 0; i < lanes.length; i++) if ((left >> i) & 1 && sameRegister(lanes[i]!, first)) mask |= 1 << i;
      const part = this.joined(lanes, mask);
      if (mask === all) return part;
      result ??= this.temporary(all);
      this.move(masked(result, mask), part);
      left &= ~mask;
    }
    result!.swizzle = narrowed(result!.swizzle, all);
    return result!;
  }

  /** The lanes of `mask`, which are of one register or all immediates. */
  private joined(lanes: readonly (Operand | null)[], mask: number): Operand {
    const first = lanes[firstChannel(mask)]!;
    const own = [0, 1, 2, 3].map((channel) => ((mask >> channel) & 1 ? lanes[channel]! : first));
    const part = first.clone();
    if (first.file === 'IMM') part.index = this.immediates.push(own.map((operand) => this.wordOf(operand))) - 1;
    part.swizzle = 0;
    for (let channel = 0; channel < 4; channel++) {
      part.swizzle = appendChannel(part.swizzle, first.file === 'IMM' ? channel : componentOf(own[channel].swizzle, 0));
    }
    return part;
  }
}

export function register(file: File, index: number, dimension = -1): Operand {
  const operand = new Operand(file, index);
  operand.dimension = dimension;
  return operand;
}
