/** Entry points: their inputs and outputs, their workgroup size, and what they may use. */
import type { Qualifiers, Stage } from '../../../../ir/attributes.ts';
import { type Attribute, type Declaration, Phase } from '../syntax/tree.ts';
import { ABSTRACT_INT, BOOL, commonScalar, Domain, F32, shaped, U32, type WgslType } from '../types.ts';
import { chooseName, integerOf } from './attributes.ts';
import type { Checker } from './checker.ts';
import { checkValue } from './expressions.ts';

export const IO_ATTRIBUTES = ['builtin', 'location', 'blend_src', 'interpolate', 'invariant'];

const MAX_CLIP_DISTANCES = 8;

type Side = `${Stage} ${'input' | 'output'}`;

interface BuiltinValue {
  /** The IR's name for it. */
  readonly name: string;
  /** Null for the array of clip distances. */
  readonly type: WgslType | null;
  readonly sides: readonly Side[];
  readonly extension?: string;
}

const computeInput = (name: string, width: number, extension?: string): BuiltinValue => ({
  name,
  type: shaped(U32, width),
  sides: ['compute input'],
  extension,
});

const subgroupInput = (name: string): BuiltinValue => ({
  name,
  type: U32,
  sides: ['compute input', 'fragment input'],
  extension: 'subgroups',
});

/** The two linear indices are computed from the ids that they name here. */
export const BUILTIN_VALUES = new Map<string, BuiltinValue>([
  ['vertex_index', { name: 'VertexIndex', type: U32, sides: ['vertex input'] }],
  ['instance_index', { name: 'InstanceIndex', type: U32, sides: ['vertex input'] }],
  ['position', { name: 'Position', type: shaped(F32, 4), sides: ['vertex output', 'fragment input'] }],
  ['clip_distances', { name: 'ClipDistance', type: null, sides: ['vertex output'], extension: 'clip_distances' }],
  ['front_facing', { name: 'FrontFacing', type: BOOL, sides: ['fragment input'] }],
  ['frag_depth', { name: 'FragDepth', type: F32, sides: ['fragment output'] }],
  ['sample_index', { name: 'SampleId', type: U32, sides: ['fragment input'] }],
  ['sample_mask', { name: 'SampleMask', type: U32, sides: ['fragment input', 'fragment output'] }],
  ['primitive_index', { name: 'PrimitiveId', type: U32, sides: ['fragment input'], extension: 'primitive_index' }],
  ['local_invocation_id', computeInput('LocalInvocationId', 3)],
  ['local_invocation_index', computeInput('LocalInvocationIndex', 1)],
  ['global_invocation_id', computeInput('GlobalInvocationId', 3)],
  ['global_invocation_index', computeInput('GlobalInvocationId', 1)],
  ['workgroup_id', computeInput('WorkgroupId', 3)],
  ['workgroup_index', computeInput('WorkgroupId', 1)],
  ['num_workgroups', computeInput('NumWorkgroups', 3)],
  ['subgroup_id', computeInput('SubgroupId', 1, 'subgroups')],
  ['num_subgroups', computeInput('NumSubgroups', 1, 'subgroups')],
  ['subgroup_size', subgroupInput('SubgroupSize')],
  ['subgroup_invocation_id', subgroupInput('SubgroupLocalInvocationId')],
]);

const BUILTIN_NAMES = [...BUILTIN_VALUES.keys()];

