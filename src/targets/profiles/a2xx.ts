import type { Profile } from '../profile.ts';
import { SCALAR_TRANSCENDENTALS } from './common.ts';

export const a2xx: Profile = {
  name: 'a2xx',
  hardware: 'Qualcomm Adreno 2xx',
  stages: ['vertex', 'fragment'],
  width: 4,
  widths: SCALAR_TRANSCENDENTALS,
  bool: 'float',
  sizes: [32],
  lacks: ['insert', 'vector_compare', 'fceil', 'fdph'],
  indirect: {},
  textures: { txp: true },
  form: 'legacy',
  maskedWrites: true,
};
