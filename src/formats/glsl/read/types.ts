/** GLSL's types are the IR's. This file has their names, and GLSL's rules for comparing and converting them. */
import {
  arrayType,
  type BaseType,
  F32,
  I32,
  type ImageDim,
  type ImageInfo,
  imageType,
  leafCount,
  numericType,
  samplerType,
  type Type,
  U32,
  VOID,
} from '../../../ir/types.ts';
import { lazy } from '../lazy.ts';
import {
  type Dialect,
  DOUBLES,
  EVERYWHERE,
  type Feature,
  FLOAT16,
  feature,
  INT8,
  INT16,
  INT64,
  INTEGERS,
  VULKAN,
} from './dialect.ts';

/** How many scalars, vectors and matrices one array may hold. */
export const MAX_LEAVES = 1 << 28;

/** An opaque type known by its identity. In the IR a counter is a word of a storage buffer. */
export const ATOMIC_UINT: Type = samplerType();

export interface NamedType {
  type: Type;
  feature: Feature;
  /** Vulkan's `sampler` and `texture2D` are ordinary names elsewhere, so a shader may declare them anew. */
  isKeyword: boolean;
}

const explicit = (type: string): Feature => feature(`EXT_shader_explicit_arithmetic_types_${type}`);

/** The scalar's name, the prefix of `vec` and `mat`, and what they stand for. */
const SCALARS: [string, string, BaseType, number, Feature][] = [
  ['float', '', 'float', 32, EVERYWHERE],
  ['int', 'i', 'int', 32, EVERYWHERE],
  ['uint', 'u', 'uint', 32, INTEGERS],
  ['bool', 'b', 'bool', 1, EVERYWHERE],
  ['double', 'd', 'float', 64, DOUBLES],
  ['float16_t', 'f16', 'float', 16, FLOAT16],
  ['int64_t', 'i64', 'int', 64, INT64],
  ['uint64_t', 'u64', 'uint', 64, INT64],
  ['int16_t', 'i16', 'int', 16, INT16],
  ['uint16_t', 'u16', 'uint', 16, INT16],
  ['int8_t', 'i8', 'int', 8, INT8],
  ['uint8_t', 'u8', 'uint', 8, INT8],
  ['float32_t', 'f32', 'float', 32, explicit('float32')],
  ['float64_t', 'f64', 'float', 64, explicit('float64')],
  ['int32_t', 'i32', 'int', 32, explicit('int32')],
  ['uint32_t', 'u32', 'uint', 32, explicit('int32')],
];

const CUBE_ARRAYS = '400 320es ARB_texture_cube_map_array EXT_texture_cube_map_array';
const RECTANGLES = '140 ARB_texture_rectangle';
const ARRAY_TEXTURES = 'EXT_texture_array EXT_gpu_shader4';

/** What follows `sampler`; its dimension; where the float sampler exists; and where the shadow sampler does. */
const SHAPES: [string, ImageDim, string, string?][] = [
  ['1D', '1d', '110', '110'],
  ['2D', '2d', '110 100es', '110 300es EXT_shadow_samplers'],
  ['3D', '3d', '110 300es OES_texture_3D'],
  ['Cube', 'cube', '110 100es', '130 300es EXT_gpu_shader4'],
  ['2DRect', 'rect', RECTANGLES, RECTANGLES],
  ['1DArray', '1d', `130 ${ARRAY_TEXTURES}`, `130 ${ARRAY_TEXTURES}`],
  ['2DArray', '2d', `130 300es ${ARRAY_TEXTURES}`, `130 300es ${ARRAY_TEXTURES}`],
  ['CubeArray', 'cube', CUBE_ARRAYS, CUBE_ARRAYS],
  ['Buffer', 'buffer', '140 320es EXT_texture_buffer EXT_gpu_shader4'],
  ['2DMS', '2d', '150 310es ARB_texture_multisample'],
  ['2DMSArray', '2d', '150 320es ARB_texture_multisample OES_texture_storage_multisample_2d_array'],
];

