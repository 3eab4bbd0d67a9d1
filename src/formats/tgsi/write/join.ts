/**
 * Makes one instruction of two like ones that read the same registers. The results then share a register too, so
 * whole chains of scalar code can follow.
 *
 *     ADD t0.x, IN[0].xxxx, 1.0          ADD t0.xy, IN[0].xyyy, {1.0, 2.0}
 *     ADD t1.x, IN[0].yyyy, 2.0     →
 */
import { appendChannel, compose, maskOf, type Swizzle } from '../../../ir/swizzle.ts';
import type { Operand } from '../program.ts';
import { type Code, firstChannel, isTemporary, Layout, lane, narrowed, type Step, sameRegister } from './code.ts';

/** How many earlier instructions of an opcode are tried, which also bounds how much longer a result lives. */
const REACH = 8;

interface Host {
  readonly step: Step;
  readonly position: number;
}

const channelCount = (mask: number): number => (mask & 1) + ((mask >> 1) & 1) + ((mask >> 2) & 1) + (mask >> 3);

class Joiner {
  /** By temporary: how many instructions write it, and whether a MOV reads it, which coalescing may yet remove. */
  private readonly writers: number[];
  private readonly isMoved: boolean[];
  /** By temporary and channel: where it was last written. */
  private readonly writtenAt: number[];
  /** By temporary: the one that it has joined, and which channel there each of its own is. */
  private readonly homes: number[];
  private readonly channelMaps: number[];
  /** By opcode: the instructions of this straight run that have room for more. */
  private readonly hosts = new Map<string, Host[]>();

  constructor(private readonly code: Code) {
    const count = code.temporaryCount;
    this.writers = new Array(count).fill(0);
    this.isMoved = new Array(count).fill(false);
    this.writtenAt = new Array(4 * count).fill(0);
    this.homes = new Array(count).fill(-1);
    this.channelMaps = new Array(count).fill(0);
    for (const { opcode, destination, sources } of code.steps) {
      if (destination !== null && isTemporary(destination)) this.writers[destination.index]++;
      if (opcode === 'MOV' && isTemporary(sources[0])) this.isMoved[sources[0].index] = true;
    }
  }

  /** Returns false if the step has become part of an earlier one. */
  keeps(step: Step, position: number): boolean {
    const { destination, opcode } = step;
    for (const source of step.sources) this.rename(source);
    if (step.texelOffset !== null) this.rename(step.texelOffset);
    if (destination === null && this.hosts.size > 0) this.hosts.clear();
    if (destination === null || !isTemporary(destination)) return true;
    if (this.isJoinable(step)) {
      const hosts = this.hosts.get(opcode) ?? [];
      for (let i = hosts.length - 1; i >= 0 && i >= hosts.length - REACH; i--) {
        if (!this.fits(step, hosts[i])) continue;
        this.join(step, hosts[i]);
        return false;
      }
      if (hosts.push({ step, position }) === 1) this.hosts.set(opcode, hosts);
    }
    this.noteWrite(destination, destination.mask, position);
    return true;
  }

  private rename(source: Operand): void {
    if (!isTemporary(source) || this.homes[source.index] < 0) return;
    source.swizzle = compose(this.channelMaps[source.index], source.swizzle);
    source.index = this.homes[source.index];
  }

  private noteWrite({ index }: Operand, mask: number, position: number): void {
    for (let i = 0; i < 4; i++) if ((mask >> i) & 1) this.writtenAt[4 * index + i] = position;
  }

  private isJoinable({ opcode, layout, destination }: Step): boolean {
    const { index, mask } = destination!;
    if (layout !== Layout.Channelwise || opcode === 'MOV' || mask === 0b1111) return false;
    return this.writers[index] === 1 && !this.isMoved[index] && !this.code.variables.has(index);
  }

  private fits(step: Step, { step: host, position }: Host): boolean {
    if (step.sat !== host.sat || step.precise !== host.precise) return false;
    if (channelCount(step.destination!.mask) + channelCount(host.destination!.mask) > 4) return false;
    for (let i = 0; i < step.sources.length; i++) {
      if (!this.canRead(step.sources[i], host.sources[i], position)) return false;
    }
    return true;
  }

  /** Whether the host's source can read the channels of another as well, where the host stands. */
  private canRead(source: Operand, other: Operand, position: number): boolean {
    if (!sameRegister(source, other) || source.arrayId > 0 || source.indirect || other.indirect) return false;
    if (source.file !== 'TEMP') return true;
    const mask = maskOf(source.swizzle);
    for (let i = 0; i < 4; i++) if ((mask >> i) & 1 && this.writtenAt[4 * source.index + i] >= position) return false;
    return true;
  }

  private join(step: Step, { step: host, position }: Host): void {
    const { index, mask } = step.destination!;
    const target = host.destination!;
    // By channel of the host: the channel of the step that it now computes.
    const origins = [-1, -1, -1, -1];
    let map: Swizzle = 0;
    for (let own = 0; own < 4; own++) {
      const channel = (mask >> own) & 1 ? firstChannel(~target.mask) : own;
      map = appendChannel(map, channel);
      if (!((mask >> own) & 1)) continue;
      origins[channel] = own;
      target.mask |= 1 << channel;
      this.noteWrite(target, 1 << channel, position);
    }
    this.homes[index] = target.index;
    this.channelMaps[index] = map;
    host.sources.forEach((source, i) => {
      const lanes = origins.map((origin, channel) =>
        origin < 0 ? lane(source, channel) : lane(step.sources[i], origin),
      );
      host.sources[i] = this.code.gather(lanes);
      host.sources[i].swizzle = narrowed(host.sources[i].swizzle, target.mask);
    });
  }
}

export function join(code: Code): void {
  const joiner = new Joiner(code);
  code.steps = code.steps.filter((step, position) => joiner.keeps(step, position));
}
