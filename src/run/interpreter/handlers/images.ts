/** Storage images and subpass inputs. */
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { U32 } from '../../../ir/types.ts';
import type { Address } from '../../heap.ts';
import { readTexel, writeTexel } from '../../texture.ts';
import { holdsFloats } from '../../texture-rules.ts';
import { atomicResult } from '../atomics.ts';
import type { Group } from '../group.ts';
import { markBytes } from '../memory.ts';
import { TextureAccess } from '../texture-access.ts';
import { LaneValue } from '../value.ts';
import { acting, type HandlerTable } from './handler.ts';
import { accessing } from './textures.ts';

function read(access: TextureAccess, address: Address | null): LaneValue {
  if (address === null) return access.result([0, 0, 0, 0]);
  if (access.group.machine.undefinedBytes.has(address)) access.using(LaneValue.undefined(U32, access.instr));
  return access.result(readTexel(access.views, access.texture, address));
}

function write(access: TextureAccess, address: Address | null, data: LaneValue): void {
  const { group, instr, lane, texture } = access;
  if (address === null || group.isHelper(lane)) return;
  const isDataDefined = texture.format.bits.every((_, channel) => data.isDefined(channel));
  if (!isDataDefined) group.reportUndefined(data, instr, lane);
  if (!access.isDefined) group.astray.add(lane);
  const integers = (): number[] => (texture.format.kind === 'sint' ? data.ints : data.constant.map(Number));
  writeTexel(access.views, texture, address, holdsFloats(instr) ? data.floats : integers());
  markBytes(group.machine.undefinedBytes, address, texture.texelBytes, isDataDefined && !group.astray.has(lane));
}

function storeTexel(group: Group, instr: Instr, lane: number): void {
  const access = new TextureAccess(group, instr, lane);
  write(access, access.addressOfTexel(), group.source(instr, instr.indexOfLabel('data'), lane));
}

function atomic(access: TextureAccess): LaneValue {
  const { group, instr } = access;
  const address = access.addressOfTexel();
  return group.machine.context.heap.exclusively(() => {
    const old = read(access, address);
    const data = access.source('data');
    if (data !== undefined) {
      write(access, address, atomicResult(instr.attrs.atomic!, old, data, access.source('compare')));
    }
    return old;
  });
}

export const IMAGE_HANDLERS: HandlerTable = [
  [Op.image_load, accessing((access) => read(access, access.addressOfTexel()))],
  [Op.image_store, acting(storeTexel)],
  [Op.image_atomic, accessing(atomic)],
  [Op.image_size, accessing((access) => access.size())],
  [Op.image_samples, accessing((access) => access.result([access.texture.samples], false))],
];
