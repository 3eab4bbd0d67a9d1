import type { Profile } from '../profile.ts';
import { allStagesBut } from './common.ts';

/** Its four scalar units work together on these. */
const WHOLE = [
  'fdot',
  'fdph',
  'ball_fequal',
  'ball_iequal',
  'bany_fnequal',
  'bany_inequal',
  'ddx',
  'ddy',
  'ddx_fine',
  'ddy_fine',
  'ddx_coarse',
  'ddy_coarse',
];

export const r600: Profile = {
  name: 'r600',
  hardware: 'AMD Radeon HD 5000 (Evergreen)',
  width: 1,
  widths: Object.fromEntries(WHOLE.map((name) => [name, 4])),
  bool: 'b32',
  sizes: [32],
  lacks: [
    'division',
    'carry',
    'saturating',
    'insert',
    'extract',
    'bitfield',
    'ldexp',
    'fsign',
    'isign',
    'iabs',
    'ifind_msb',
  ],
  indirect: { uniforms: true, temporaries: true, inputs: allStagesBut('fragment'), outputs: allStagesBut('fragment') },
  textures: { txp: true, offset: ['txf'], tg4Offsets: true },
  quirks: ['clip_w'],
  form: 'regs',
};
