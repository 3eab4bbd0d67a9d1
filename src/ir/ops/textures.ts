/**
 * Texture and image instructions. Their sources are labelled (`TextureSource`), and `dim` and `arrayed` are among
 * their attributes. Reads yield four components of the texel type, or one with a comparator (four for a gather).
 */
import { Opcode, Trait } from './define.ts';

const texture = (name: string, result: string, traits: Trait): Opcode =>
  new Opcode(name, 'texture', `t*x* -> ${result}`, traits | Trait.Variadic);

/** Samples at the level that the coordinate's derivatives give. */
export const tex = texture('tex', 't*x*', Trait.Pure | Trait.Convergent);
/** As `tex`, with a bias. */
export const txb = texture('txb', 't*x*', Trait.Pure | Trait.Convergent);
/** Samples at a given level. */
export const txl = texture('txl', 't*x*', Trait.Pure);
/** Samples with given gradients. */
export const txd = texture('txd', 't*x*', Trait.Pure);
/** Fetches a texel by integer coordinates. */
export const txf = texture('txf', 't*x*', Trait.Pure);
export const txf_ms = texture('txf_ms', 't*x*', Trait.Pure);
/** Gathers one channel of the four texels that a linear filter would read. */
export const tg4 = texture('tg4', 't*x*', Trait.Pure);
/** The size of a level, then the number of layers. */
export const txs = texture('txs', 'n32x*', Trait.Pure);
/** The level that `tex` would use, clamped and then unclamped. */
export const lod = texture('lod', 'f32x2', Trait.Pure | Trait.Convergent);
export const query_levels = texture('query_levels', 'n32x1', Trait.Pure);
export const texture_samples = texture('texture_samples', 'n32x1', Trait.Pure);

export const image_load = texture('image_load', 't*x*', Trait.CanEliminate);
export const image_store = texture('image_store', 'v', Trait.Writes);
/** Applies `atomic` and yields the old value. Without `data` it only loads. */
export const image_atomic = texture('image_atomic', 't*x1', Trait.Writes | Trait.Synchronizes);
export const image_size = texture('image_size', 'n32x*', Trait.Pure);
export const image_samples = texture('image_samples', 'n32x1', Trait.Pure);
