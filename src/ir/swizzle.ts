/**
 * A swizzle says how many channels an ALU source has and which component each one reads, in one small integer.
 *
 * The low five bits hold the width. Above them each channel has four bits, which hold its component XOR its own
 * number: so the swizzle that reads a whole value in order is just its width. Channels past the sixth, which only
 * 8- and 16-wide values have, always read their own component.
 */
export type Swizzle = number;

const FREE_CHANNELS = 6;
const LETTERS = 'xyzwefghijklmnop';

export function widthOf(swizzle: Swizzle): number {
  return swizzle & 31;
}

export function componentOf(swizzle: Swizzle, channel: number): number {
  return channel < FREE_CHANNELS ? ((swizzle >> (5 + 4 * channel)) & 15) ^ channel : channel;
}

/** One channel wider, reading `component` there. Start from 0. */
export function appendChannel(swizzle: Swizzle, component: number): Swizzle {
  const channel = swizzle & 31;
  return (swizzle + 1) | ((component ^ channel) << (5 + 4 * channel));
}

export function swizzleOf(components: readonly number[]): Swizzle {
  let swizzle = 0;
  for (const component of components) swizzle = appendChannel(swizzle, component);
  return swizzle;
}

export function componentsOf(swizzle: Swizzle): number[] {
  const components: number[] = [];
  for (let channel = 0; channel < widthOf(swizzle); channel++) components.push(componentOf(swizzle, channel));
  return components;
}

/** Reads one component in each of `width` channels. */
export function broadcast(component: number, width = 1): Swizzle {
  if (width === 1) return 1 | (component << 5);
  let swizzle = 0;
  for (let channel = 0; channel < width; channel++) swizzle = appendChannel(swizzle, component);
  return swizzle;
}

export function isBroadcast(swizzle: Swizzle): boolean {
  return swizzle === broadcast(componentOf(swizzle, 0), widthOf(swizzle));
}

/** The swizzle of `value.inner.outer`. */
export function compose(inner: Swizzle, outer: Swizzle): Swizzle {
  if (inner < 32) return outer;
  let swizzle = 0;
  for (let channel = 0, width = outer & 31; channel < width; channel++) {
    swizzle = appendChannel(swizzle, componentOf(inner, componentOf(outer, channel)));
  }
  return swizzle;
}

/** A bit for each component that is read. */
export function maskOf(swizzle: Swizzle): number {
  if (swizzle < 32) return fullMask(swizzle);
  let mask = 0;
  for (let channel = 0, width = swizzle & 31; channel < width; channel++) mask |= 1 << componentOf(swizzle, channel);
  return mask;
}

export function fullMask(components: number): number {
  return (1 << components) - 1;
}

/** Reads the components of `mask` in order. */
export function swizzleOfMask(mask: number): Swizzle {
  let swizzle = 0;
  for (let component = 0; mask >> component !== 0; component++) {
    if ((mask >> component) & 1) swizzle = appendChannel(swizzle, component);
  }
  return swizzle;
}

/** From letters such as `zyx`; -1 if one of them names no component. */
export function parseSwizzle(letters: string): Swizzle {
  const components = Array.from(letters, (letter) => LETTERS.indexOf(letter));
  const fits = components.every((component, channel) =>
    channel < FREE_CHANNELS ? component >= 0 : component === channel,
  );
  return fits ? swizzleOf(components) : -1;
}

export function formatSwizzle(swizzle: Swizzle): string {
  return componentsOf(swizzle)
    .map((component) => LETTERS[component])
    .join('');
}