/** Reads the attributes of a member, a parameter or a result whose type is known. */
export function checkIoAttributes(c: Checker, item: Declaration): void {
  const qualifiers: Qualifiers = {};
  const type = item.type!;
  item.qualifiers = qualifiers;
  for (const attribute of item.attributes) {
    const needs = (other: string): void => {
      if (item.attribute(other) === undefined) c.fail(attribute, `'@${attribute.name}' needs '@${other}' beside it`);
    };
    switch (attribute.name) {
      case 'builtin':
        checkBuiltinValue(c, item, attribute);
        break;
      case 'location':
        if (!type.isOf(Domain.Number)) {
          c.fail(attribute, `a location holds a number or a vector of numbers, not ${type.name}`);
        }
        if (item.attribute('builtin')) c.fail(attribute, 'a built-in value has no location');
        qualifiers.location = integerOf(c, attribute);
        break;
      case 'blend_src':
        c.requireExtension(attribute, 'dual_source_blending', "'@blend_src'");
        needs('location');
        if (item.kind !== 'member') c.fail(attribute, "'@blend_src' can only stand on a member");
        qualifiers.index = integerOf(c, attribute, 0, 1);
        break;
      case 'interpolate':
        needs('location');
        Object.assign(qualifiers, interpolationOf(c, attribute, type));
        break;
      case 'invariant':
        if (item.attribute('builtin')?.args[0].word.text !== 'position') {
          c.fail(attribute, "only the position can be '@invariant'");
        }
        qualifiers.invariant = true;
    }
  }
}

function checkBuiltinValue(c: Checker, item: Declaration, attribute: Attribute): void {
  const [name, depthMode] = attribute.args;
  item.builtin = chooseName(c, name, 'built-in value', BUILTIN_NAMES);
  const { type: wanted, extension } = BUILTIN_VALUES.get(item.builtin)!;
  const type = item.type!;
  if (extension !== undefined) c.requireExtension(name, extension, `'${item.builtin}'`);
  const isDistances =
    type.kind === 'array' && type.element === F32 && type.length > 0 && type.length <= MAX_CLIP_DISTANCES;
  if (wanted === null ? !isDistances : type !== wanted) {
    c.fail(
      name,
      `'${item.builtin}' must be ${wanted?.name ?? `an array of 1 to ${MAX_CLIP_DISTANCES} f32`}, but is ${type.name}`,
    );
  }
  if (depthMode === undefined) return;
  if (item.builtin !== 'frag_depth') c.fail(depthMode, "only 'frag_depth' takes a second argument");
  chooseName(c, depthMode, 'depth mode', ['less', 'greater']);
}

function interpolationOf(c: Checker, attribute: Attribute, type: WgslType): Qualifiers {
  const [kindName, samplingName] = attribute.args;
  const kind = chooseName(c, kindName, 'interpolation', ['perspective', 'linear', 'flat']);
  if (kind !== 'flat' && type.domain & Domain.Integer) c.fail(attribute, "integers can only be interpolated 'flat'");
  const samplings = kind === 'flat' ? ['first', 'either'] : ['center', 'centroid', 'sample'];
  const sampling = samplingName && chooseName(c, samplingName, `${kind} sampling`, samplings);
  return {
    ...(kind === 'flat' && { flat: true }),
    ...(kind === 'linear' && { noPerspective: true }),
    ...(sampling === 'centroid' && { centroid: true }),
    ...(sampling === 'sample' && { sample: true }),
    ...(sampling === 'either' && { eitherVertex: true }),
  };
}

/** No two may share a location, but for the two sources of a blend. */
export function checkLocations(c: Checker, items: readonly Declaration[]): void {
  const taken = new Set<number>();
  const located = items.filter(({ qualifiers }) => qualifiers?.location !== undefined);
  const blended = located.find(({ qualifiers }) => qualifiers!.index !== undefined);
  for (const item of located) {
    const { location = 0, index } = item.qualifiers!;
    if (blended !== undefined && (located.length !== 2 || location !== 0 || index === undefined)) {
      c.fail(item, "with '@blend_src', there must be just two outputs, both at location 0, with sources 0 and 1");
    }
    if (blended !== undefined && item.type !== blended.type) {
      c.fail(item, 'the two sources of a blend must have one type');
    }
    if (taken.has(location + (index ?? 0))) c.fail(item.attribute('location')!, `location ${location} is used twice`);
    taken.add(location + (index ?? 0));
  }
}

/** A parameter or a result itself, or the members of its struct. */
export function ioItems(declaration: Declaration): readonly Declaration[] {
  return declaration.type!.kind === 'struct' ? declaration.type!.members : [declaration];
}

