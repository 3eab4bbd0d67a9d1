import type { Profile } from '../profile.ts';
import { SCALAR_TRANSCENDENTALS } from './common.ts';

export const etnaviv: Profile = {
  name: 'etnaviv',
  hardware: 'Vivante GC with HALTI2',
  stages: ['vertex', 'fragment'],
  width: 4,
  widths: { ...SCALAR_TRANSCENDENTALS, imul: 1 },
  bool: 'b32',
  sizes: [32],
  has: ['rotate@32'],
  lacks: [
    'division',
    'carry',
    'mul_high',
    'insert',
    'extract',
    'vector_compare',
    'find',
    'ldexp',
    'ftrunc',
    'fround_even',
    'fdph',
  ],
  indirect: { uniforms: true },
  textures: { txp: true, txsLod: true },
  derefs: ['outputs'],
  form: 'trivial',
};
