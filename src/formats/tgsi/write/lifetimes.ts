/** When each channel of each temporary is live: one interval of instruction numbers, from one walk of the code. */
import type { Interval } from '../../../analysis/liveness.ts';
import { newList } from '../../../ir/list.ts';
import { maskOf, type Swizzle } from '../../../ir/swizzle.ts';
import { type Operand, XYZW } from '../program.ts';
import { type Code, isTemporary, Layout, type Step } from './code.ts';

export class Channel implements Interval {
  start = -1;
  end = -1;
  writes = 0;
  reads = 0;
  /** Whether some path reaches a read without passing a write, so that a loop may bring the value round. */
  mayBeUnset = false;
  /** Whether every path to where the walk is has written it. */
  isSet = false;
  /** The outermost loop around its first write, and the last one that reads or writes it and starts later. */
  homeLoop: Interval | null = null;
  laterLoop: Interval | null = null;
  /** The latest access that coalescing has passed. */
  touched = -1;
}

export class Temporary {
  readonly channels = [new Channel(), new Channel(), new Channel(), new Channel()];
  /** Whether an instruction writes it that cannot write other channels instead. */
  isPlaced = false;
  /** What it has been merged into, and which channel there each of its own is. */
  parent: Temporary | null = null;
  channelMap: Swizzle = XYZW;
  /** Where allocation finds its first channel to become live. */
  start = 0;
  /** Its register, once it has one. */
  home: Operand | null = null;
}

/** An arm of an if, or a loop. */
interface Scope {
  /** How many channels were set when it began. */
  readonly setCount: number;
  /** For an else arm: what the then arm set; null if that never gets to its end. */
  readonly sibling?: Channel[] | null;
  jumps: boolean;
}

class Walk {
  /** The channels that are set, in the order in which they came to be. */
  private readonly set: Channel[] = [];
  private readonly scopes: Scope[] = [{ setCount: 0, jumps: false }];
  private readonly loops: Interval[] = [];
  private position = 0;

  constructor(private readonly temporaries: Temporary[]) {}

  step(step: Step, position: number): void {
    const { destination, layout } = step;
    this.position = position;
    for (const source of step.sources) this.read(source);
    if (step.texelOffset !== null) this.read(step.texelOffset);
    if (destination === null) this.flow(step.opcode);
    else if (isTemporary(destination)) {
      const temporary = this.temporaries[destination.index];
      temporary.isPlaced ||= layout !== Layout.Channelwise && layout !== Layout.Replicated;
      for (let i = 0; i < 4; i++) if ((destination.mask >> i) & 1) this.write(temporary.channels[i]);
    }
  }

  private read(operand: Operand): void {
    if (!isTemporary(operand)) return;
    const mask = maskOf(operand.swizzle);
    const { channels } = this.temporaries[operand.index];
    for (let i = 0; i < 4; i++) {
      if (!((mask >> i) & 1)) continue;
      const channel = channels[i];
      channel.reads++;
      channel.mayBeUnset ||= !channel.isSet;
      this.touch(channel);
    }
  }

  private write(channel: Channel): void {
    if (channel.writes++ === 0) channel.homeLoop = this.loops[0] ?? null;
    this.touch(channel);
    this.markSet(channel);
  }

  private markSet(channel: Channel): void {
    if (!channel.isSet) this.set.push(channel);
    channel.isSet = true;
  }

  private touch(channel: Channel): void {
    const { loops, position } = this;
    if (channel.start < 0) channel.start = position;
    channel.end = position;
    for (let i = loops.length - 1; i >= 0 && loops[i].start > channel.start; i--) channel.laterLoop = loops[i];
  }

  private flow(opcode: string): void {
    const { scopes } = this;
    if (opcode === 'BRK' || opcode === 'CONT' || opcode === 'RET') scopes[scopes.length - 1].jumps = true;
    else if (opcode === 'IF' || opcode === 'UIF' || opcode === 'BGNLOOP') {
      scopes.push({ setCount: this.set.length, jumps: false });
      if (opcode === 'BGNLOOP') this.loops.push({ start: this.position, end: -1 });
    } else if (opcode === 'ELSE') {
      const sibling = this.leave();
      scopes.push({ setCount: this.set.length, sibling, jumps: false });
    } else if (opcode === 'ENDIF') {
      const { sibling = [] } = scopes[scopes.length - 1];
      const own = this.leave();
      const inSibling = new Set(sibling);
      const inBoth =
        own === null ? (sibling ?? []) : own.filter((channel) => sibling === null || inSibling.has(channel));
      for (const channel of inBoth) this.markSet(channel);
    } else if (opcode === 'ENDLOOP') {
      this.leave();
      this.loops.pop()!.end = this.position;
    }
  }

  /** Forgets what the innermost scope has set, and returns it; null if control never gets to its end. */
  private leave(): Channel[] | null {
    const { setCount, jumps } = this.scopes.pop()!;
    const own = this.set.splice(setCount);
    for (const channel of own) channel.isSet = false;
    return jumps ? null : own;
  }
}

export function findLifetimes(code: Code): Temporary[] {
  const temporaries = newList<Temporary>();
  while (temporaries.length < code.temporaryCount) temporaries.push(new Temporary());
  const walk = new Walk(temporaries);
  for (let i = 0; i < code.steps.length; i++) walk.step(code.steps[i], i);
  for (const { channels } of temporaries) {
    for (const channel of channels) {
      const { homeLoop, laterLoop } = channel;
      if (laterLoop !== null) channel.end = Math.max(channel.end, laterLoop.end);
      if (channel.mayBeUnset && homeLoop !== null) {
        channel.start = Math.min(channel.start, homeLoop.start);
        channel.end = Math.max(channel.end, homeLoop.end);
      }
      // A result that nothing reads still needs a place of its own.
      if (channel.end === channel.start && channel.writes > 0) channel.end++;
    }
  }
  return temporaries;
}
