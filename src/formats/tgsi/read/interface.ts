/** Turns the declarations of inputs, outputs and system values into variables, and properties into modes. */
import type { Qualifiers, VariableMode } from '../../../ir/attributes.ts';
import type { Builder } from '../../../ir/builder.ts';
import type { Deref, Value } from '../../../ir/instr.ts';
import type { EntryPoint, Variable } from '../../../ir/module.ts';
import { arrayType, F32, type Type, U32, vectorOf } from '../../../ir/types.ts';
import type { Declaration, Program } from '../program.ts';
import {
  BUILTINS,
  type Builtin,
  INPUT_PRIMITIVES,
  LEGACY_LOCATIONS,
  OUTPUT_PRIMITIVES,
  WORKGROUP_PROPERTIES,
} from '../semantics.ts';
import { type Address, type Storage, wideBoolean } from './storage.ts';

const QUALIFIERS = new Map<string, Qualifiers>([
  ['CONSTANT', { flat: true }],
  ['LINEAR', { noPerspective: true }],
  ['PERSPECTIVE', {}],
  ['COLOR', {}],
  ['CENTER', {}],
  ['CENTROID', { centroid: true }],
  ['SAMPLE', { sample: true }],
  ['INVARIANT', { invariant: true }],
]);

/** Properties that change nothing in one shader with one target for each colour. */
const HINTS = [
  'NEXT_SHADER',
  'FS_COORD_ORIGIN',
  'FS_COLOR0_WRITES_ALL_CBUFS',
  'FS_DEPTH_LAYOUT',
  'VS_PROHIBIT_UCPS',
  'SEPARABLE_PROGRAM',
];

const KNOWN_PROPERTIES = [
  ...HINTS,
  ...WORKGROUP_PROPERTIES,
  'FS_COORD_PIXEL_CENTER',
  'FS_EARLY_DEPTH_STENCIL',
  'GS_INPUT_PRIMITIVE',
  'GS_OUTPUT_PRIMITIVE',
  'GS_MAX_OUTPUT_VERTICES',
  'GS_INVOCATIONS',
  'NUM_CLIPDIST_ENABLED',
  'NUM_CULLDIST_ENABLED',
];

/** Built-ins of which an earlier stage writes the input. */
const PASSED_ON = ['Position', 'PointSize', 'ClipDistance', 'CullDistance'];

/** The declaration once for each run of channels that go to one stream, with the channel at which that starts. */
function splitByStream(declared: Declaration): [part: Declaration, start: number][] {
  const parts: [Declaration, number][] = [];
  for (const [channel, stream] of declared.streams.entries()) {
    if (((declared.mask >> channel) & 1) === 0) continue;
    const [part] = parts.at(-1) ?? [];
    if (part?.streams[0] === stream) part.mask |= 1 << channel;
    else parts.push([{ ...declared, mask: 1 << channel, streams: Array(4).fill(stream) }, part ? channel : 0]);
  }
  return parts;
}

/** Mesa declares a register once for each variable that has channels in it. Those that agree in all else become one. */
export function withChannelsJoined(declarations: readonly Declaration[]): Declaration[] {
  const joined = new Map<unknown, Declaration>();
  for (const declared of declarations) {
    const { file, first, last, streams, words, mask } = declared;
    const key = file === 'IN' || file === 'OUT' ? `${file} ${first} ${last} ${streams} ${words}` : declared;
    const known = joined.get(key);
    joined.set(key, known === undefined ? declared : { ...known, mask: known.mask | mask });
  }
  return [...joined.values()];
}

export class Interface {
  private readonly locations = new Set<string>();
  private readonly builtins = new Map<string, Variable>();
  private vertexCount = 0;

  constructor(
    private readonly b: Builder,
    private readonly program: Program,
    private readonly entry: EntryPoint,
  ) {
    for (const name of program.properties.keys()) {
      if (!KNOWN_PROPERTIES.includes(name)) throw this.errorAt(name, `the property ${name} is not supported`);
    }
    this.addModes();
  }

  declare(declared: Declaration): Storage {
    const { file, words } = declared;
    const { stage } = this.program;
    if (file === 'IN' && stage === 'vertex') return this.varying(declared, declared.first, {});
    const [, semantic = '', digits = '0'] = /^(\w+)(?:\[(\d+)\])?$/.exec(words[0] ?? '') ?? [];
    const index = Number(digits);
    const builtin = BUILTINS.find(
      (row) => row.file === file && row.semantic === semantic && (row.stage ?? stage) === stage,
    );
    if (builtin !== undefined) return this.builtin(declared, builtin);
    if (file === 'SV' && semantic === 'BLOCK_SIZE' && this.entry.workgroupSize !== null) {
      return { load: (_, channels) => this.b.vec(channels.map((c) => this.entry.workgroupSize![Math.min(c, 2)])) };
    }
    if (file !== 'SV' && semantic === 'CLIPDIST') return this.distances(declared, index);
    const isTarget = file === 'OUT' && stage === 'fragment';
    const isPlain = semantic === (isTarget ? 'COLOR' : 'GENERIC');
    const [first, count] = isPlain ? [0, Infinity] : isTarget ? [0, 0] : (LEGACY_LOCATIONS.get(semantic) ?? [0, 0]);
    if (file === 'SV' || stage === 'compute' || index >= count) {
      throw this.b.module.error(`${file} with ${words[0] ?? 'no semantic'} is not supported in this stage`, declared);
    }
    return this.varying(declared, first + index, this.qualifiers(declared));
  }

