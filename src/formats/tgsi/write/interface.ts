/** Declares the inputs, outputs and system values, and finds the registers of the accesses to them. */
import { childPart, type IoPart, partOfVariable, semanticsOf, slotKey } from '../../../analysis/io-slots.ts';
import type { Qualifiers } from '../../../ir/attributes.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { EntryPoint, Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { appendChannel, fullMask } from '../../../ir/swizzle.ts';
import { childCount, withoutArrays } from '../../../ir/types.ts';
import { offsetOf } from '../../../passes/lower/io/intrinsics.ts';
import { type Declaration, declaration, type File, type Operand, type Program } from '../program.ts';
import { BUILTINS, type Builtin, INPUT_PRIMITIVES, OUTPUT_PRIMITIVES, WORKGROUP_PROPERTIES } from '../semantics.ts';
import { channelsFrom, Layout, lane, masked, register, swizzled } from './code.ts';
import { AddressRegister, type Values, wordCount, wordMask } from './values.ts';

const SYNONYMS = new Map([
  ['VertexId', 'VertexIndex'],
  ['InstanceId', 'InstanceIndex'],
]);

/** Where a slot's first component is. */
interface Place {
  readonly declared: Declaration;
  readonly channel: number;
}

const indexed = (semantic: string, index: number): string => (index > 0 ? `${semantic}[${index}]` : semantic);

function interpolationOf({ flat, noPerspective, centroid, sample }: Qualifiers, isFloat: boolean): string[] {
  if (flat || !isFloat) return ['CONSTANT'];
  return [noPerspective ? 'LINEAR' : 'PERSPECTIVE', ...(sample ? ['SAMPLE'] : centroid ? ['CENTROID'] : [])];
}

/** Adds the pieces of a part that lie in one register each, but for built-ins. */
function collectVectors(part: IoPart, vectors: IoPart[]): void {
  const { type, qualifiers, component } = part;
  if (qualifiers.builtin !== undefined) return;
  if (type.columns === 1 && (type.components === 1 || component + wordCount(type) <= 4)) vectors.push(part);
  else for (let i = 0; i < childCount(type); i++) collectVectors(childPart(part, i), vectors);
}

function assignStream(declared: Declaration, mask: number, stream = 0): void {
  if (stream > 0) declared.streams = declared.streams.map((own, channel) => ((mask >> channel) & 1 ? stream : own));
}

export class Interface {
  private readonly entry: EntryPoint;
  /** By file, and then by what names the register. */
  private readonly registers = new Map<File, Map<string, Declaration>>();
  private arrayCount = 0;
  private clipCount = 0;
  private cullCount = 0;
  private vertexCount = 1;

  constructor(
    private readonly module: Module,
    private readonly values: Values,
    private readonly program: Program,
  ) {
    this.entry = module.entry;
    for (const file of ['IN', 'SV', 'OUT'] as const) this.registers.set(file, new Map());
    this.addProperties();
    this.declareVariables('IN');
    this.declareVariables('OUT');
  }

  /** Adds the declarations to the program, those that an indirect access spans as one. */
  finish(): void {
    for (const registers of this.registers.values()) {
      let whole: Declaration | undefined;
      for (const declared of registers.values()) {
        if (whole === undefined || declared.first > whole.last) {
          whole = declared;
          this.program.declarations.push(whole);
        } else if (whole.streams.some((stream, channel) => stream !== declared.streams[channel])) {
          throw this.module.error('TGSI cannot index outputs that share their locations with those of another stream');
        }
      }
    }
  }

  /** Returns false if the instruction is no access to an input, an output or a system value. */
  emit(instr: Instr): boolean {
    const { op } = instr;
    if (op === Op.load_input || op === Op.load_per_vertex_input) this.values.define(instr, this.source(instr, 'IN'));
    else if (op === Op.load_output) this.values.define(instr, this.source(instr, 'OUT'));
    else if (op === Op.load_interpolated_input) this.interpolate(instr);
    else if (op === Op.store_output) this.store(instr);
    else if (op === Op.load_system_value) this.values.define(instr, this.systemValue(instr.attrs.builtin!, instr));
    else if (op === Op.load_barycentric_at_offset || op === Op.load_barycentric_at_sample) {
      this.values.keep(instr, instr.use(0));
    } else return op.name.startsWith('load_barycentric');
    return true;
  }

