/** Turns the names of types into types. */

import { MAX_TYPE_DEPTH, MAX_TYPE_MEMBERS } from '../../../../ir/limits.ts';
import { WEBGPU_FORMATS } from '../../../../ir/texel-formats.ts';
import type { ImageDim, ImageInfo } from '../../../../ir/types.ts';
import { didYouMean } from '../../../source/suggest.ts';
import { Expr, type Expression, Phase } from '../syntax/tree.ts';
import {
  type AccessMode,
  type AddressSpace,
  arrayOf,
  atomicOf,
  BOOL,
  Domain,
  F16,
  F32,
  Holds,
  I32,
  opaqueType,
  pointerTo,
  shaped,
  U32,
  type WgslType,
} from '../types.ts';
import type { Checker } from './checker.ts';
import { checkValue } from './expressions.ts';

const MAX_TYPE_BYTES = 0xffff_ffff;

export const SAMPLER = opaqueType('sampler', 'sampler');
export const COMPARISON_SAMPLER = opaqueType('sampler', 'sampler_comparison');

const ADDRESS_SPACES: readonly AddressSpace[] = ['function', 'private', 'workgroup', 'uniform', 'storage', 'immediate'];
const ACCESS_MODES: readonly AccessMode[] = ['read', 'write', 'read_write'];

/** The IR's name for each texel format. */
const TEXEL_FORMATS = new Map([...WEBGPU_FORMATS].map(([name, wgslName]) => [wgslName, name]));
const TEXEL_FORMAT_NAMES = [...TEXEL_FORMATS.keys()];

/** Makes a type from its template arguments. */
type Generator = (c: Checker, node: Expression) => WgslType;

/** The predeclared names that are types by themselves. */
const PLAIN_TYPES = new Map<string, WgslType>(
  [BOOL, I32, U32, F32, F16, SAMPLER, COMPARISON_SAMPLER].map((type) => [type.name, type]),
);

const GENERATORS = new Map<string, Generator>([
  ['array', arrayNamed],
  ['atomic', (c, node) => atomicOf(scalarArgument(c, node, Domain.ConcreteInteger, 'i32 or u32'))],
  ['ptr', pointerNamed],
]);

/** The shape of `vec3` and its kin, which constructors may use without a template list. */
export const SHAPES = new Map<string, WgslType>();

for (let columns = 1; columns <= 4; columns++) {
  for (let width = 2; width <= 4; width++) {
    const isVector = columns === 1;
    const name = isVector ? `vec${width}` : `mat${columns}x${width}`;
    const [domain, wanted] = isVector ? [Domain.Any, 'a scalar type'] : [Domain.Float, 'f32 or f16'];
    SHAPES.set(name, shaped(F32, width, columns));
    GENERATORS.set(name, (c, node) => shaped(scalarArgument(c, node, domain, wanted), width, columns));
    for (const [suffix, scalar] of Object.entries(isVector ? { f: F32, h: F16, i: I32, u: U32 } : { f: F32, h: F16 })) {
      PLAIN_TYPES.set(name + suffix, shaped(scalar, width, columns));
    }
  }
}

for (const shape of ['1d', '2d', '2d_array', '3d', 'cube', 'cube_array', 'multisampled_2d']) {
  const multisampled = shape === 'multisampled_2d';
  const image: ImageInfo = { dim: multisampled ? '2d' : (shape.split('_')[0] as ImageDim), usage: 'texture' };
  if (shape.endsWith('array')) image.arrayed = true;
  if (multisampled) image.multisampled = true;
  GENERATORS.set(`texture_${shape}`, (c, node) => {
    const element = scalarArgument(c, node, Domain.F32 | Domain.ConcreteInteger, 'f32, i32 or u32');
    return textureOf(`texture_${shape}<${element.name}>`, element, image);
  });
  if (image.dim === '2d' || image.dim === 'cube') {
    const name = `texture_depth_${shape}`;
    PLAIN_TYPES.set(name, textureOf(name, F32, { ...image, depth: true }));
  }
  if (image.dim !== 'cube' && !multisampled) {
    GENERATORS.set(`texture_storage_${shape}`, (c, node) => storageTextureNamed(c, node, image));
  }
}
PLAIN_TYPES.set('texture_external', textureOf('texture_external', F32, { dim: 'external', usage: 'texture' }));

