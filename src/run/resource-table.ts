/** The resources of one stage, which the caller sets by name. */
import { isResource, resourcesOf } from '../analysis/resource-use.ts';
import { UsageError } from '../ir/diagnostics.ts';
import type { EntryPoint, Variable } from '../ir/module.ts';
import { childCount, type ImageType, type Type, withoutArrays } from '../ir/types.ts';
import { interfaceName } from '../passes/interface/assign-bindings.ts';
import type { Heap } from './heap.ts';
import { downloadTexture, type SamplerOptions, samplerFrom, type TextureData, uploadTexture } from './host-textures.ts';
import { type HostValue, hostScalar, memberNamed, scalarsOf, writeHostValue } from './host-values.ts';
import { elementCount, Place } from './place.ts';
import { type Bindings, type BufferRange, bindingKey, type Resource } from './resources.ts';
import { readScalar, writeScalar } from './scalars.ts';

export type ResourceValue = HostValue | DataView | TextureData | SamplerOptions | readonly ResourceValue[];

/** A part of a resource variable. */
interface Target {
  readonly variable: Variable;
  readonly place: Place;
}

interface TextureSlot {
  readonly path: string;
  readonly type: ImageType;
  /** The texture unit that OpenGL gives it at first. */
  readonly unit: number;
}

const isBlock = (type: Type): boolean => type.kind === 'struct' && type.block;
const isRunTimeArray = (type: Type): boolean => type.kind === 'array' && type.length === 0;
/** Any other typed array is a list of numbers. */
const isBytesFor = (type: Type, value: ResourceValue): value is DataView =>
  value instanceof DataView || (ArrayBuffer.isView(value) && (isBlock(type) || isRunTimeArray(type)));
