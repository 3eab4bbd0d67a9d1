/** Puts a vector together in as few instructions as SPIR-V allows. */
import type { Bits } from '../../../ir/bits.ts';
import type { Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { appendChannel, broadcast, componentOf, type Swizzle, widthOf } from '../../../ir/swizzle.ts';
import { type Type, vectorOf } from '../../../ir/types.ts';
import { Spv } from '../grammar.generated.ts';
import type { Emitter } from './emitter.ts';

export interface Channel {
  def: Value;
  component: number;
}

/** Where a component's bits are made. */
export function channelOf(def: Value, component: number): Channel {
  if (def.op === Op.vec) return channelOf(def.src(component), componentOf(def.use(component).swizzle, 0));
  return def.op === Op.mov ? channelOf(def.src(0), componentOf(def.use(0).swizzle, component)) : { def, component };
}

export function channelsOf(def: Value, swizzle: Swizzle): Channel[] {
  const channels: Channel[] = [];
  for (let i = 0; i < widthOf(swizzle); i++) channels.push(channelOf(def, componentOf(swizzle, i)));
  return channels;
}

const isFixed = ({ def }: Channel): boolean => def.op === Op.constant || def.op === Op.undef;

/** The constants among the channels, in their places, as one vector. */
function constantsOf(w: Emitter, channels: Channel[], type: Type): number {
  const zero: Bits = type.bits === 64 ? 0n : 0;
  const bits: Bits[] = [];
  for (const { def, component } of channels) bits.push(def.isConstant ? def.constant[component] : zero);
  return w.constant(w.module.constant(type, bits));
}

/** One shuffle, if the channels come from two vectors at most, all constants counting as one. */
function shuffle(w: Emitter, channels: Channel[], vectors: Value[], type: Type): number {
  const [low, high] = vectors;
  const hasConstants = channels.some(isFixed);
  const operands = [w.whole(low, type), hasConstants ? constantsOf(w, channels, type) : w.whole(high ?? low, type)];
  channels.forEach((channel, i) => {
    const { def, component } = channel;
    operands.push(def === low ? component : low.type.components + (isFixed(channel) ? i : component));
  });
  return w.opList(Spv.VectorShuffle, w.type(type), operands);
}

/** The place of the one channel that is not where it is in `vector`; else -1. */
function soleChange(channels: Channel[], vector: Value): number {
  const changed = channels.filter(({ def, component }, i) => def !== vector || component !== i);
  return changed.length === 1 && vector.type.components === channels.length ? channels.indexOf(changed[0]) : -1;
}

function construct(w: Emitter, channels: Channel[], type: Type): number {
  const parts: number[] = [];
  for (let i = 0; i < channels.length; ) {
    const { def } = channels[i];
    let swizzle = broadcast(channels[i++].component);
    // A specialisation's parts must be scalars.
    while (channels[i]?.def === def && def.type.components > 1 && !w.isSpecializing) {
      swizzle = appendChannel(swizzle, channels[i++].component);
    }
    parts.push(w.read(def, swizzle, type));
  }
  return parts.length === 1 ? parts[0] : w.opList(Spv.CompositeConstruct, w.type(type), parts);
}

export function buildVector(w: Emitter, channels: Channel[], model: Type): number {
  const type = vectorOf(model, channels.length);
  const vectors: Value[] = [];
  let scalars = 0;
  let constants = 0;
  for (const channel of channels) {
    if (isFixed(channel)) constants = 1;
    else if (channel.def.type.components === 1) scalars++;
    else if (!vectors.includes(channel.def)) vectors.push(channel.def);
  }
  if (vectors.length + scalars === 0) return constantsOf(w, channels, type);
  if (w.isSpecializing || vectors.length === 0) return construct(w, channels, type);
  if (scalars === 0 && vectors.length + constants === 2) return shuffle(w, channels, vectors, type);
  const changed = soleChange(channels, vectors[0]);
  if (changed < 0) return construct(w, channels, type);
  const { def, component } = channels[changed];
  return w.op(
    Spv.CompositeInsert,
    w.type(type),
    w.read(def, broadcast(component), type),
    w.whole(vectors[0], type),
    changed,
  );
}
