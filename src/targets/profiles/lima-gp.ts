import type { Profile } from '../profile.ts';

export const limaGp: Profile = {
  name: 'lima-gp',
  hardware: 'The vertex processor of the Arm Mali-400',
  stages: ['vertex'],
  width: 1,
  bool: 'float',
  sizes: [32],
  lacks: ['insert', 'ffma', 'fsat', 'fsqrt', 'fsin', 'fcos', 'ffract', 'fceil', 'ftrunc'],
  indirect: {},
  textures: null,
  scalarIo: 'all',
  form: 'regs',
};
