import type { Profile } from '../profile.ts';
import { allStagesBut } from './common.ts';

export const nouveau: Profile = {
  name: 'nouveau',
  hardware: 'NVIDIA GM107 (Maxwell)',
  width: 1,
  bool: 'b32',
  sizes: [32, 64],
  has: ['fdiv'],
  lacks: [
    'division',
    'carry',
    'saturating',
    'insert',
    'pack_norm',
    'pack_half',
    'set_compare',
    'frexp',
    'ldexp',
    'ffract',
  ],
  indirect: { uniforms: true, inputs: true, outputs: allStagesBut('fragment'), temporaries: 'scratch' },
  textures: { txp: true },
  subgroups: { scalar: true },
  form: 'regs',
};