  private addModes(): void {
    const { entry, b } = this;
    const { stage, properties } = this.program;
    const addMode = (name: string, ...operands: number[]): unknown => entry.modes.push({ name, operands });
    if (stage === 'fragment') addMode('OriginUpperLeft');
    if (stage === 'fragment' && this.count('FS_EARLY_DEPTH_STENCIL', 0) > 0) addMode('EarlyFragmentTests');
    if (stage === 'compute') entry.workgroupSize = WORKGROUP_PROPERTIES.map((name) => b.uint(this.count(name, 1) || 1));
    if (stage !== 'geometry') return;
    const input = INPUT_PRIMITIVES.get(properties.get('GS_INPUT_PRIMITIVE') ?? '');
    const output = OUTPUT_PRIMITIVES.get(properties.get('GS_OUTPUT_PRIMITIVE') ?? '');
    if (!input) {
      throw this.errorAt('GS_INPUT_PRIMITIVE', 'a geometry shader needs a primitive as its GS_INPUT_PRIMITIVE');
    }
    if (!output) {
      throw this.errorAt('GS_OUTPUT_PRIMITIVE', 'a geometry shader needs a primitive as its GS_OUTPUT_PRIMITIVE');
    }
    this.vertexCount = input[1];
    addMode(input[0]);
    addMode('Invocations', this.count('GS_INVOCATIONS', 1) || 1);
    addMode(output);
    addMode('OutputVertices', this.count('GS_MAX_OUTPUT_VERTICES', 1));
  }

  private errorAt(property: string, message: string): Error {
    return this.b.module.error(message, { span: this.program.propertySpans?.get(property) ?? this.program.span! });
  }

  private count(property: string, fallback: number): number {
    const text = this.program.properties.get(property) ?? String(fallback);
    if (!/^\d+$/.test(text) || Number(text) >= 2 ** 32) {
      throw this.errorAt(property, `${property} takes a count, not ${text}`);
    }
    return Number(text);
  }

  private qualifiers(declared: Declaration): Qualifiers {
    const qualifiers: Qualifiers = {};
    for (const word of declared.words.slice(1)) {
      const known = QUALIFIERS.get(word);
      if (known === undefined) throw this.b.module.error(`the qualifier ${word} is not supported`, declared);
      Object.assign(qualifiers, known);
    }
    return qualifiers;
  }

  private streamOf(declared: Declaration): Qualifiers {
    const { file, mask, streams } = declared;
    const [stream, ...others] = streams.filter((_, channel) => (mask >> channel) & 1);
    if (others.some((other) => other !== stream)) {
      throw this.b.module.error('the channels of a built-in must go to one stream', declared);
    }
    if (stream === 0) return {};
    if (file === 'OUT' && this.program.stage === 'geometry') return { stream };
    throw this.b.module.error("only a geometry shader's outputs have streams", declared);
  }

  /** Mesa declares the primitive's id as if each vertex had one, and reads it without a vertex. */
  private isPerVertex({ file, words }: Declaration): boolean {
    return file === 'IN' && this.vertexCount > 0 && words[0] !== 'PRIM_ID';
  }

  private addVariable(declared: Declaration, name: string, type: Type, qualifiers: Qualifiers): Variable {
    const { builtin } = qualifiers;
    const isSystem = builtin !== undefined && !PASSED_ON.includes(builtin);
    const mode: VariableMode = declared.file === 'OUT' ? 'shader_out' : isSystem ? 'system_value' : 'shader_in';
    const key = `${mode} ${builtin}`;
    let variable = this.builtins.get(key);
    if (variable !== undefined) return variable;
    const whole = this.isPerVertex(declared) ? arrayType(type, this.vertexCount) : type;
    variable = this.b.module.addVariable(name, whole, mode, { ...qualifiers, ...this.streamOf(declared) });
    this.entry.interface.push(variable);
    if (builtin !== undefined) this.builtins.set(key, variable);
    return variable;
  }

  private vertexOf(declared: Declaration, variable: Variable, address: Address): Deref {
    if (!this.isPerVertex(declared)) return variable.deref;
    const vertex = address.dimension;
    if (vertex === null || (vertex.isConstant && vertex.uintAt() >= this.vertexCount)) {
      throw this.b.module.error(`an input of this shader names one of ${this.vertexCount} vertices`, this.b);
    }
    return this.b.element(variable, vertex);
  }