export function predeclaredTypeNames(): string[] {
  return [...PLAIN_TYPES.keys(), ...GENERATORS.keys()];
}

export function isPredeclaredType(name: string): boolean {
  return PLAIN_TYPES.has(name) || GENERATORS.has(name);
}

/** @param node A name, or a call whose callee is meant. */
export function typeNamed(c: Checker, node: Expression): WgslType {
  const { text } = node.word;
  const declaration = c.lookUp(node);
  if (declaration !== null && declaration.kind !== 'struct' && declaration.kind !== 'alias') {
    c.fail(node, `'${text}' is not a type`, [{ span: declaration.span, message: 'it is declared here' }]);
  }
  const type = declaration?.type ?? PLAIN_TYPES.get(text);
  if (type === undefined) return (GENERATORS.get(text) ?? c.unknown(node, 'type', predeclaredTypeNames()))(c, node);
  if (node.template.length > 0) c.fail(node, `'${text}' takes no template arguments`);
  if (type.scalar === F16) c.requireExtension(node, 'f16', `'${text}'`);
  return type;
}

export function typeArgument(c: Checker, node: Expression): WgslType {
  return node.kind === Expr.Name ? typeNamed(c, node) : c.fail(node, 'expected a type');
}

function templateArguments(c: Checker, node: Expression, least: number, most = least): readonly Expression[] {
  const { length } = node.template;
  if (length >= least && length <= most) return node.template;
  const count = least === most ? least : `${least} or ${most}`;
  return c.fail(node, `'${node.word.text}' takes ${count} template argument${most > 1 ? 's' : ''}, not ${length}`);
}

function scalarArgument(c: Checker, node: Expression, domain: Domain, wanted: string): WgslType {
  const [argument] = templateArguments(c, node, 1);
  const type = typeArgument(c, argument);
  if (type.kind === 'scalar' && type.isOf(domain)) return type;
  return c.fail(argument, `'${node.word.text}' holds ${wanted}, not ${type.name}`);
}

/** One of some predeclared words, which any declaration of the same name hides. */
function enumerant<Name extends string>(c: Checker, node: Expression, what: string, names: readonly Name[]): Name {
  if (node.kind !== Expr.Name || node.template.length > 0) c.fail(node, `expected ${what}`);
  const name = node.word.text as Name;
  if (c.lookUp(node) !== null) c.fail(node, `'${name}' is not ${what} here, since a declaration has that name`);
  return names.includes(name) ? name : c.fail(node, `'${name}' is not ${what}${didYouMean(name, names)}`);
}

export function addressSpaceNamed(c: Checker, node: Expression): AddressSpace {
  return enumerant(c, node, 'an address space', ADDRESS_SPACES);
}

/** The access mode that is written, or else the default of the address space. */
export function accessModeNamed(c: Checker, node: Expression | undefined, space: AddressSpace): AccessMode {
  if (node === undefined) {
    return space === 'function' || space === 'private' || space === 'workgroup' ? 'read_write' : 'read';
  }
  const access = enumerant(c, node, 'an access mode', ACCESS_MODES);
  if (space !== 'storage') c.fail(node, "only the 'storage' address space takes an access mode");
  if (access === 'write') c.fail(node, "the access mode of storage is 'read' or 'read_write'");
  return access;
}

