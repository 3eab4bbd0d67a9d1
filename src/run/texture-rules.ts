/** What texture instructions mean in both engines, apart from the look-up itself, which is in sampling/. */
import type { TextureSource } from '../ir/attributes.ts';
import type { Instr, Value } from '../ir/instr.ts';
import { coordinateCount, type ImageType } from '../ir/types.ts';
import type { Resource, Sampler, Texture } from './resources.ts';

export const holdsFloats = (instr: Instr): boolean => (instr.src(0).type as ImageType).element.base === 'float';

/** The value that holds a source, and its channels there if it is packed into the coordinate. */
export function findSource(instr: Instr, label: TextureSource): { value: Value; channels?: number[] } | null {
  const { packed } = instr.attrs;
  if (packed?.includes(label)) {
    return { value: instr.labelled('coord')!, channels: packed.flatMap((held, i) => (held === label ? i : [])) };
  }
  const value = instr.labelled(label);
  return value && { value };
}

export function hasLevels({ levels }: Texture, { mipFilter }: Sampler): boolean {
  return levels.length > 1 && mipFilter !== 'none';
}

/** The x, y and z in a level that an integer coordinate names. */
export function texelCoordinate<V>({ attrs }: Instr, [x, y, z]: readonly V[], zero: V): V[] {
  return attrs.dim === '1d' ? [x, zero, y ?? zero] : [x, y ?? zero, z ?? zero];
}

/** The answer to a query: those of a level's width, height and depth that it has, and then the number of layers. */
export function queriedSize<V>(
  { attrs }: Instr,
  texture: Texture,
  size: readonly V[],
  constant: (n: number) => V,
): V[] {
  const isCube = attrs.dim === 'cube';
  const layers = texture.levels[0].depth / (isCube && !attrs.countsFaces ? 6 : 1);
  return [...size.slice(0, isCube ? 2 : coordinateCount({ dim: attrs.dim! })), constant(layers)];
}

/** The channels that a binding's swizzle chooses. */
export function swizzledBy<V>({ swizzle }: Resource, texel: readonly V[], zero: V, one: V): readonly V[] {
  return swizzle?.map((from) => [...texel, zero, one][from]) ?? texel;
}

/** The result of a gather. @param texels Counter-clockwise from the one at (0, 1), and swizzled unless compared. */
export function gathered<V>({ attrs }: Instr, texels: readonly (readonly V[])[], isCompared: boolean): V[] {
  const order = attrs.hardwareOrder ? [3, 2, 0, 1] : [0, 1, 2, 3];
  return order.map((index) => texels[index][isCompared ? 0 : (attrs.component ?? 0)]);
}