  private varying(declared: Declaration, location: number, qualifiers: Qualifiers): Storage {
    const { file, first, last } = declared;
    for (let i = location; i <= location + last - first; i++) {
      if (this.locations.has(file + i)) throw this.b.module.error(`two declarations share location ${i}`, declared);
      this.locations.add(file + i);
    }
    const parts = splitByStream(declared).map(([part, start]) => {
      const placed = start > 0 ? { location, component: start } : { location };
      return { start, storage: this.varyingPart(part, start, { ...placed, ...qualifiers }) };
    });
    if (parts.length === 1) return parts[0].storage;
    const holderOf = (channel: number): Storage => parts.findLast(({ start }) => start <= channel)!.storage;
    return {
      load: (address, channels) => this.b.vec(channels.map((channel) => holderOf(channel).load(address, [channel]))),
      store(address, scalars): void {
        for (const { storage } of parts) storage.store!(address, scalars);
      },
    };
  }

  private varyingPart(declared: Declaration, start: number, qualifiers: Qualifiers): Storage {
    const { file, first, last, mask } = declared;
    const vector = vectorOf(F32, 32 - Math.clz32(mask) - start);
    const type = last > first ? arrayType(vector, last - first + 1) : vector;
    const name = file.toLowerCase() + first + (start > 0 ? 'xyzw'[start] : '');
    const variable = this.addVariable(declared, name, type, qualifiers);
    return this.vector(declared, start, (address) => {
      const deref = this.vertexOf(declared, variable, address);
      return last > first ? this.b.element(deref, address.element) : deref;
    });
  }

  private builtin(declared: Declaration, { builtin, type, channel }: Builtin): Storage {
    const { b } = this;
    const isArray = builtin === 'SampleMask';
    const qualifiers: Qualifiers = { builtin };
    if (declared.words.includes('INVARIANT')) qualifiers.invariant = true;
    const variable = this.addVariable(declared, builtin, isArray ? arrayType(type, 1) : type, qualifiers);
    const storage = this.vector(declared, channel, (address) =>
      isArray ? b.element(variable, 0) : this.vertexOf(declared, variable, address),
    );
    if (builtin === 'FragCoord' && this.program.properties.get('FS_COORD_PIXEL_CENTER') === 'INTEGER') {
      const shift = (channels: number[]): Value => b.float(...channels.map((c) => (c < 2 ? 0.5 : 0)));
      return { load: (address, channels) => b.fsub(storage.load(address, channels), shift(channels)) };
    }
    if (type.base !== 'bool') return storage;
    // As an input, facing is a float whose sign tells; as a system value, it is a boolean.
    const facing = (): Value =>
      declared.file === 'IN' ? b.bcsel(b.load(variable), b.float(1), b.float(-1)) : wideBoolean(b, b.load(variable));
    return { load: (_, channels) => b.vec(channels.map((c) => (c === 0 ? facing() : this.padding(c)))) };
  }

  /** A variable that fills the channels of a register from `start` on. */
  private vector(declared: Declaration, start: number, place: (address: Address) => Deref): Storage {
    const { b } = this;
    const load: Storage['load'] = (address, channels) => {
      const value = b.load(place(address));
      const has = (channel: number): boolean => channel >= start && channel < start + value.type.components;
      return b.vec(
        channels.map((channel) => (has(channel) ? b.channel(value, channel - start) : this.padding(channel))),
      );
    };
    const store: Storage['store'] = (address, scalars) => {
      const deref = place(address);
      const own = Array.from({ length: deref.type.components }, (_, i) => scalars[start + i]);
      const mask = own.reduce((bits, scalar, i) => (scalar ? bits | (1 << i) : bits), 0);
      if (mask !== 0) b.store(deref, b.vec(own.map((scalar) => scalar ?? b.undef(F32))), mask);
    };
    return declared.file === 'OUT' ? { load, store } : { load, place };
  }

  /** Channels that a variable lacks read as those of (0, 0, 0, 1). */
  private padding(channel: number): Value {
    return channel === 3 ? this.b.float(1) : this.b.zero(U32);
  }

  /** The clip distances, and then the cull distances, lie four to a register. */
  private distances(declared: Declaration, slot: number): Storage {
    const { b } = this;
    const cullCount = this.count('NUM_CULLDIST_ENABLED', 0);
    const clipCount = this.count('NUM_CLIPDIST_ENABLED', cullCount > 0 ? 0 : 8);
    const arrays = Object.entries({ ClipDistance: clipCount, CullDistance: cullCount }).map(([builtin, count]) =>
      count > 0 ? this.addVariable(declared, builtin, arrayType(F32, count), { builtin }) : null,
    );
    const place = (address: Address, channel: number): Deref | null => {
      if (address.index !== null) throw b.module.error('clip distances cannot be indexed indirectly', b);
      const index = 4 * (slot + address.base) + channel;
      if (index >= clipCount + cullCount) return null;
      const [array, element] = index < clipCount ? [arrays[0], index] : [arrays[1], index - clipCount];
      return b.element(this.vertexOf(declared, array!, address), element);
    };
    const load: Storage['load'] = (address, channels) =>
      b.vec(channels.map((c) => place(address, c)).map((deref) => (deref === null ? b.float(0) : b.load(deref))));
    const store: Storage['store'] = (address, scalars) => {
      scalars.forEach((scalar, channel) => {
        const deref = scalar && place(address, channel);
        if (deref) b.store(deref, scalar);
      });
    };
    return declared.file === 'OUT' ? { load, store } : { load };
  }
}