const bytesOf = (view: ArrayBufferView): Uint8Array => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/** A texture in an array of structs is kept in an array of its own: `layers[1].map` is `layers.map[1]`. */
export function texturePath(path: string): string {
  return path.replace(/^([^[]*)(\[\d+\])(\.[^[]*)$/, '$1$3$2');
}

export class ResourceTable {
  /** Counts the changes that an engine must be told of. */
  version = 0;
  private readonly bound = new Map<string, Resource[]>();
  /** By the names of variables, blocks and members of blocks, and by `set.binding`. */
  private readonly roots = new Map<string, Target>();
  private readonly used: Variable[];
  /** By path: how to hand back what the shader has written. */
  private readonly downloads = new Map<string, () => void>();

  /** Make it before the module is optimised, so that it knows what the source declares. */
  constructor(
    private readonly heap: Heap,
    entry: EntryPoint,
  ) {
    this.used = resourcesOf(entry);
    const unused = entry.fn.module.variables.filter(
      (variable) => isResource(variable) && !this.used.includes(variable),
    );
    const targets = [...this.used, ...unused].map((variable) => ({ variable, place: Place.of(variable, entry.stage) }));
    const name = (text: string | undefined, target: Target): void => {
      if (text && !this.roots.has(text)) this.roots.set(text, target);
    };
    for (const target of targets) name(target.variable.qualifiers.standsFor ?? target.variable.name, target);
    for (const target of targets) {
      const { variable, place } = target;
      const { set = 0, binding } = variable.qualifiers;
      const inner = withoutArrays(place.type);
      if (inner.kind === 'struct' && inner.block) {
        if (inner === place.type) {
          for (const [i, member] of inner.members.entries()) name(member.name, { variable, place: place.child(i) });
        }
        name(inner.name, target);
      }
      if (binding !== undefined) name(`${set}.${binding}`, target);
      this.bound.set(bindingKey(variable), this.initialResources(variable, place));
      if (place.type.kind === 'struct') this.initialize(variable, place);
    }
  }

  get names(): string[] {
    return [...this.roots.keys()];
  }

  /** The name of the storage buffer at set 0, binding 0, or else of the first that has no binding. */
  get firstBuffer(): string {
    const buffers = [...this.roots].filter(
      ([, { variable, place }]) => variable.mode === 'ssbo' && isBlock(place.type),
    );
    const bindingOf = ({ variable: { qualifiers } }: Target): number | undefined =>
      qualifiers.set || qualifiers.binding;
    const found = [0, undefined].flatMap((binding) => buffers.filter(([, target]) => bindingOf(target) === binding));
    if (found.length === 0) throw new UsageError('the shader has no storage buffer at set 0, binding 0');
    return found[0][0];
  }

  get textures(): TextureSlot[] {
    const textures: TextureSlot[] = [];
    for (const [name, { variable, place }] of this.roots) {
      if (name !== (variable.qualifiers.standsFor ?? variable.name) || isBlock(withoutArrays(place.type))) continue;
      const { binding } = variable.qualifiers;
      place.forEachLeaf(name, ({ type, element }, path) => {
        if (type.kind === 'image') textures.push({ path, type, unit: binding === undefined ? 0 : binding + element });
      });
    }
    return textures;
  }

  /** Refuses if something that the code uses has not been set. */
  get bindings(): Bindings {
    for (const variable of this.used) {
      const resources = this.bound.get(bindingKey(variable))!;
      if (resources.length === 0 || resources.some((resource) => Object.keys(resource).length === 0)) {
        const { set = 0, binding } = variable.qualifiers;
        const name =
          variable.name || interfaceName(variable) || (binding === undefined ? variable.mode : `${set}.${binding}`);
        throw new UsageError(`the shader uses '${name}', which was not given`);
      }
    }
    return new Map(Array.from(this.bound, ([key, resources]) => [key, [...resources]]));
  }

  /** The type of what a path such as `lights[2].color` names, if this stage has it. */
  typeOf(path: string): Type | undefined {
    return this.find(path)?.place.type;
  }

  /** Returns false if this stage has nothing of that name. */
  set(path: string, value: ResourceValue): boolean {
    const target = this.find(path) ?? this.find(texturePath(path));
    if (target !== undefined) this.assign(target, path, value);
    return target !== undefined;
  }

  /** Binds a texture, a sampler or a block to what is in the heap already. */
  bind(path: string, resource: Resource): void {
    const target = this.find(path);
    if (target !== undefined) this.replace(target, resource);
  }

  /** Copies storage buffers and images back into the arrays that they were set from. */
  download(): void {
    for (const download of this.downloads.values()) download();
  }

  /** Samplers and uniforms need not be set. Textures and storage buffers must. */
  private initialResources({ mode }: Variable, place: Place): Resource[] {
    const inner = withoutArrays(place.type);
    const zeros = (size: number): Resource => ({ buffer: { address: this.heap.allocate(size), size } });
    const resources = Array.from({ length: elementCount(place.type) }, (): Resource => {
      if (inner.kind === 'sampler') return { sampler: samplerFrom() };
      return isBlock(inner) && mode !== 'ssbo' ? zeros(new Place(inner, 'explicit').size) : {};
    });
    return mode === 'uniform' && place.size > 0 ? [...resources, zeros(place.size)] : resources;
  }

  /** Loose uniforms bring their initialisers into the block that they are gathered in. */
  private initialize(variable: Variable, block: Place): void {
    for (let i = 0; i < childCount(block.type); i++) {
      const place = block.child(i);
      const scalars = place.qualifiers.initialValue?.map((scalar) =>
        typeof scalar === 'string' ? BigInt(scalar) : scalar,
      );
      if (scalars?.length) this.assignNumbers({ variable, place }, '', scalars);
    }
  }

  private find(path: string): Target | undefined {
    const root = this.roots.get(path);
    const step = /^(.+)(?:\.(\w+)|\[(\d+)\])$/.exec(path);
    const parent = root === undefined && step !== null ? this.find(step[1]) : undefined;
    if (parent === undefined) return root;
    const [, , name, index] = step!;
    const { type } = parent.place;
    const isInRange = type.kind !== 'struct' && (Number(index) < childCount(type) || isRunTimeArray(type));
    const place =
      name !== undefined ? memberNamed(parent.place, name) : isInRange ? parent.place.child(Number(index)) : undefined;
    return place && { variable: parent.variable, place };
  }

  private assign(target: Target, path: string, value: ResourceValue): void {
    const { variable, place } = target;
    const { type } = place;
    if (type.kind === 'sampler') this.replace(target, { sampler: samplerFrom(value as SamplerOptions) });
    else if (type.kind === 'image') {
      const source = value as TextureData;
      const texture = uploadTexture(this.heap, path, type, source);
      this.replace(target, { texture, sampler: samplerFrom(source.sampler) });
      if (variable.mode === 'image') this.downloads.set(path, () => downloadTexture(this.heap, texture, source.data));
    } else if (type.kind === 'array' && elementCount(withoutArrays(type)) > 0) {
      if (!Array.isArray(value) || value.length > (type.length || Infinity)) {
        throw new UsageError(`'${path}' takes a list, no longer than it is`);
      }
      for (const [i, element] of value.entries()) {
        this.assign({ variable, place: place.child(i) }, `${path}[${i}]`, element);
      }
    } else if (isBytesFor(type, value)) this.assignBytes(target, path, bytesOf(value));
    else this.assignNumbers(target, path, value as HostValue);
  }

  private assignBytes(target: Target, path: string, bytes: Uint8Array): void {
    const { variable, place } = target;
    const setsSize = isBlock(place.type) || isRunTimeArray(place.type);
    const { address, size } = this.bufferOf(target, setsSize ? place.offset + bytes.length : undefined);
    if (place.offset + bytes.length > size) throw new UsageError(`'${path}' has no room for ${bytes.length} bytes`);
    this.heap.views.bytes.set(bytes, address + place.offset);
    if (variable.mode !== 'ssbo') return;
    this.downloads.set(path, () => {
      const start = this.bufferOf(target).address + place.offset;
      bytes.set(this.heap.views.bytes.subarray(start, start + bytes.length));
    });
  }

  private assignNumbers(target: Target, path: string, value: HostValue): void {
    const { variable, place } = target;
    const last = place.type.kind === 'struct' ? (place.type.members.at(-1)?.type ?? place.type) : place.type;
    if (isRunTimeArray(last) && Array.isArray(value)) {
      throw new UsageError(`'${path}' is sized at run time, and takes a typed array`);
    }
    const { address, size } = this.bufferOf(target);
    writeHostValue(place, path, value, (offset, bitCount, bits) => {
      if (offset >= size) throw new UsageError(`'${path}' lies past the end of its buffer`);
      writeScalar(this.heap.views.data, address + offset, bitCount, bits);
    });
    if (variable.mode !== 'ssbo' || !ArrayBuffer.isView(value)) return;
    this.downloads.set(path, () => {
      const start = this.bufferOf(target).address;
      const array = value as unknown as unknown[];
      for (const [i, { leaf, offset }] of scalarsOf(place).slice(0, array.length).entries()) {
        array[i] = hostScalar(readScalar(this.heap.views.data, start + offset, leaf.type.bits), leaf.type);
      }
    });
  }

  /** The buffer that holds the target. @param size If given, it is cut or extended to this. */
  private bufferOf(target: Target, size?: number): BufferRange {
    const { variable, place } = target;
    const resources = this.bound.get(bindingKey(variable))!;
    const old = resources.at(variable.mode === 'uniform' ? -1 : place.element)?.buffer;
    const wanted = size ?? old?.size ?? new Place(withoutArrays(variable.type), 'explicit').size;
    if (old?.size === wanted) return old;
    const buffer = { address: this.heap.allocate(wanted), size: wanted };
    if (old !== undefined) {
      this.heap.views.bytes.copyWithin(buffer.address, old.address, old.address + Math.min(old.size, wanted));
    }
    this.replace(target, { buffer });
    return buffer;
  }

  private replace({ variable, place }: Target, resource: Resource): void {
    const resources = this.bound.get(bindingKey(variable))!;
    if (JSON.stringify(resources[place.element]) === JSON.stringify(resource)) return;
    resources[place.element] = resource;
    this.version++;
  }
}
