/**
 * Makes inputs and outputs what WGSL has: scalars and vectors, one to a location, that only the entry function names.
 * Any other becomes a temporary, which is filled when the entry function starts or handed on when it returns.
 *
 *     layout(location = 2) in mat2 m;    →    @location(2) m_0: vec2f, @location(3) m_1: vec2f
 *                                             var m = mat2x2f(m_0, m_1);
 *
 * Blocks must be split first, and halts lowered.
 */
import { isUsedIn } from '../../analysis/resource-use.ts';
import type { Qualifiers } from '../../ir/attributes.ts';
import { Builder } from '../../ir/builder.ts';
import { exitsOf, startOf } from '../../ir/cursor.ts';
import type { Value } from '../../ir/instr.ts';
import { type EntryPoint, type Func, type Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { swizzleOfMask } from '../../ir/swizzle.ts';
import { childCount, childType, leafCount, type Type, U32, vectorOf, withoutArrays } from '../../ir/types.ts';
import { callsOf } from '../../ir/walk.ts';
import { usesThrough } from '../scatter.ts';
import { adaptBuiltin, addPosition, checkStage } from './builtins.ts';

/** Gives the entry point a function that nothing else starts at or calls. */
function ownFunction(module: Module, entry: EntryPoint): boolean {
  const isShared = module.entryPoints.some((other) => other !== entry && other.fn === entry.fn);
  const calls = (caller: Func): boolean => callsOf(caller).some(({ callee }) => callee === entry.fn);
  if (!isShared && (module.entryPoints.length === 1 || !module.functions.some(calls))) return false;
  const fn = module.addFunction(entry.name);
  new Builder(fn).call(entry.fn, []);
  entry.fn = fn;
  return true;
}

/** Integers cannot be interpolated, and WGSL wants that said on both sides. */
function markFlat({ stage }: EntryPoint, variable: Variable): boolean {
  const { qualifiers, mode, type } = variable;
  if (qualifiers.builtin || qualifiers.flat || withoutArrays(type).base === 'float') return false;
  if ((stage === 'vertex') !== (mode === 'shader_out')) return false;
  variable.qualifiers = { ...qualifiers, flat: true };
  return true;
}

function isDeclarable({ type, qualifiers }: Variable): boolean {
  return qualifiers.builtin === 'ClipDistance' || (type.columns === 1 && qualifiers.component === undefined);
}

const placeOf = ({ mode, qualifiers: { location, index = 0, builtin } }: Variable, slot = 0): string =>
  `${mode} ${builtin ?? location! + slot} ${index}`;

/** The variables that take the place of an entry point's temporaries, and the code that copies between them. */
class Ports {
  readonly ports: Variable[] = [];
  /** Several variables that name components share the port of their location. */
  private readonly packed = new Map<string, Variable>();
  readonly packedPlaces = new Set<string>();

  constructor(
    private readonly module: Module,
    entry: EntryPoint,
  ) {
    for (const variable of entry.interface) {
      if (variable.qualifiers.component === undefined) continue;
      for (let slot = 0; slot < leafCount(variable.type); slot++) this.packedPlaces.add(placeOf(variable, slot));
    }
  }

  private portFor(variable: Variable, name: string, type: Type, slot: number): Variable {
    const { component, ...rest } = variable.qualifiers;
    const qualifiers: Qualifiers = rest.location === undefined ? rest : { ...rest, location: rest.location + slot };
    if (name !== variable.name) qualifiers.standsFor = variable.name;
    const place = placeOf(variable, slot);
    const declared = this.packedPlaces.has(place) ? vectorOf(type, 4) : rest.builtin === 'SampleMask' ? U32 : type;
    let port = this.packed.get(place);
    // A second port of another type is refused later, as a clash.
    if (port?.type !== declared) {
      port = new Variable(this.module, name, declared, variable.mode, qualifiers);
      this.packed.set(place, port);
      this.ports.push(port);
    }
    return port;
  }

  /** Copies between `place`, a part of the temporary, and its ports. */
  connect(b: Builder, variable: Variable, place = variable.deref, name = variable.name, slot = { next: 0 }): void {
    const { type } = place;
    const { builtin, component = 0 } = variable.qualifiers;
    const isInput = variable.mode !== 'shader_out';
    const portOf = (partName: string, part: Type): Variable => this.portFor(variable, partName, part, slot.next++);
    const maskOf = (part: Type): number => ((1 << part.components) - 1) << component;
    const read = (partName: string, part: Type): Value =>
      b.swizzle(b.load(portOf(partName, part)), swizzleOfMask(maskOf(part)));
    const write = (partName: string, value: Value): void => {
      const port = portOf(partName, value.type);
      const mask = maskOf(value.type);
      const isWhole = port.type.components === value.type.components;
      b.store(port, isWhole ? value : b.insert(b.undef(port.type), swizzleOfMask(mask), value), mask);
    };

    if (builtin === 'ClipDistance') b.copy(portOf(name, type), place);
    else if (type.kind === 'array') {
      // WebGPU has at most 32 samples, which the first word of a mask holds.
      const count = builtin === undefined ? childCount(type) : 1;
      for (let i = 0; i < count; i++) {
        this.connect(b, variable, b.element(place, i), builtin ? name : `${name}_${i}`, slot);
      }
    } else if (type.columns === 1) {
      if (isInput) b.store(place, read(name, type));
      else write(name, b.load(place));
    } else if (isInput) {
      b.store(place, b.mat(Array.from({ length: type.columns }, (_, i) => read(`${name}_${i}`, childType(type)))));
    } else for (const [i, column] of b.columns(b.load(place)).entries()) write(`${name}_${i}`, column);
  }
}

/** Connects the variables that cannot stay as they are to new ones, and returns them. */
function connectTemporaries(module: Module, entry: EntryPoint): Set<Variable> {
  const { fn } = entry;
  const ports = new Ports(module, entry);
  const others = new Set(module.functions.filter((other) => other !== fn));
  const mustMove = (variable: Variable): boolean =>
    !isDeclarable(variable) ||
    ports.packedPlaces.has(placeOf(variable)) ||
    isUsedIn(variable, others) ||
    usesThrough(variable.deref).some(({ user }) => user.op === Op.call);
  const moved = new Set(entry.interface.filter(mustMove));
  if (moved.size === 0) return moved;

  const b = new Builder(fn);
  const start = new Builder(fn).at(startOf(fn.start));
  const exits = exitsOf(fn.body);
  const declared = entry.interface.flatMap((variable) => {
    if (!moved.has(variable)) return [variable];
    const known = ports.ports.length;
    if (variable.mode !== 'shader_out') ports.connect(start, variable);
    else for (const exit of exits) ports.connect(b.at(exit), variable);
    return ports.ports.slice(known);
  });
  entry.interface = declared;
  module.variables.push(...ports.ports);
  fn.invalidate('controlFlow');
  return moved;
}

/** A temporary that one function uses becomes a local of that. */
function makeTemporaries(module: Module, variables: Set<Variable>): void {
  for (const variable of variables) {
    const [owner, other] = new Set(variable.deref.uses().map(({ block }) => block.list.fn));
    const isLocal = owner !== undefined && other === undefined;
    variable.qualifiers = {};
    variable.mode = isLocal ? 'function_temp' : 'shader_temp';
    if (isLocal) owner.locals.push(variable);
  }
  module.variables = module.variables.filter(({ mode }) => mode !== 'function_temp');
}

/** Desktop OpenGL lets attributes alias, and blends two sources beside other outputs. */
function checkLocations(module: Module, entry: EntryPoint): void {
  const holders = new Map<string, Variable>();
  const placed = entry.interface.filter(({ qualifiers }) => qualifiers.builtin === undefined);
  if (entry.stage === 'compute' && placed.length > 0) {
    throw module.error('a compute shader of WGSL has only built-in inputs', placed[0].deref);
  }
  const isDualSource = placed.some(({ qualifiers }) => qualifiers.index === 1);
  for (const variable of placed) {
    const { name, deref } = variable;
    const place = placeOf(variable);
    const other = holders.get(place);
    if (other !== undefined) throw module.error(`WGSL cannot give '${other.name}' and '${name}' one location`, deref);
    holders.set(place, variable);
  }
  const outputs = placed.filter(({ mode }) => mode === 'shader_out');
  if (isDualSource && (outputs.length !== 2 || outputs.some(({ qualifiers }) => qualifiers.location !== 0))) {
    throw module.error('WGSL blends two sources only if they are the only outputs, at location 0', outputs[0]?.deref);
  }
}

export function legalizeVaryings(module: Module): boolean {
  const changes: boolean[] = [];
  const temporaries = new Set<Variable>();
  for (const entry of module.entryPoints) {
    checkStage(module, entry);
    changes.push(ownFunction(module, entry), addPosition(module, entry));
    for (const variable of entry.interface) {
      changes.push(adaptBuiltin(module, entry, variable), markFlat(entry, variable));
    }
  }
  for (const entry of module.entryPoints) for (const moved of connectTemporaries(module, entry)) temporaries.add(moved);
  if (temporaries.size > 0) makeTemporaries(module, temporaries);
  for (const entry of module.entryPoints) checkLocations(module, entry);
  return temporaries.size > 0 || changes.includes(true);
}