function addNumericTypes(add: (name: string, type: Type, feature: Feature) => void): void {
  const nonSquare = feature('120 300es');
  for (const [scalar, prefix, base, bits, needs] of SCALARS) {
    add(scalar, numericType(base, bits), needs);
    for (let size = 2; size <= 4; size++) {
      add(`${prefix}vec${size}`, numericType(base, bits, size), needs);
      if (base !== 'float') continue;
      add(`${prefix}mat${size}`, numericType(base, bits, size, size), needs);
      for (let rows = 2; rows <= 4; rows++) {
        add(`${prefix}mat${size}x${rows}`, numericType(base, bits, rows, size), prefix === '' ? nonSquare : needs);
      }
    }
  }
}

function addOpaqueTypes(add: (name: string, type: Type, feature: Feature, isKeyword?: boolean) => void): void {
  const elements = Object.entries({ '': F32, i: I32, u: U32 });
  for (const [shape, dim, versions, shadowVersions] of SHAPES) {
    const info: ImageInfo = { dim, usage: 'combined' };
    if (shape.endsWith('Array')) info.arrayed = true;
    if (shape.includes('MS')) info.multisampled = true;
    const floats = feature(versions);
    const integerVersions = versions
      .replace('110', '130 EXT_gpu_shader4')
      .replace('ARB_texture_rectangle', 'EXT_gpu_shader4');
    const integers = feature(integerVersions.replace('100es', '300es').replace(' OES_texture_3D', ''));
    const inEs = info.multisampled ? '' : (versions.match(/ \d+es.*/)?.[0].replace(/[13]00es.*/, '310es') ?? '');
    const images = feature(`420 ARB_shader_image_load_store${inEs.replace(/ (ARB_\w+|EXT_gpu_shader4)/, '')}`);
    for (const [prefix, element] of elements) {
      add(`${prefix}sampler${shape}`, imageType(element, info), prefix === '' ? floats : integers);
      add(`${prefix}image${shape}`, imageType(element, { ...info, usage: 'storage' }), images);
      add(`${prefix}texture${shape}`, imageType(element, { ...info, usage: 'texture' }), VULKAN, false);
    }
    if (shadowVersions) add(`sampler${shape}Shadow`, imageType(F32, { ...info, depth: true }), feature(shadowVersions));
  }
  for (const [prefix, element] of elements) {
    const info: ImageInfo = { dim: 'subpass', usage: 'storage' };
    add(`${prefix}subpassInput`, imageType(element, info), VULKAN, false);
    add(`${prefix}subpassInputMS`, imageType(element, { ...info, multisampled: true }), VULKAN, false);
  }
  add('samplerExternalOES', imageType(F32, { dim: 'external', usage: 'combined' }), feature('OES_EGL_image_external'));
  add('sampler', samplerType(), VULKAN, false);
  add('samplerShadow', samplerType(true), VULKAN, false);
  add('atomic_uint', ATOMIC_UINT, feature('420 310es ARB_shader_atomic_counters'));
}

export const namedTypes = lazy(() => {
  const types = new Map<string, NamedType>();
  const add = (name: string, type: Type, feature: Feature, isKeyword = true): void => {
    types.set(name, { type, feature, isKeyword });
  };
  add('void', VOID, EVERYWHERE);
  addNumericTypes(add);
  addOpaqueTypes(add);
  return types;
});

export function typeNamed(name: string): Type {
  return namedTypes().get(name)!.type;
}

const namesOfTypes = lazy(() => new Map([...namedTypes()].reverse().map(([name, { type }]) => [type, name])));

export function typeName(type: Type): string {
  let sizes = '';
  let inner = type;
  for (; inner.kind === 'array'; inner = inner.element) sizes += `[${inner.length || ''}]`;
  if (inner.kind === 'pointer') inner = inner.pointee;
  return (inner.kind === 'struct' ? inner.name || 'struct' : namesOfTypes().get(inner)) + sizes;
}

/** `a 'vec2'` or `an 'int'`, for messages. */
export function aType(type: Type): string {
  const name = typeName(type);
  return `${/^[aeio]/i.test(name) ? 'an' : 'a'} '${name}'`;
}

/** Where the scalars of a numeric type exist. */
export function featureOfType(type: Type): Feature {
  return SCALARS.find(([, , base, bits]) => base === type.base && bits === type.bits)?.[4] ?? EVERYWHERE;
}