  systemValue(name: string, at: Instr): Operand {
    const { code } = this.values;
    if (name === 'GlobalInvocationId') {
      const size = code.immediate(...this.workgroupSize());
      return code.compute(
        'UMAD',
        0b111,
        this.systemValue('WorkgroupId', at),
        size,
        this.systemValue('LocalInvocationId', at),
      );
    }
    if (name === 'LocalInvocationIndex') {
      const [width, height] = this.workgroupSize().map((size) => code.immediate(size));
      const id = this.systemValue('LocalInvocationId', at);
      return code.scalar('UMAD', code.scalar('UMAD', lane(id, 2), height, lane(id, 1)), width, lane(id, 0));
    }
    if (name === 'WorkgroupSize') return code.immediate(...this.workgroupSize());
    const { file, semantic } = this.builtin(SYNONYMS.get(name) ?? name, (file) => file !== 'OUT', at);
    const interpolation = semantic === 'POSITION' ? 'LINEAR' : semantic === 'PCOORD' ? 'PERSPECTIVE' : 'CONSTANT';
    const { first } = this.declare(file, semantic, file === 'IN' ? [semantic, interpolation] : [semantic]);
    const operand = register(file, first);
    return semantic === 'FACE' ? code.scalar('FSLT', code.immediate(0), lane(operand, 0)) : operand;
  }

  private workgroupSize(): number[] {
    return this.entry.workgroupSize!.map((size) => size.uintAt());
  }

  private addProperties(): void {
    const { entry } = this;
    const { properties } = this.program;
    if (entry.stage === 'compute') {
      for (const [i, size] of this.workgroupSize().entries()) properties.set(WORKGROUP_PROPERTIES[i], String(size));
    }
    for (const [name, [mode, vertexCount]] of INPUT_PRIMITIVES) {
      if (!entry.mode(mode)) continue;
      properties.set('GS_INPUT_PRIMITIVE', name);
      this.vertexCount = vertexCount;
    }
    for (const [name, mode] of OUTPUT_PRIMITIVES) if (entry.mode(mode)) properties.set('GS_OUTPUT_PRIMITIVE', name);
    if (entry.stage === 'geometry') {
      properties.set('GS_MAX_OUTPUT_VERTICES', String(entry.mode('OutputVertices')?.[0] ?? 1));
      properties.set('GS_INVOCATIONS', String(entry.mode('Invocations')?.[0] ?? 1));
    }
    if (entry.mode('EarlyFragmentTests')) properties.set('FS_EARLY_DEPTH_STENCIL', '1');
    if (entry.mode('PixelCenterInteger')) properties.set('FS_COORD_PIXEL_CENTER', 'INTEGER');
  }

  /** In the order of their slots, so that an array lies in consecutive registers. */
  private declareVariables(file: 'IN' | 'OUT'): void {
    const { stage } = this.entry;
    const vectors: IoPart[] = [];
    for (const variable of this.entry.interface) {
      if (variable.mode !== (file === 'IN' ? 'shader_in' : 'shader_out')) continue;
      // Blocks such as gl_PerVertex name built-ins that the shader may never touch. Their accesses declare them.
      collectVectors(partOfVariable(variable, stage), vectors);
      this.noteBuiltins(partOfVariable(variable, stage), file);
    }
    vectors.sort((a, b) => slotKey(semanticsOf(a)) - slotKey(semanticsOf(b)));
    for (const { type, qualifiers, location, component } of vectors) {
      const words = this.semanticOf(file, location, qualifiers.index === 1);
      if (file === 'IN' && stage === 'fragment') {
        words.push(...interpolationOf(qualifiers, type.base === 'float' && type.bits < 64));
      }
      if (file === 'OUT' && qualifiers.invariant) words.push('INVARIANT');
      const declared = this.declare(file, words[0] ?? String(location), words, 0);
      if (file === 'IN' && stage === 'vertex') declared.first = declared.last = location;
      const mask = fullMask(wordCount(type)) << component;
      declared.mask |= mask;
      if (file === 'OUT') assignStream(declared, mask, qualifiers.stream);
    }
  }

  private noteBuiltins({ type, qualifiers }: IoPart, file: File): void {
    const block = withoutArrays(type);
    const parts = block.kind === 'struct' ? block.members : [{ type, qualifiers }];
    for (const part of parts) {
      const { builtin, invariant } = part.qualifiers;
      if (builtin === 'ClipDistance') this.clipCount = Math.max(this.clipCount, childCount(part.type));
      if (builtin === 'CullDistance') this.cullCount = Math.max(this.cullCount, childCount(part.type));
      if (builtin === 'Position' && file === 'OUT') {
        this.declare(file, 'POSITION', invariant || qualifiers.invariant ? ['POSITION', 'INVARIANT'] : ['POSITION']);
      }
    }
  }

  private semanticOf(file: File, location: number, isSecondSource = false): string[] {
    const { stage } = this.entry;
    if (file === 'IN' && stage === 'vertex') return [];
    if (file === 'OUT' && stage === 'fragment') return [indexed('COLOR', isSecondSource ? 1 : location)];
    return [`GENERIC[${location}]`];
  }

  private declare(file: File, key: string, words: string[], mask = 0b1111): Declaration {
    const registers = this.registers.get(file)!;
    let declared = registers.get(key);
    if (declared === undefined) {
      declared = declaration(file, registers.size, registers.size, words);
      declared.mask = mask;
      declared.perVertex = file === 'IN' && this.entry.stage === 'geometry';
      registers.set(key, declared);
    }
    return declared;
  }