function checkSide(c: Checker, fn: Declaration, declarations: readonly Declaration[], side: Side): Set<string> {
  const builtins = new Set<string>();
  for (const { type, attributes } of declarations) {
    if (type!.kind === 'struct' && attributes.length > 0) {
      c.fail(attributes[0], 'the members of a struct take the attributes');
    }
  }
  const items = ([] as Declaration[]).concat(...declarations.map(ioItems));
  const refuse = (item: Declaration, message: string): never =>
    c.fail(
      item.span > 0 ? item : fn,
      message,
      item.kind === 'member' ? [{ span: fn.span, message: `as a ${side} of '${fn.name}'` }] : [],
    );
  for (const item of items) {
    const { builtin, qualifiers } = item;
    if (builtin !== '') {
      if (!BUILTIN_VALUES.get(builtin)!.sides.includes(side)) refuse(item, `'${builtin}' cannot be a ${side}`);
      if (builtins.has(builtin)) refuse(item, `'${builtin}' is used twice`);
      builtins.add(builtin);
    } else if (qualifiers?.location === undefined) refuse(item, `a ${side} needs '@location' or '@builtin'`);
    else if (fn.stage === 'compute') refuse(item, 'a compute shader has no locations');
    else if (qualifiers.index !== undefined && side !== 'fragment output') {
      refuse(item, `a ${side} cannot have '@blend_src'`);
    } else if (
      (side === 'vertex output' || side === 'fragment input') &&
      item.type!.domain & Domain.Integer &&
      !qualifiers.flat
    ) {
      refuse(item, `an integer ${side} needs '@interpolate(flat)'`);
    }
  }
  checkLocations(c, items);
  return builtins;
}

export function checkSignature(c: Checker, fn: Declaration): void {
  const stage = fn.stage!;
  if (stage === 'compute' && fn.result !== null) c.fail(fn.result, 'a compute shader returns nothing');
  checkSide(c, fn, fn.children, `${stage} input`);
  const outputs = checkSide(c, fn, fn.result === null ? [] : [fn.result], `${stage} output`);
  if (stage === 'vertex' && !outputs.has('position')) c.fail(fn, "a vertex shader must return '@builtin(position)'");
}

export function checkWorkgroupSize(c: Checker, fn: Declaration): void {
  const attribute = fn.attribute('workgroup_size');
  if (attribute === undefined) {
    if (fn.stage === 'compute') c.fail(fn, "a compute shader needs '@workgroup_size'");
    return;
  }
  if (fn.stage !== 'compute') c.fail(attribute, "only a compute shader has a '@workgroup_size'");
  let common = ABSTRACT_INT;
  for (const size of attribute.args) {
    const type = checkValue(c, size);
    const scalar = type.kind === 'scalar' ? commonScalar(common, type, Domain.Integer) : null;
    common = scalar ?? c.fail(size, 'the sizes of a workgroup must be all i32 or all u32');
    c.requirePhase(size, Phase.Override, 'the size of a workgroup');
  }
  let total = 1;
  for (const size of attribute.args) {
    c.coerce(size, common);
    c.makeConcrete(size);
    total *= (size.constant?.[0] as number | undefined) ?? 1;
    if (total < 1) c.fail(size, 'the size of a workgroup must be at least 1');
    if (total > 0x7fff_ffff) c.fail(size, 'the number of invocations in a workgroup does not fit i32');
  }
}

/** The rules on all that an entry point reaches. */
export function checkReach(c: Checker, fn: Declaration): void {
  const { barred, touches } = fn.facts!;
  const reason = barred?.get(fn.stage!);
  if (reason !== undefined) {
    c.fail(reason, `${reason.message} cannot be used in a ${fn.stage} shader`, [
      { span: fn.span, message: `'${fn.name}' reaches it` },
    ]);
  }
  const slots = new Map<string, Declaration>();
  for (const variable of touches.keys()) {
    const { set, binding } = variable.qualifiers ?? {};
    if (binding === undefined && variable.space !== 'immediate') continue;
    const slot = binding === undefined ? 'the immediate data' : `group ${set}, binding ${binding}`;
    const other = slots.get(slot);
    if (other !== undefined) {
      c.fail(variable, `'${fn.name}' uses both '${other.name}' and '${variable.name}' as ${slot}`);
    }
    slots.set(slot, variable);
  }
}
