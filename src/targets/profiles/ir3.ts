import type { Profile } from '../profile.ts';
import { allStagesBut } from './common.ts';

export const ir3: Profile = {
  name: 'ir3',
  hardware: 'Qualcomm Adreno 6xx',
  width: 1,
  bool: 'b1',
  sizes: [16, 32],
  has: ['imul24'],
  lacks: [
    'division',
    'carry',
    'mul_high',
    'insert',
    'extract',
    'bitfield',
    'pack_norm',
    'pack_half',
    'set_compare',
    'frexp',
    'ldexp',
    'ffract',
    'isign',
  ],
  indirect: {
    uniforms: true,
    temporaries: true,
    inputs: allStagesBut('vertex', 'fragment'),
    outputs: ['tess_control', 'geometry'],
  },
  textures: { txp: true, tg4Offsets: true },
  subgroups: { scalar: true },
  quirks: ['whole_stores'],
  form: 'ssa',
};
