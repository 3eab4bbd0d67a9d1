import type { Profile } from '../profile.ts';
import { allStagesBut } from './common.ts';

export const intel: Profile = {
  name: 'intel',
  hardware: 'Intel Gen9 (Skylake)',
  width: 1,
  bool: 'b32',
  sizes: [16, 32, 64],
  has: ['fpow', 'flrp@32', 'ineg@8', 'iabs@8', 'inot@8'],
  lacks: [
    'carry',
    'insert',
    'bitfield',
    'pack_norm',
    'pack_half',
    'set_compare',
    'frexp',
    'ldexp',
    'isign',
    'ufind_msb',
    'imul@64',
    'mul_high@64',
    'division@64',
  ],
  indirect: {
    uniforms: true,
    temporaries: 'scratch',
    inputs: allStagesBut('vertex', 'fragment'),
    outputs: ['tess_control'],
  },
  textures: {
    txp: true,
    offset: ['txf', 'rect'],
    txd: ['cube', 'shadow_min_lod', 'offset_min_lod'],
    txbClamp: true,
    txsLod: true,
    tg4Offsets: true,
    cubemap: true,
  },
  subgroups: { scalar: true },
  form: 'trivial',
};
