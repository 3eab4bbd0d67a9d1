import type { Profile } from '../profile.ts';
import { allStagesBut } from './common.ts';

export const tgsi: Profile = {
  name: 'tgsi',
  hardware: 'TGSI, as softpipe takes it',
  stages: allStagesBut('tess_control', 'tess_eval'),
  width: 4,
  widths: { 64: 2 },
  bool: 'b32',
  sizes: [32, 64],
  has: ['fdiv', 'fpow', 'flrp@32'],
  lacks: ['carry', 'saturating', 'insert', 'extract', 'vector_compare', 'frexp', 'fdph'],
  indirect: { uniforms: true, inputs: allStagesBut('fragment'), outputs: true, temporaries: true },
  textures: { txp: ['unless_plain'] },
  form: 'legacy',
  maskedWrites: true,
};
