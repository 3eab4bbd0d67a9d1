/** Gives the temporaries registers by a linear scan. Values that are narrower than a register share one. */
import { appendChannel, componentOf, compose, type Swizzle } from '../../../ir/swizzle.ts';
import { declaration, type Operand, type Program, XYZW } from '../program.ts';
import { coalesce, rootOf } from './coalesce.ts';
import { type Code, firstChannel, isTemporary, Layout, narrowed, register, type Step } from './code.ts';
import { findLifetimes, Temporary } from './lifetimes.ts';

/** So many of the first registers are tried for each value, and then as many further ones, to keep this linear. */
const REACH = 64;

class RegisterFile {
  private readonly registers: Temporary[] = [];
  /** By register and channel: the position from which it is free. */
  private readonly freeFrom: number[] = [];
  /** By register: the position from which any of its channels is free. */
  private readonly soonest: number[] = [];
  /** Goes round the further registers. */
  private cursor = 0;

  /** @param first The registers below it belong to arrays. */
  constructor(private readonly first: number) {}

  get count(): number {
    return this.registers.length;
  }

  /** Merges a temporary into the first register that has room for it. */
  place(temporary: Temporary): void {
    const { count } = this;
    let latest = -1;
    for (const { writes, start } of temporary.channels) if (writes > 0 && start > latest) latest = start;
    const takes = (index: number): boolean =>
      (latest < 0 || this.soonest[index] <= latest) && this.take(temporary, index);
    for (let index = 0; index < count && index < REACH; index++) if (takes(index)) return;
    for (let tried = 0; tried < count - REACH && tried < REACH; tried++, this.cursor++) {
      if (takes(REACH + (this.cursor % (count - REACH)))) return;
    }
    const added = new Temporary();
    added.home = register('TEMP', this.first + count);
    this.registers.push(added);
    this.freeFrom.push(-1, -1, -1, -1);
    this.take(temporary, count);
  }

  private take(temporary: Temporary, index: number): boolean {
    const map = this.fit(temporary, 4 * index);
    if (map < 0) return false;
    for (let own = 0; own < 4; own++) {
      const { writes, end } = temporary.channels[own];
      if (writes > 0) this.freeFrom[4 * index + componentOf(map, own)] = end;
    }
    const { freeFrom } = this;
    this.soonest[index] = Math.min(
      freeFrom[4 * index],
      freeFrom[4 * index + 1],
      freeFrom[4 * index + 2],
      freeFrom[4 * index + 3],
    );
    temporary.parent = this.registers[index];
    temporary.channelMap = map;
    return true;
  }

  /** Which channel of a register each channel would get; -1 if they do not fit. */
  private fit({ channels, isPlaced }: Temporary, base: number): Swizzle {
    let map: Swizzle = 0;
    let taken = 0;
    for (let own = 0; own < 4; own++) {
      const { writes, start } = channels[own];
      let channel = isPlaced || writes === 0 ? own : 0;
      if (writes > 0) {
        const last = isPlaced ? own : 3;
        while (channel <= last && ((taken >> channel) & 1 || this.freeFrom[base + channel] > start)) channel++;
        if (channel > last) return -1;
        taken |= 1 << channel;
      }
      map = appendChannel(map, channel);
    }
    return map;
  }
}

/** The temporaries that need a register, in the order in which they become live. */
function waitingOf(temporaries: Temporary[], end: number): Temporary[] {
  const waiting: Temporary[] = [];
  for (const temporary of temporaries) {
    if (temporary.parent !== null) continue;
    let accesses = 0;
    temporary.start = end;
    for (const { writes, reads, start } of temporary.channels) {
      accesses += writes + reads;
      if (writes > 0 && start < temporary.start) temporary.start = start;
    }
    if (accesses > 0) waiting.push(temporary);
  }
  return waiting.sort((a, b) => a.start - b.start);
}

/** Moves the channels that a step writes, and with them those that it reads for each. */
function moveChannels(step: Step, map: Swizzle): void {
  const destination = step.destination!;
  const origins = [-1, -1, -1, -1];
  let mask = 0;
  for (let own = 0; own < 4; own++) {
    if (!((destination.mask >> own) & 1)) continue;
    origins[componentOf(map, own)] = own;
    mask |= 1 << componentOf(map, own);
  }
  destination.mask = mask;
  if (step.layout !== Layout.Channelwise) return;
  let inverse: Swizzle = 0;
  for (const origin of origins) inverse = appendChannel(inverse, origin < 0 ? origins[firstChannel(mask)] : origin);
  for (const source of step.sources) source.swizzle = narrowed(compose(source.swizzle, inverse), mask);
}

function copiesOntoItself({ opcode, sat, destination, sources: [source] }: Step): boolean {
  if (opcode !== 'MOV' || sat || source.neg || source.abs || source.indirect || destination!.indirect) return false;
  if (source.file !== destination!.file || source.index !== destination!.index) return false;
  for (let i = 0; i < 4; i++) if ((destination!.mask >> i) & 1 && componentOf(source.swizzle, i) !== i) return false;
  return true;
}

/** Rewrites the code to use real registers, and declares those. */
export function allocate(code: Code, program: Program): void {
  const arrayStarts = [0];
  code.arrays.forEach((length, i) => {
    const first = arrayStarts[i];
    program.declarations.push({ ...declaration('TEMP', first, first + length - 1, ['LOCAL']), arrayId: i + 1 });
    arrayStarts.push(first + length);
  });
  const first = arrayStarts[code.arrays.length];

  const temporaries = findLifetimes(code);
  coalesce(code, temporaries);
  const file = new RegisterFile(first);
  for (const temporary of waitingOf(temporaries, code.steps.length)) file.place(temporary);
  if (file.count > 0) program.declarations.push(declaration('TEMP', first, first + file.count - 1));
  if (code.addressCount > 0) program.declarations.push(declaration('ADDR', 0, code.addressCount - 1));

  /** Returns where the operand's channels have gone; -1 if it is no temporary. */
  const rename = (operand: Operand): Swizzle => {
    if (operand.file === 'TEMP' && operand.arrayId > 0) operand.index += arrayStarts[operand.arrayId - 1];
    if (!isTemporary(operand)) return -1;
    const temporary = temporaries[operand.index];
    const home = rootOf(temporary).home!;
    operand.file = home.file;
    operand.index = home.index;
    return temporary.channelMap;
  };
  const renameSource = (source: Operand): void => {
    const map = rename(source);
    if (map >= 0) source.swizzle = compose(map, source.swizzle);
  };
  code.steps = code.steps.filter((step) => {
    for (const source of step.sources) renameSource(source);
    if (step.texelOffset !== null) renameSource(step.texelOffset);
    const map = step.destination === null ? -1 : rename(step.destination);
    if (map >= 0 && map !== XYZW) moveChannels(step, map);
    return !copiesOntoItself(step);
  });
}
