/**
 * Merges the source of a MOV into its destination, channel by channel, where that changes nothing. The MOV then
 * copies each channel onto itself, and allocation drops it.
 *
 *     DP3 t0.x, a, b          →          DP3 OUT[0].w, a, b
 *     MOV OUT[0].w, t0.xxxx
 */
import { appendChannel, componentOf, compose, maskOf, type Swizzle } from '../../../ir/swizzle.ts';
import type { Operand } from '../program.ts';
import { type Code, isTemporary, Layout, register, type Step } from './code.ts';
import { type Channel, Temporary } from './lifetimes.ts';

/** The temporary that one has ended up in. Afterwards its `channelMap` leads straight there. */
export function rootOf(temporary: Temporary): Temporary {
  if (temporary.parent === null) return temporary;
  if (temporary.parent.parent === null) return temporary.parent;
  const path: Temporary[] = [];
  let root = temporary;
  for (; root.parent !== null; root = root.parent) path.push(root);
  for (let i = path.length - 2; i >= 0; i--) {
    path[i].channelMap = compose(path[i + 1].channelMap, path[i].channelMap);
    path[i].parent = root;
  }
  return root;
}

/** Whether it has one value wherever it is read, as in SSA form. */
const isSteady = (channel: Channel): boolean => channel.writes === 1 && !channel.mayBeUnset;

const OPENERS = ['IF', 'UIF', 'BGNLOOP'];
const CLOSERS = ['ENDIF', 'ENDLOOP'];

class Coalescer {
  private readonly outputs = new Map<number, Temporary>();
  /** Whether outputs are written and nothing else: never read, indexed or emitted. */
  private outputsArePlain = true;
  /** Where the straight run of instructions began that the walk is in. */
  private runStart = -1;
  private depth = 0;

  constructor(
    private readonly steps: Step[],
    private readonly temporaries: Temporary[],
  ) {
    for (const step of steps) {
      if (usesOutputsOtherwise(step)) this.outputsArePlain = false;
      const { destination } = step;
      if (destination?.file !== 'OUT' || destination.indirect !== null) continue;
      const { channels } = this.temporaryOf(destination)!;
      for (let i = 0; i < 4; i++) channels[i].writes += (destination.mask >> i) & 1;
    }
  }

  run(): void {
    this.steps.forEach((step, position) => {
      const { opcode, destination } = step;
      if (opcode === 'MOV' && !step.sat) this.tryToMerge(destination!, step.sources[0]);
      for (const source of step.sources) this.touch(source, maskOf(source.swizzle), position);
      if (step.texelOffset !== null) this.touch(step.texelOffset, maskOf(step.texelOffset.swizzle), position);
      if (destination !== null) this.touch(destination, destination.mask, position + 0.5);
      if ((destination === null && step.layout === Layout.Effect) || usesOutputsOtherwise(step)) {
        this.runStart = position;
      }
      if (destination === null) this.depth += Number(OPENERS.includes(opcode)) - Number(CLOSERS.includes(opcode));
    });
  }

  private temporaryOf(operand: Operand): Temporary | null {
    if (isTemporary(operand)) return this.temporaries[operand.index];
    if (operand.file !== 'OUT' || operand.indirect !== null) return null;
    let output = this.outputs.get(operand.index);
    if (output === undefined) {
      output = new Temporary();
      output.home = register('OUT', operand.index);
      this.outputs.set(operand.index, output);
    }
    return output;
  }

  private touch(operand: Operand, mask: number, time: number): void {
    const temporary = this.temporaryOf(operand);
    if (temporary === null) return;
    const { channels } = rootOf(temporary);
    for (let i = 0; i < 4; i++) if ((mask >> i) & 1) channels[componentOf(temporary.channelMap, i)].touched = time;
  }

  private tryToMerge(destination: Operand, source: Operand): void {
    const written = this.temporaryOf(destination);
    if (written === null || !isTemporary(source) || source.neg || source.abs) return;
    const read = this.temporaries[source.index];
    const [from, into] = [rootOf(read), rootOf(written)];
    if (from === into || from.home !== null) return;

    // By channel of `from`: the channel of `into` that it is copied to.
    const targets = [-1, -1, -1, -1];
    let taken = 0;
    for (let i = 0; i < 4; i++) {
      if (!((destination.mask >> i) & 1)) continue;
      const own = componentOf(read.channelMap, componentOf(source.swizzle, i));
      const target = componentOf(written.channelMap, i);
      if (targets[own] >= 0 || (from.isPlaced && own !== target)) return;
      if (from.channels[own].writes === 0 || !this.canShare(from.channels[own], into, target)) return;
      targets[own] = target;
      taken |= 1 << target;
    }
    let map: Swizzle = 0;
    for (let own = 0; own < 4; own++) {
      const channel = from.channels[own];
      // Channels that are not copied stay where they are.
      const staysClear = into.home === null && !((taken >> own) & 1) && areApart(channel, into.channels[own]);
      if (targets[own] < 0 && channel.writes > 0 && !staysClear) return;
      map = appendChannel(map, targets[own] < 0 ? own : targets[own]);
    }
    from.channels.forEach((channel, own) => {
      if (channel.writes > 0) absorb(into.channels[componentOf(map, own)], channel, targets[own] >= 0);
    });
    into.isPlaced ||= from.isPlaced;
    from.parent = into;
    from.channelMap = map;
  }

  /** Whether a channel can live in the one that the MOV at hand copies it to. */
  private canShare(own: Channel, into: Temporary, target: number): boolean {
    const other = into.channels[target];
    // It is computed just for this MOV, and nothing needs the destination in between.
    const isLocal = isSteady(own) && own.start > this.runStart && other.touched <= own.start;
    if (isLocal && own.reads === 1) return true;
    if (into.home !== null) return this.outputsArePlain && this.depth === 0 && other.writes === 1 && own.reads === 1;
    return (isSteady(own) && isSteady(other)) || areApart(own, other);
  }
}

function usesOutputsOtherwise({ opcode, destination, sources }: Step): boolean {
  if (opcode === 'EMIT' || (destination?.file === 'OUT' && destination.indirect !== null)) return true;
  return opcode === 'MOV' && sources[0].file === 'OUT';
}

function areApart(a: Channel, b: Channel): boolean {
  return a.writes === 0 || b.writes === 0 || a.end <= b.start || b.end <= a.start;
}

function absorb(into: Channel, channel: Channel, dropsMove: boolean): void {
  const isEmpty = into.writes === 0;
  into.start = isEmpty ? channel.start : Math.min(into.start, channel.start);
  into.end = isEmpty ? channel.end : Math.max(into.end, channel.end);
  into.writes += channel.writes - Number(dropsMove);
  into.reads += channel.reads - Number(dropsMove);
  into.mayBeUnset ||= channel.mayBeUnset;
  into.touched = Math.max(into.touched, channel.touched);
}

export function coalesce(code: Code, temporaries: Temporary[]): void {
  new Coalescer(code.steps, temporaries).run();
}
