/** The rules of texture and image instructions, whose sources are told apart by their roles. */

import type { TextureSource } from './attributes.ts';
import { check } from './check.ts';
import type { Instr, Use } from './instr.ts';
import { FREE, type Opcode } from './ops/define.ts';
import * as Op from './ops.ts';
import { coordinateCount, type ImageType, VOID } from './types.ts';

const REQUIRED_SOURCES = new Map<Opcode, readonly TextureSource[]>([
  [Op.tex, ['coord']],
  [Op.txb, ['coord', 'bias']],
  [Op.txl, ['coord']],
  [Op.txd, ['coord', 'ddx', 'ddy']],
  [Op.txf, ['coord']],
  [Op.txf_ms, ['coord', 'ms_index']],
  [Op.tg4, ['coord']],
  [Op.lod, ['coord']],
  [Op.image_load, ['coord']],
  [Op.image_store, ['coord', 'data']],
  [Op.image_atomic, ['coord']],
]);

const STORAGE_OPERATIONS = [Op.image_load, Op.image_store, Op.image_atomic, Op.image_size, Op.image_samples];
const VECTOR_SOURCES: readonly Use['label'][] = ['coord', 'offset', 'ddx', 'ddy', 'data'];

function validateSource({ label, def }: Use): void {
  const { kind, components, columns, bits } = def.type;
  check(typeof label === 'string', 'every texture source has a role');
  const isHandle = label === 'texture' || label === 'sampler';
  check((def.op.kind === 'deref') === isHandle, 'only textures and samplers are derefs');
  if (isHandle) {
    check(kind === (label === 'texture' ? 'image' : 'sampler'), 'a texture or a sampler has the type of one');
    return;
  }
  const widest = VECTOR_SOURCES.includes(label) ? 4 : 1;
  check(columns === 1 && components <= widest && bits >= 16, 'a texture source has the shape of its role');
}

/** A lowering may have moved the layer out of a coordinate, or other sources into it. */
function validateCoordinate(instr: Instr): void {
  const coord = instr.labelled('coord');
  if (coord !== null) {
    check(coord.type.components >= coordinateCount({ dim: instr.attrs.dim! }), 'a coordinate has a component an axis');
  } else if (!REQUIRED_SOURCES.has(instr.op)) check(instr.indexOfLabel('projector') < 0, 'a query has no projector');
}

export function validateTexture(instr: Instr): void {
  const { op, type, attrs } = instr;
  check(
    instr.arity > 0 && instr.use(0).label === 'texture',
    'the first source of a texture instruction is its texture',
  );
  for (let i = 0; i < instr.arity; i++) {
    const use = instr.use(i);
    validateSource(use);
    check(instr.indexOfLabel(use.label!) === i, 'no texture source stands twice');
  }
  for (const label of REQUIRED_SOURCES.get(op) ?? []) {
    if (instr.indexOfLabel(label) < 0 && !attrs.packed?.includes(label)) check(false, `${op.name} has a ${label}`);
  }
  check(attrs.dim !== undefined, 'a texture instruction has a dimension');
  validateCoordinate(instr);
  const { usage } = (instr.src(0).type as ImageType).image;
  check((usage === 'storage') === STORAGE_OPERATIONS.includes(op), 'exactly the image operations take a storage image');
  check((op.output.base === 'void') === (type === VOID), 'it has a result exactly if its opcode has one');
  const hasWidth = op.output.width === FREE ? type.components <= 5 : type.components === op.output.width;
  check(
    type === VOID || (hasWidth && type.columns === 1 && type.bits >= 16),
    'its result has the shape of a texel or a size',
  );
  check((attrs.component ?? 0) < 4, 'a gather reads one of four channels');
}
