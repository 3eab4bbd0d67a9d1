/**
 * Packs the 32-bit scalars and vectors that a fragment shader reads into as few locations as their interpolation and
 * precision allow. A component that is constant, that repeats another, or that is never read takes no room at all.
 *
 *     out vec2 uv; out float fade; out float one;  // = 1.0     →     out vec3 uv_fade;
 *
 * The old variables become temporaries, which are copied at the end of one stage and the start of the next.
 */
import { partOfVariable, slotsOfPart } from '../../analysis/io-slots.ts';
import type { Qualifiers } from '../../ir/attributes.ts';
import type { Bits } from '../../ir/bits.ts';
import { Builder } from '../../ir/builder.ts';
import { startOf } from '../../ir/cursor.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { componentOf, fullMask } from '../../ir/swizzle.ts';
import { scalarOf, vectorOf } from '../../ir/types.ts';
import { accessesOf } from '../lower/derefs.ts';
import { exitsOf } from '../lower/io/temporaries.ts';
import { isCaptured } from '../lower/io/transform-feedback.ts';
import { demote, matchVaryings } from './varyings.ts';

interface Varying {
  readonly output: Variable;
  readonly input: Variable;
  /** What must agree for two varyings to share a location. */
  readonly qualifiers: Qualifiers;
  readonly kind: string;
  /** For each component: its constant, the channel that carries it, or null if it is not read. */
  readonly sources: (Channel | Bits | null)[];
}

/** A component that really is passed on. */
interface Channel {
  readonly varying: Varying;
  readonly component: number;
  /** What the fragment shader reads it from. */
  value?: Value;
}

const isChannel = (source: Varying['sources'][number]): source is Channel =>
  typeof source === 'object' && source !== null;

const channelsOf = (varying: Varying): Channel[] =>
  varying.sources
    .filter(isChannel)
    .filter((channel, i, all) => channel.varying === varying && all.indexOf(channel) === i);

function isPackable(input: Variable, outputs: Variable[]): boolean {
  const [output] = outputs;
  const { kind, bits, columns } = input.type;
  if (outputs.length > 1 || kind !== 'numeric' || bits !== 32 || columns > 1 || output.type !== input.type) {
    return false;
  }
  const isInterpolatedLater = ({ op }: Instr): boolean => op !== Op.load_deref;
  return (
    !isCaptured(output) &&
    output.qualifiers.location === input.qualifiers.location &&
    !accessesOf(input).some(isInterpolatedLater)
  );
}

function readMask(input: Variable): number {
  const maskOf = (load: Instr): number =>
    load.src(0) === input.deref ? load.readMask : fullMask(input.type.components);
  return accessesOf(input).reduce((mask, load) => mask | maskOf(load), 0);
}

/** Where a component of a value is made. */
function originOf(value: Value, component: number): [Value, number] {
  if (value.op === Op.vec) return originOf(value.src(component), componentOf(value.use(component).swizzle, 0));
  return value.op === Op.mov
    ? originOf(value.src(0), componentOf(value.use(0).swizzle, component))
    : [value, component];
}

/** @param carried The channels so far, by what they hold. */
function describe(input: Variable, output: Variable, carried: Map<string, Channel>): Varying {
  const { flat, noPerspective, centroid, sample, precision } = input.qualifiers;
  const qualifiers = { flat, noPerspective, centroid, sample, precision };
  const kind = JSON.stringify([input.type.base, output.qualifiers.invariant, output.qualifiers.precision, qualifiers]);
  const varying: Varying = { output, input, qualifiers, kind, sources: [] };
  // On a path that skips the only store the output is undefined, and may as well be what the store writes.
  const [store, ...others] = accessesOf(output);
  const isKnown = others.length === 0 && store?.op === Op.store_deref && store.src(0) === output.deref;
  const mask = readMask(input);
  for (let component = 0; component < input.type.components; component++) {
    const [value, part] =
      isKnown && (store.imm >> component) & 1 ? originOf(store.src(1), component) : [output.deref, component];
    const key = `${kind} ${value.id} ${part} ${isKnown && store.block!.first!.id}`;
    if (((mask >> component) & 1) === 0) varying.sources.push(null);
    else if (value.isConstant) varying.sources.push(value.constant[part]);
    else varying.sources.push(carried.get(key) ?? carried.set(key, { varying, component }).get(key)!);
  }
  return varying;
}