/** Fails unless memory in `space` can hold the type. */
export function checkStorable(
  c: Checker,
  at: { span: number },
  type: WgslType,
  space: AddressSpace,
  access: AccessMode,
): void {
  const refuse = (why: string): never => c.fail(at, `${type.name} cannot be in the '${space}' address space: ${why}`);
  const { holds } = type;
  const isShared = space === 'uniform' || space === 'storage' || space === 'immediate';
  if (holds & Holds.Opaque) refuse('pointers, textures and samplers are not stored in memory');
  if (holds & Holds.Bool && isShared) refuse('bool has no layout that the host could share');
  if (holds & Holds.RuntimeArray && space !== 'storage') refuse("an array without a size needs 'storage'");
  if (holds & Holds.OverrideArray && space !== 'workgroup') refuse("an array sized by an override needs 'workgroup'");
  if (holds & Holds.Array && space === 'immediate') refuse('immediate data holds no arrays');
  if (holds & Holds.Atomic && space !== 'workgroup' && (space !== 'storage' || access !== 'read_write')) {
    refuse("atomics need 'workgroup', or 'storage' with 'read_write'");
  }
}

export function checkTypeLimits(c: Checker, at: { span: number }, type: WgslType): WgslType {
  if (type.depth > MAX_TYPE_DEPTH) c.fail(at, `this type is nested more than ${MAX_TYPE_DEPTH} deep`);
  if (type.memberCount > MAX_TYPE_MEMBERS) c.fail(at, `this struct has over ${MAX_TYPE_MEMBERS} members in all`);
  if (type.size > MAX_TYPE_BYTES) c.fail(at, `this type takes more than ${MAX_TYPE_BYTES} bytes`);
  return type;
}

function arrayNamed(c: Checker, node: Expression): WgslType {
  const [elementName, count] = templateArguments(c, node, 1, 2);
  const element = typeArgument(c, elementName);
  if (element.holds & (Holds.Opaque | Holds.RuntimeArray | Holds.OverrideArray)) {
    c.fail(elementName, `${element.name} cannot be the element of an array, since it has no fixed size`);
  }
  if (count === undefined) return checkTypeLimits(c, node, arrayOf(element, 0));
  const countType = checkValue(c, count);
  if (countType.kind !== 'scalar' || !countType.isOf(Domain.Integer)) {
    c.fail(count, `the size of an array must be an integer, but is ${countType.name}`);
  }
  c.requirePhase(count, Phase.Override, 'the size of an array');
  c.makeConcrete(count);
  if (count.constant === null) return checkTypeLimits(c, node, arrayOf(element, 0, count));
  const length = count.constant[0] as number;
  if (length < 1) c.fail(count, `the size of an array must be at least 1, but is ${length}`);
  return checkTypeLimits(c, node, arrayOf(element, length));
}

function pointerNamed(c: Checker, node: Expression): WgslType {
  const [spaceName, elementName, accessName] = templateArguments(c, node, 2, 3);
  const space = addressSpaceNamed(c, spaceName);
  const element = typeArgument(c, elementName);
  const access = accessModeNamed(c, accessName, space);
  checkStorable(c, elementName, element, space, access);
  return pointerTo(element, space, access);
}

function textureOf(name: string, element: WgslType, image: ImageInfo, access: AccessMode = 'read'): WgslType {
  const type = opaqueType('texture', name);
  type.element = element;
  type.image = image;
  type.access = access;
  return type;
}

function storageTextureNamed(c: Checker, node: Expression, image: ImageInfo): WgslType {
  const [formatName, accessName] = templateArguments(c, node, 2);
  const format = enumerant(c, formatName, 'a texel format', TEXEL_FORMAT_NAMES);
  const access = enumerant(c, accessName, 'an access mode', ACCESS_MODES);
  const element = format.endsWith('uint') ? U32 : format.endsWith('sint') ? I32 : F32;
  const storage: ImageInfo = { ...image, usage: 'storage', format: TEXEL_FORMATS.get(format) };
  return textureOf(`${node.word.text}<${format}, ${access}>`, element, storage, access);
}