  private builtin(name: string, fits: (file: File) => boolean, at: Instr): Builtin {
    const { stage } = this.entry;
    const row = BUILTINS.find(
      (known) => known.builtin === name && fits(known.file) && (known.stage ?? stage) === stage,
    );
    if (row === undefined) throw this.module.error(`TGSI has no built-in ${name} in this stage`, at);
    return row;
  }

  private place(access: Instr, file: File, slot: number): Place {
    const { builtin, location = 0, component = 0, dualSource } = access.attrs;
    const inFragment = file === 'IN' && this.entry.stage === 'fragment';
    if (builtin === 'ClipDistance' || builtin === 'CullDistance') {
      // The cull distances follow the clip distances.
      const element = 4 * (location + slot) + component + (builtin === 'CullDistance' ? this.clipCount : 0);
      const semantic = indexed('CLIPDIST', element >> 2);
      if (builtin === 'CullDistance') this.program.properties.set('NUM_CULLDIST_ENABLED', String(this.cullCount));
      this.program.properties.set('NUM_CLIPDIST_ENABLED', String(this.clipCount));
      return {
        declared: this.declare(file, semantic, inFragment ? [semantic, 'PERSPECTIVE'] : [semantic]),
        channel: element & 3,
      };
    }
    if (builtin !== undefined) {
      const { semantic, channel } = this.builtin(builtin, (other) => other === file, access);
      const words = inFragment ? [semantic, 'CONSTANT'] : [semantic];
      return { declared: this.declare(file, semantic, words), channel: channel + component };
    }
    const [key = String(location + slot)] = this.semanticOf(file, location + slot, dualSource);
    const declared = this.registers.get(file)!.get(key);
    if (declared === undefined) throw this.module.error(`no variable declares location ${location + slot}`, access);
    return { declared, channel: component };
  }

  /** The register of an access, and the channel at which its value starts. */
  private locate(access: Instr, file: File): [Operand, channel: number] {
    const { values } = this;
    const offset = offsetOf(access);
    const slots = access.attrs.slots ?? 1;
    const known = offset.def.isConstant ? Math.min(offset.def.uintAt(), slots - 1) : 0;
    const { declared, channel } = this.place(access, file, known);
    const operand = register(file, declared.first);
    if (!offset.def.isConstant && slots > 1) {
      declared.last = Math.max(declared.last, this.place(access, file, slots - 1).declared.first);
      declared.mask = 0b1111;
      declared.arrayId ||= ++this.arrayCount;
      operand.arrayId = declared.arrayId;
      const address = access.op === Op.store_output ? AddressRegister.Destination : AddressRegister.Source;
      operand.indirect = values.code.address(address, values.plain(offset));
    }
    if (access.op === Op.load_per_vertex_input) {
      const vertex = access.src(0);
      operand.dimension = vertex.isConstant ? Math.min(vertex.uintAt(), this.vertexCount - 1) : 0;
      if (!vertex.isConstant) {
        operand.dimensionIndirect = values.code.address(AddressRegister.Dimension, values.plain(access.use(0)));
      }
    }
    return [operand, channel];
  }

  private source(access: Instr, file: File): Operand {
    if (access.attrs.framebufferFetch) throw this.module.error('TGSI output cannot read the framebuffer', access);
    const [operand, channel] = this.locate(access, file);
    return channelsFrom(operand, channel, wordCount(access.type));
  }

  private interpolate(load: Instr): void {
    const { values } = this;
    const input = this.source(load, 'IN');
    const barycentrics = load.src(0);
    const { op } = barycentrics;
    if (!op.name.startsWith('load_barycentric')) throw this.module.error('TGSI has no barycentric values', load);
    if (barycentrics.arity > 0) {
      const isOffset = op === Op.load_barycentric_at_offset;
      const where = values.kept(barycentrics);
      values.emit(load, isOffset ? 'INTERP_OFFSET' : 'INTERP_SAMPLE', Layout.Placed, input, where);
    } else if (op === Op.load_barycentric_centroid && !this.place(load, 'IN', 0).declared.words.includes('CENTROID')) {
      values.emit(load, 'INTERP_CENTROID', Layout.Placed, input);
    } else values.define(load, input);
  }

  private store(store: Instr): void {
    const { values } = this;
    const { type } = store.src(0);
    const value = values.float(store.use(0));
    const [operand, channel] = this.locate(store, 'OUT');
    const shift = [0, 1, 2, 3].reduce((swizzle, i) => appendChannel(swizzle, Math.max(0, i - channel)), 0);
    if (store.attrs.builtin !== undefined) {
      assignStream(this.place(store, 'OUT', 0).declared, 0b1111, store.attrs.stream);
    }
    values.code.move(masked(operand, wordMask(store.imm, type.bits) << channel), swizzled(value, shift));
  }
}