/** The largest first, each into the first location of its kind with room. */
function arrange(varyings: Varying[]): Channel[][] {
  const slots: Channel[][] = [];
  for (const channels of varyings.map(channelsOf).sort((a, b) => b.length - a.length)) {
    if (channels.length === 0) continue;
    const slot = slots.find(
      (taken) => taken[0].varying.kind === channels[0].varying.kind && taken.length + channels.length <= 4,
    );
    if (slot === undefined) slots.push(channels);
    else slot.push(...channels);
  }
  return slots;
}

/** The locations of what is not packed. */
function takenLocations(modules: Module[], packed: Set<Variable>): Set<number> {
  const taken = new Set<number>();
  modules.forEach(({ entry }, i) => {
    for (const variable of entry.interface) {
      if (
        variable.mode !== (i === 0 ? 'shader_out' : 'shader_in') ||
        packed.has(variable) ||
        variable.qualifiers.builtin
      ) {
        continue;
      }
      const part = partOfVariable(variable, entry.stage);
      for (let slot = 0; slot < slotsOfPart(part); slot++) taken.add(part.location + slot);
    }
  });
  return taken;
}

function addSlot(producer: Module, consumer: Module, channels: Channel[], location: number, reader: Builder): void {
  const [{ varying }] = channels;
  const name = [...new Set(channels.map((channel) => channel.varying.input.name))].join('_');
  const declare = (module: Module, mode: 'shader_in' | 'shader_out', own: Qualifiers): Variable => {
    const qualifiers = { ...varying.qualifiers, ...own, location, assigned: ['location' as const] };
    const variable = module.addVariable(name, vectorOf(varying.input.type, channels.length), mode, qualifiers);
    module.entry.interface.push(variable);
    return variable;
  };
  const { invariant, precision } = varying.output.qualifiers;
  const output = declare(producer, 'shader_out', { invariant, precision });
  const writer = new Builder(producer.entry.fn);
  for (const exit of exitsOf(producer.entry)) {
    writer.at(exit);
    writer.store(
      output,
      writer.vec(channels.map((channel) => writer.channel(writer.load(channel.varying.output), channel.component))),
    );
  }
  const loaded = reader.load(declare(consumer, 'shader_in', { invariant: varying.input.qualifiers.invariant }));
  channels.forEach((channel, i) => {
    channel.value = reader.channel(loaded, i);
  });
}

export function packVaryings(producer: Module, consumer: Module): boolean {
  // A geometry shader hands its outputs on many times, from any function.
  if (consumer.entry.stage !== 'fragment' || producer.entry.stage === 'geometry') return false;
  const carried = new Map<string, Channel>();
  const varyings = [...matchVaryings(producer, consumer)]
    .filter(([input, outputs]) => isPackable(input, outputs))
    .map(([input, [output]]) => describe(input, output, carried));
  if (varyings.length === 0) return false;

  const taken = takenLocations([producer, consumer], new Set(varyings.flatMap(({ input, output }) => [input, output])));
  const reader = new Builder(consumer.entry.fn).at(startOf(consumer.entry.fn.start));
  let location = 0;
  for (const channels of arrange(varyings)) {
    while (taken.has(location)) location++;
    addSlot(producer, consumer, channels, location++, reader);
  }
  for (const { input, output, sources } of varyings) {
    const type = scalarOf(input.type);
    const parts = sources.map((source) =>
      source === null ? reader.undef(type) : isChannel(source) ? source.value! : reader.constant(type, [source]),
    );
    demote(consumer, input);
    demote(producer, output);
    reader.store(input, reader.vec(parts));
  }
  for (const { entry } of [producer, consumer]) entry.fn.invalidate('controlFlow');
  return true;
}
