/** What several profiles have in common. */
import { STAGES, type Stage } from '../../ir/attributes.ts';
import type { Profile } from '../profile.ts';

export const allStagesBut = (...left: Stage[]): Stage[] => STAGES.filter((stage) => !left.includes(stage));

/** A vec4 machine computes these in a scalar unit beside it. */
export const SCALAR_TRANSCENDENTALS: Profile['widths'] = {
  frcp: 1,
  frsq: 1,
  fsqrt: 1,
  fexp2: 1,
  flog2: 1,
  fsin: 1,
  fcos: 1,
};

export const MALI_TEXTURES: Profile['textures'] = { txp: true, txd: true, txsLod: true, tg4Swizzle: true };
