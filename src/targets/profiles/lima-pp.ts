import type { Profile } from '../profile.ts';
import { SCALAR_TRANSCENDENTALS } from './common.ts';

export const limaPp: Profile = {
  name: 'lima-pp',
  hardware: 'The pixel processor of the Arm Mali-400',
  stages: ['fragment'],
  width: 4,
  widths: { ...SCALAR_TRANSCENDENTALS, select: 1 },
  bool: 'float',
  sizes: [32],
  lacks: ['insert', 'vector_compare', 'ffma', 'fsign', 'fdot', 'fdph'],
  indirect: { uniforms: true, inputs: true },
  textures: { packed: ['projector'] },
  quirks: ['clip_w'],
  form: 'legacy',
  maskedWrites: true,
};
