import type { Opcode } from '../../../ir/ops/define.ts';
import { DEREF_HANDLERS } from './derefs.ts';
import { DERIVATIVE_HANDLERS } from './derivatives.ts';
import type { Handler } from './handler.ts';
import { IMAGE_HANDLERS } from './images.ts';
import { OFFSET_HANDLERS } from './offsets.ts';
import { SLOT_HANDLERS } from './slots.ts';
import { STAGE_HANDLERS } from './stages.ts';
import { SUBGROUP_HANDLERS } from './subgroups.ts';
import { TEXTURE_HANDLERS } from './textures.ts';

export const HANDLERS: ReadonlyMap<Opcode, Handler> = new Map([
  ...DEREF_HANDLERS,
  ...DERIVATIVE_HANDLERS,
  ...IMAGE_HANDLERS,
  ...OFFSET_HANDLERS,
  ...SLOT_HANDLERS,
  ...STAGE_HANDLERS,
  ...SUBGROUP_HANDLERS,
  ...TEXTURE_HANDLERS,
]);
