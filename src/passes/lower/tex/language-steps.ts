/** The steps that do without what only GLSL has: projectors, rectangles, several offsets, and levels left unsaid. */
import { Cloner } from '../../../ir/clone.ts';
import type { Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { BOOL, I32, scalarOf, vectorOf } from '../../../ir/types.ts';
import { resize } from '../alu/helpers.ts';
import type { Step } from './lowering.ts';
import { changeCoordinate, changeGradients, has, hasLevels, isSampling, sizedLike, takeSource } from './queries.ts';

export const txp: Step = {
  isNeeded: (instr) => has(instr, 'projector'),
  apply({ b, instr }) {
    const scale = b.frcp(takeSource(instr, 'projector')!);
    changeCoordinate(b, instr, (coord) => b.fmul(coord, sizedLike(b, coord, scale)));
    const comparator = instr.labelled('comparator');
    if (comparator !== null) instr.setLabelled('comparator', b.fmul(comparator, sizedLike(b, comparator, scale)));
  },
};

export const offset: Step = {
  isNeeded(instr, options) {
    const kind = !isSampling(instr) ? 'txf' : instr.attrs.dim === 'rect' ? 'rect' : 'filter';
    return has(instr, 'offset') && options.offset?.includes(kind);
  },
  apply(lowering) {
    const { b, instr } = lowering;
    const offset = takeSource(instr, 'offset')!;
    changeCoordinate(b, instr, (coord) => {
      if (!isSampling(instr)) return b.iadd(coord, resize(b, Op.i2i, offset, coord.type.bits));
      const texels = b.convert(Op.i2f, offset);
      return b.fadd(coord, sizedLike(b, coord, instr.attrs.dim === 'rect' ? texels : b.fdiv(texels, lowering.size())));
    });
  },
};

export const rect: Step = {
  isNeeded: (instr, options) => options.rect && instr.attrs.dim === 'rect' && isSampling(instr),
  apply(lowering) {
    const { b, instr } = lowering;
    const scale = b.frcp(lowering.size());
    const normalized = (texels: Value): Value => b.fmul(texels, sizedLike(b, texels, scale));
    changeCoordinate(b, instr, normalized);
    changeGradients(instr, normalized);
    lowering.set({ dim: '2d' });
  },
};

export const oneDimensional: Step = {
  isNeeded: (instr, options) => options.oneDimensional && instr.attrs.dim === '1d',
  apply(lowering) {
    const { b, instr } = lowering;
    const withY = (value: Value, y: number): Value => {
      const [x, ...layer] = b.channels(value);
      return b.vec([x, y === 0 ? b.zero(scalarOf(value.type)) : sizedLike(b, x, b.float(y)), ...layer]);
    };
    for (const label of ['coord', 'offset', 'ddx', 'ddy'] as const) {
      const source = instr.labelled(label);
      if (source !== null) instr.setLabelled(label, withY(source, label === 'coord' && instr.op !== Op.txf ? 0.5 : 0));
    }
    lowering.set({ dim: '2d' });
    if (instr.op !== Op.txs) return;
    instr.type = vectorOf(instr.type, instr.type.components + 1);
    lowering.fixes.push((size) => b.swizzle(size, instr.attrs.arrayed ? 'xz' : 'x'));
  },
};

export const implicitLod: Step = {
  isNeeded: ({ op, attrs }, _, entry) =>
    (op === Op.tex || op === Op.txb || op === Op.lod) && attrs.dim !== 'rect' && !entry.hasDerivatives,
  apply(lowering) {
    const { b, instr } = lowering;
    if (instr.op === Op.lod) lowering.replacement = b.zero(instr.type);
    else lowering.becomeTxl(takeSource(instr, 'bias') ?? b.float(0));
  },
};

export const defaultLod: Step = {
  isNeeded: (instr) =>
    [Op.txf, Op.txs, Op.txl, Op.query_levels].includes(instr.op) && !has(instr, 'lod') && hasLevels(instr),
  apply({ b, instr }) {
    instr.setLabelled('lod', instr.op === Op.txl ? b.float(0) : b.int(0));
  },
};

export const tg4Offsets: Step = {
  isNeeded: ({ attrs }, options) => options.tg4Offsets && attrs.offsets !== undefined,
  apply(lowering) {
    const { b, instr } = lowering;
    const { offsets, ...attrs } = instr.attrs;
    const gathers = [0, 2, 4, 6].map((at) => {
      const gather = new Cloner(b.module).instr(instr);
      b.block.insert(gather, b.next);
      gather.attrs = attrs;
      gather.setLabelled('offset', b.literal(vectorOf(I32, 2), offsets![at], offsets![at + 1]));
      return lowering.lowered(gather);
    });
    const channels = gathers.map((gather) => b.channel(gather, 3));
    if (attrs.sparse) {
      const codes = gathers.map((gather) => b.channel(gather, 4));
      channels.push(codes.reduce((code, next) => b.bcsel(b.intrinsic(Op.sparse_resident, BOOL, [code]), next, code)));
    }
    lowering.replacement = b.vec(channels);
  },
};
