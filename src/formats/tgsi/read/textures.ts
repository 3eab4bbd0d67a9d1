/** Translates texture instructions, whose sources are packed into the channels of one or two registers. */
import type { TextureSources } from '../../../ir/builder.ts';
import type { Deref, Value } from '../../../ir/instr.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { coordinateCount, F32, I32, type ImageType, vectorOf } from '../../../ir/types.ts';
import type { Instruction } from '../program.ts';
import { comparatorChannel, parseTarget, type Target } from '../semantics.ts';
import { FIRST_CHANNELS, type Operands } from './operands.ts';

/** The operation, and how many sources stand before the sampler. */
const LOOKUPS = new Map<string, [Opcode, number]>([
  ['TEX', [Op.tex, 1]],
  ['TEX2', [Op.tex, 2]],
  ['TXP', [Op.tex, 1]],
  ['TXB', [Op.txb, 1]],
  ['TXB2', [Op.txb, 2]],
  ['TXL', [Op.txl, 1]],
  ['TXL2', [Op.txl, 2]],
  ['TEX_LZ', [Op.txl, 1]],
  ['TXD', [Op.txd, 3]],
  ['TXF', [Op.txf, 1]],
  ['TXF_LZ', [Op.txf, 1]],
  ['TG4', [Op.tg4, 2]],
  ['LODQ', [Op.lod, 1]],
  ['TXQ', [Op.txs, 1]],
  ['TXQS', [Op.texture_samples, 0]],
]);

export function isTextureOpcode(opcode: string): boolean {
  return LOOKUPS.has(opcode);
}

export function targetOf(operands: Operands, { opcode, words }: Instruction): Target {
  const target = parseTarget(words[0] ?? '');
  if (target === null) throw operands.error(`${opcode} needs a texture target, such as 2D`);
  return target;
}

/** How many numbers tell the size of a texture or an image. */
export function sizeCount(target: Target): number {
  return coordinateCount(target) - (target.dim === 'cube' ? 1 : 0);
}

const hasLevels = ({ dim, multisampled }: Target): boolean => dim !== 'rect' && dim !== 'buffer' && !multisampled;

function readSize(operands: Operands, instruction: Instruction, texture: Deref, target: Target): void {
  const { b } = operands;
  const count = sizeCount(target);
  const { mask } = instruction.destination!;
  const lod = hasLevels(target) ? operands.read(instruction.sources[0], [0], 'int') : null;
  const parts = [b.int(0), b.int(0), b.int(0), b.int(1)];
  if (mask & 0b0111) parts.splice(0, count, ...b.channels(b.texture(Op.txs, vectorOf(I32, count), { texture, lod })));
  if (mask & 0b1000 && hasLevels(target)) parts[3] = b.texture(Op.query_levels, I32, { texture });
  operands.write(instruction, b.vec(parts), FIRST_CHANNELS[4]);
}

function readLookup(operands: Operands, instruction: Instruction, texture: Deref, target: Target, given: Opcode): void {
  const { b } = operands;
  const { opcode, texelOffset } = instruction;
  const [first, second, third] = instruction.sources;
  const isFetch = given === Op.txf;
  const count = coordinateCount(target);
  const spatial = FIRST_CHANNELS[count - Number(target.arrayed)];
  const channel = (index: number): Value =>
    operands.read(index < 4 ? first : second, [index % 4], isFetch ? 'int' : 'float');
  const hasSecond = opcode.endsWith('2');
  const sources: TextureSources = {
    texture,
    coord: operands.read(first, given === Op.lod ? spatial : FIRST_CHANNELS[count], isFetch ? 'int' : 'float'),
  };
  let op = given;
  if (opcode === 'TXP') sources.projector = channel(3);
  if (target.depth && op !== Op.lod && !isFetch) {
    const place = comparatorChannel(target);
    if (place === 4 && !hasSecond && op !== Op.tg4) throw operands.error(`${opcode} has no room for a reference value`);
    sources.comparator = channel(place === 4 && (op === Op.txb || op === Op.txl) ? 5 : place);
  }
  if (texelOffset !== null) sources.offset = operands.read(texelOffset, spatial, 'int');
  if (op === Op.txd) {
    sources.ddx = operands.read(second, spatial, 'float');
    sources.ddy = operands.read(third, spatial, 'float');
  } else if (isFetch && target.multisampled) {
    op = Op.txf_ms;
    sources.ms_index = channel(3);
  } else if (op === Op.txb || op === Op.txl || (isFetch && hasLevels(target))) {
    const level = opcode.endsWith('_LZ') ? b.zero(isFetch ? I32 : F32) : channel(hasSecond ? 4 : 3);
    sources[op === Op.txb ? 'bias' : 'lod'] = level;
  }
  if ((op === Op.tex || op === Op.txb) && !b.module.entry.hasDerivatives) {
    op = Op.txl;
    sources.lod = sources.bias ?? b.float(0);
    sources.bias = null;
  }

  if (op === Op.lod) {
    operands.write(instruction, b.texture(op, vectorOf(F32, 2), sources), [0, 1]);
    return;
  }
  const { element } = texture.type as ImageType;
  const attrs = op === Op.tg4 && !target.depth ? { component: gatheredChannel(operands, instruction) } : undefined;
  const type = sources.comparator && op !== Op.tg4 ? F32 : vectorOf(element, 4);
  operands.write(instruction, b.texture(op, type, sources, attrs), FIRST_CHANNELS[4]);
}

function gatheredChannel(operands: Operands, { sources }: Instruction): number {
  const channel = operands.read(sources[1], [0], 'int');
  if (!channel.isConstant || channel.uintAt() > 3) throw operands.error('TG4 takes an immediate from 0 to 3');
  return channel.uintAt();
}

export function readTexture(operands: Operands, instruction: Instruction): void {
  const { b } = operands;
  const [op, count] = LOOKUPS.get(instruction.opcode)!;
  operands.expect(instruction, true, count + 1);
  const target = targetOf(operands, instruction);
  const sampler = instruction.sources[count];
  if (sampler.file !== 'SAMP') throw operands.error('expected a sampler', sampler);
  const texture = operands.resources.sampler(sampler, target)?.deref;
  if (texture === undefined) throw operands.error(`SAMP[${sampler.index}] is not a ${instruction.words[0]} sampler`);
  if (op === Op.txs) readSize(operands, instruction, texture, target);
  else if (op === Op.texture_samples) {
    operands.write(instruction, target.multisampled ? b.texture(op, I32, { texture }) : b.int(1));
  } else if (op === Op.lod && !b.module.entry.hasDerivatives) throw operands.error('LODQ belongs in a fragment shader');
  else if (op === Op.txf ? target.dim === 'cube' : target.dim === 'buffer' || target.multisampled) {
    throw operands.error(`${instruction.opcode} cannot read a ${instruction.words[0]} texture`);
  } else readLookup(operands, instruction, texture, target, op);
}