export function equalTypes(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind !== 'array' || b.kind !== 'array') return false;
  return a.length === b.length && a.specLength === b.specLength && equalTypes(a.element, b.element);
}

/** Whether two shaders of one program declare the same type: structs count by their names and members. */
export function matchingTypes(a: Type, b: Type): boolean {
  if (a.kind === 'array' && b.kind === 'array') {
    return a.length === b.length && a.stride === b.stride && matchingTypes(a.element, b.element);
  }
  if (a.kind !== 'struct' || b.kind !== 'struct') return a.kind === b.kind && typeName(a) === typeName(b);
  return (
    a.name === b.name &&
    a.members.length === b.members.length &&
    a.members.every(({ name, type, offset, rowMajor, qualifiers }, i) => {
      const other = b.members[i];
      const isPlacedAlike =
        offset === other.offset && rowMajor === other.rowMajor && qualifiers.component === other.qualifiers.component;
      return name === other.name && isPlacedAlike && matchingTypes(type, other.type);
    })
  );
}

export const isScalar = (type: Type): boolean => type.kind === 'numeric' && type.components === 1;
export const isInteger = (type: Type): boolean => type.kind === 'numeric' && type.base !== 'float' && type.bits > 1;
export const isOpaque = (type: Type): boolean => type.kind === 'image' || type.kind === 'sampler';
export const isUnsized = (type: Type): boolean => type.kind === 'array' && type.length === 0;
export const isStorageImage = (type: Type): boolean => type.kind === 'image' && type.image.usage === 'storage';

/** Whether `test` holds for the type, or for a member or element at any depth. */
export function contains(type: Type, test: (part: Type) => boolean): boolean {
  if (test(type)) return true;
  if (type.kind === 'array') return contains(type.element, test);
  return type.kind === 'struct' && type.members.some((member) => contains(member.type, test));
}

/** Arrays like those of `type`, of another innermost element. */
export function withElement(type: Type, element: Type, stride = 0): Type {
  if (type.kind !== 'array') return element;
  return arrayType(
    withElement(type.element, element, stride),
    type.length,
    stride * leafCount(type.element),
    type.specLength,
  );
}

const CONVERSIONS = feature('120 EXT_shader_implicit_conversions');
const INT_TO_UINT = feature('400 ARB_gpu_shader5 EXT_shader_implicit_conversions');
const UINT_TO_INT64 = explicit('int64');

export const NO_CONVERSION = 100;

/** How far an implicit conversion of scalars goes: 0 for none needed, then 1 for a promotion, up to `NO_CONVERSION`. */
export function scalarConversionCost(dialect: Dialect, from: Type, to: Type): number {
  if (from.base === to.base && from.bits === to.bits) return 0;
  if (from.base === 'bool' || to.base === 'bool' || from.bits > to.bits) return NO_CONVERSION;
  const isPlain = from.bits === 32 && to.bits === 32;
  if (isPlain && !dialect.has(CONVERSIONS)) return NO_CONVERSION;
  if (from.base === to.base) return to.bits === 32 || (from.base === 'float' && from.bits === 32) ? 1 : 2;
  if (from.base === 'float') return NO_CONVERSION;
  if (to.base === 'float') return to.bits === 64 ? 5 : 4;
  if (from.bits < to.bits) {
    return from.base === 'int' || from.bits < 32 || dialect.has(UINT_TO_INT64) ? 3 : NO_CONVERSION;
  }
  if (from.base === 'uint') return NO_CONVERSION;
  // An int is as far from a uint as from a float.
  return !isPlain ? 2 : dialect.has(INT_TO_UINT) ? 4 : NO_CONVERSION;
}

export function conversionCost(dialect: Dialect, from: Type, to: Type): number {
  if (from.kind !== 'numeric' || to.kind !== 'numeric') return equalTypes(from, to) ? 0 : NO_CONVERSION;
  if (from.components !== to.components || from.columns !== to.columns) return NO_CONVERSION;
  return scalarConversionCost(dialect, from, to);
}

/** To end a message about numbers of two kinds, in the versions where that is the likely fault. */
export function conversionHint(dialect: Dialect): string {
  return dialect.has(CONVERSIONS) ? '' : `: ${dialect.name} converts nothing by itself`;
}
