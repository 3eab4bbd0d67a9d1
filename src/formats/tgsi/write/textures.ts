/** Emits texture and image instructions, and packs their sources into the channels where TGSI wants them. */
import type { TextureSource } from '../../../ir/attributes.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { type ImageType, withBits, withoutArrays } from '../../../ir/types.ts';
import { keyOf } from '../opcodes.ts';
import type { Operand } from '../program.ts';
import { comparatorChannel, formatTarget, imageFormats, TEXEL_TYPES } from '../semantics.ts';
import { Layout, lane } from './code.ts';
import { emitAtomic } from './memory.ts';
import type { Resources } from './resources.ts';
import type { Values } from './values.ts';

const LOOKUPS = new Map<Opcode, string>([
  [Op.tex, 'TEX'],
  [Op.txb, 'TXB'],
  [Op.txl, 'TXL'],
  [Op.txd, 'TXD'],
  [Op.txf, 'TXF'],
  [Op.txf_ms, 'TXF'],
  [Op.tg4, 'TG4'],
  [Op.lod, 'LODQ'],
]);

const imageOf = (instr: Instr): ImageType => withoutArrays(instr.src(0).type) as ImageType;

export class Textures {
  constructor(
    private readonly module: Module,
    private readonly values: Values,
    private readonly resources: Resources,
  ) {}

  emit(instr: Instr): void {
    const { dim, sparse } = instr.attrs;
    if (dim === 'subpass') this.refuse('subpass inputs', instr);
    if (sparse) this.refuse('sparse textures', instr);
    if (instr.labelled('min_lod') !== null) this.refuse('minimum level of detail', instr);
    if (imageOf(instr).image.usage === 'storage') this.accessImage(instr);
    else if (LOOKUPS.has(instr.op)) this.lookUp(instr);
    else this.query(instr);
  }

  private refuse(what: string, at: Instr): never {
    throw this.module.error(`TGSI has no ${what}`, at);
  }

  private source(instr: Instr, label: TextureSource, isFloat = false): Operand | null {
    const index = instr.indexOfLabel(label);
    return index < 0 ? null : isFloat ? this.values.float(instr.use(index)) : this.values.plain(instr.use(index));
  }

  /** The channels of the coordinate, padded with nulls to four. */
  private coordinates(instr: Instr, isFloat: boolean): (Operand | null)[] {
    const coord = this.source(instr, 'coord', isFloat)!;
    const { components } = instr.labelled('coord')!.type;
    return [0, 1, 2, 3].map((channel) => (channel < components ? lane(coord, channel) : null));
  }

  private sampler(instr: Instr): [Operand, target: string] {
    const { resources } = this;
    const { image, element } = imageOf(instr);
    const compares = instr.labelled('comparator') !== null;
    const depth = LOOKUPS.has(instr.op) ? compares : image.depth && !image.multisampled;
    const target = formatTarget(image, depth);
    const texel = keyOf(TEXEL_TYPES, withBits(element, 32))!;
    const operand = resources.operand('SAMP', instr.src(0), (unit) => {
      resources.declare('SAMP', unit);
      resources.declare('SVIEW', unit, [target, texel]);
    });
    return [operand, target];
  }

  private lookUp(instr: Instr): void {
    const { values } = this;
    const { code } = values;
    const { op } = instr;
    const isFloat = op !== Op.txf && op !== Op.txf_ms;
    const source = (label: TextureSource): Operand | null => this.source(instr, label, isFloat);
    const first = this.coordinates(instr, isFloat);
    const second: Operand[] = [];
    const [comparator, projector] = [source('comparator'), source('projector')];
    const place = comparatorChannel(imageOf(instr).image);
    if (comparator !== null && place < 4) first[place] = comparator;
    const last = projector ?? source('bias') ?? source('lod') ?? source('ms_index');
    if (last !== null && first[3] === null) first[3] = last;
    else if (last !== null) second.push(last);
    if (comparator !== null && place === 4) second.push(comparator);

    let name = projector === null ? LOOKUPS.get(op)! : 'TXP';
    const sources = [code.gather(first)];
    if (op === Op.tg4) sources.push(second[0] ?? code.immediate(instr.attrs.component ?? 0));
    else if (op === Op.txd) {
      if (second.length > 0) this.refuse('gradients for a shadow cube array', instr);
      sources.push(source('ddx')!, source('ddy')!);
    } else if (second.length > 0) {
      name += '2';
      sources.push(code.gather(second));
    }
    const offset = this.source(instr, 'offset');
    const [sampler, target] = this.sampler(instr);
    const step = values.emit(instr, name, Layout.Placed, ...sources, sampler);
    step.words = [target];
    step.texelOffset = offset;
  }

  private query(instr: Instr): void {
    const { values } = this;
    const { code } = values;
    const lod = this.source(instr, 'lod') ?? code.immediate(0);
    const [sampler, target] = this.sampler(instr);
    if (instr.op === Op.texture_samples) values.emit(instr, 'TXQS', Layout.Placed, sampler).words = [target];
    else if (instr.op === Op.txs) values.emit(instr, 'TXQ', Layout.Placed, lod, sampler).words = [target];
    else this.defineAsLastChannel(instr, 'TXQ', [lod, sampler], [target]);
  }

  private defineAsLastChannel(instr: Instr, name: string, sources: Operand[], words: string[]): void {
    const result = this.values.code.temporary(0b1000);
    this.values.code.emit(name, Layout.Placed, result, ...sources).words = words;
    this.values.define(instr, lane(result, 3));
  }

  private accessImage(instr: Instr): void {
    const { values, resources } = this;
    const { code } = values;
    const { op } = instr;
    const { image, element } = imageOf(instr);
    const format = image.format === undefined ? 'PIPE_FORMAT_NONE' : keyOf(imageFormats(), image.format);
    if (format === undefined) this.refuse(`image format ${image.format}`, instr);
    if (image.format === undefined && element.base !== 'float') this.refuse('integer image without a format', instr);
    const kind = [formatTarget(image), format];
    const words = [...this.resources.qualifiersOf(instr.src(0)), ...kind];
    const access = instr.src(0).variable!.qualifiers.readonly ? kind : [...kind, 'WR'];
    const resource = (): Operand =>
      resources.operand('IMAGE', instr.src(0), (unit) => resources.declare('IMAGE', unit, access));
    if (op === Op.image_size) values.emit(instr, 'RESQ', Layout.Placed, resource()).words = kind;
    else if (op === Op.image_samples) this.defineAsLastChannel(instr, 'RESQ', [resource()], kind);
    else {
      const texel = code.gather(this.coordinates(instr, false).with(3, this.source(instr, 'ms_index')));
      const [data, compare] = [this.source(instr, 'data'), this.source(instr, 'compare')];
      if (data === null) values.emit(instr, 'LOAD', Layout.Placed, resource(), texel).words = words;
      else if (op === Op.image_store) code.emit('STORE', Layout.Effect, resource(), texel, data).words = words;
      else emitAtomic(values, instr, [resource(), texel, ...(compare ? [compare] : []), data], words);
    }
  }
}
