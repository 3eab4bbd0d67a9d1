/** Access chains, loads, stores, copies and atomics. */
import { Access, type Attributes, SCOPES, type Scope } from '../../../ir/attributes.ts';
import { type Deref, Flag, type Instr, type Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { broadcast, fullMask } from '../../../ir/swizzle.ts';
import { I32, pointerType, scalarOf, type Type, withoutArrays } from '../../../ir/types.ts';
import { hasWildcard } from '../../../passes/lower/copies.ts';
import { initializerAt } from '../../../passes/opt/constant-folding.ts';
import { MemoryAccess, Spv } from '../grammar.generated.ts';
import { ATOMICS } from '../tables.ts';
import { Derivation, type Emitter } from './emitter.ts';

const ATOMIC_OPCODES = new Map(ATOMICS.map(([opcode, atomic]) => [atomic, opcode]));

function index(w: Emitter, value: number): number {
  return w.constant(w.module.scalar(I32, value));
}

/** Optimising can make a constant of an index that is out of range, and a negative one is invalid even if it is never used. */
function elementIndex(w: Emitter, value: Value): number {
  return value.isConstant && value.intAt() < 0 ? index(w, 2 ** 31 - 1) : w.as(value, 'integer');
}

export function scopeId(w: Emitter, scope: Scope): number {
  return w.uint(SCOPES.indexOf(scope));
}

/** Adds the base and the indices of a chain. */
function addSteps(w: Emitter, deref: Deref, operands: number[]): void {
  if (deref.op === Op.deref_var) operands.push(w.variable(deref.variable!));
  else if (deref.op === Op.deref_cast) operands.push(w.whole(deref.src(0), pointerType(deref.type)));
  else {
    addSteps(w, deref.src(0), operands);
    operands.push(deref.op === Op.deref_member ? index(w, deref.imm) : elementIndex(w, deref.src(1)));
  }
}

function needNonUniformIndexing(w: Emitter, { type, mode }: Deref): void {
  const resource = withoutArrays(type);
  if (type.kind !== 'array') return;
  let kind = { ubo: 'UniformBuffer', ssbo: 'StorageBuffer', uniform: 'SampledImage', image: 'StorageImage' }[
    mode as string
  ];
  if (resource.kind === 'image' && resource.image.dim === 'subpass') kind = 'InputAttachment';
  if (resource.kind === 'image' && resource.image.dim === 'buffer') {
    kind = `${mode === 'image' ? 'Storage' : 'Uniform'}TexelBuffer`;
  }
  if (kind !== undefined) w.features.declare(`${kind}ArrayNonUniformIndexing`);
}

/** A pointer to a deref's memory, or to one component of the vector there. */
export function pointer(w: Emitter, deref: Deref, component = -1): number {
  if (deref.op === Op.deref_var && component < 0) return w.variable(deref.variable!);
  const known = w.recall(deref, Derivation.Chain, component);
  if (known !== 0) return known;
  const operands: number[] = [];
  addSteps(w, deref, operands);
  if (component >= 0) operands.push(index(w, component));
  if (operands.length === 1) return operands[0];
  const id = w.opList(
    Spv.AccessChain,
    w.pointerTo(component < 0 ? deref.type : scalarOf(deref.type), deref.mode),
    operands,
  );
  if (deref.has(Flag.NonUniform)) {
    w.markNonUniform(id);
    needNonUniformIndexing(w, deref.root);
  }
  return w.remember(deref, Derivation.Chain, component, id);
}

function largestScalar(type: Type): number {
  const inner = withoutArrays(type);
  return inner.kind === 'struct'
    ? Math.max(1, ...inner.members.map((part) => largestScalar(part.type)))
    : inner.bits / 8;
}

/** Adds the memory operands to the load or store at `start`. A copy has one set of attributes for its two sides. */
function addAccess(w: Emitter, start: number, deref: Deref, attrs: Attributes, without: Access, isPart: boolean): void {
  const { mode } = deref;
  if (mode !== 'global' && attrs.access === undefined) return;
  const isShared = mode === 'ssbo' || mode === 'global' || mode === 'shared' || mode === 'ubo';
  const access = (attrs.access ?? 0) & ~without & (isShared ? -1 : Access.Volatile | Access.Nontemporal);
  const operands = [access];
  if (mode === 'global') {
    const natural = largestScalar(deref.type);
    operands[0] |= MemoryAccess.Aligned;
    operands.push(isPart ? Math.min(natural, attrs.align ?? natural) : (attrs.align ?? natural));
  }
  if (access & (Access.MakeAvailable | Access.MakeVisible)) operands.push(scopeId(w, attrs.scope!));
  if (operands[0] !== 0) w.code.extend(start, operands);
}

function load(w: Emitter, instr: Instr, deref: Deref, component = -1): number {
  const from = pointer(w, deref, component);
  const typeId = w.type(component < 0 ? deref.type : scalarOf(deref.type), w.usageOf(deref.mode));
  const start = w.code.length;
  const id = w.op(Spv.Load, typeId, from);
  addAccess(w, start, deref, instr.attrs, Access.MakeAvailable, component >= 0);
  return id;
}

function store(w: Emitter, instr: Instr, value: number, component = -1): void {
  const to = pointer(w, instr.src(0), component);
  const start = w.code.length;
  w.code.emit(Spv.Store, to, value);
  addAccess(w, start, instr.src(0), instr.attrs, Access.MakeVisible, component >= 0);
}

export function writeLoad(w: Emitter, instr: Instr): void {
  const deref = instr.src(0);
  const { components, columns } = instr.type;
  const mask = components > 1 && columns === 1 && deref.op !== Op.deref_var ? instr.readMask : 0;
  if (mask === 0 || (mask & (mask - 1)) !== 0) {
    w.result(instr, load(w, instr, deref));
    return;
  }
  // One component is read: a longer chain saves the extract.
  instr.type = scalarOf(instr.type);
  for (let use = instr.firstUse; use !== null; use = use.next) use.swizzle = broadcast(0, use.width);
  w.result(instr, load(w, instr, deref, 31 - Math.clz32(mask)));
}

export function writeStore(w: Emitter, instr: Instr): void {
  const { type } = instr.src(0);
  if (instr.imm === fullMask(type.components)) store(w, instr, w.whole(instr.src(1), type));
  else {
    for (let component = 0; component < type.components; component++) {
      if ((instr.imm >> component) & 1) store(w, instr, w.read(instr.src(1), broadcast(component), type), component);
    }
  }
}

/** False if the two sides differ in a way that takes a copy for each part. */
export function writeCopy(w: Emitter, instr: Instr): boolean {
  const [to, from] = [instr.src(0), instr.src(1)];
  if (hasWildcard(to) || to.type.shape !== 0) return false;
  const constant = from.mode === 'constant' ? initializerAt(w.module, from) : null;
  const usage = w.usageOf(to.mode);
  const typeId = w.type(to.type, usage);
  if (constant !== null) store(w, instr, w.initializer(constant, to.type, usage));
  else if (typeId === w.type(from.type, w.usageOf(from.mode))) store(w, instr, load(w, instr, from));
  else if (w.features.version < '1.4') return false;
  else store(w, instr, w.op(Spv.CopyLogical, typeId, load(w, instr, from)));
  return true;
}

/** Writes an atomic on `target`, a pointer to a scalar of `type`. `data` and `compare` are 0 where it has none. */
export function writeAtomic(w: Emitter, instr: Instr, target: number, type: Type, data: number, compare: number): void {
  const { atomic, semantics = 0, failSemantics = 0 } = instr.attrs;
  const { scope = instr.src(0).mode === 'shared' ? 'Workgroup' : 'Device' } = instr.attrs;
  const common = [target, scopeId(w, scope), w.uint(semantics)];
  if (type.base !== 'float' && type.bits === 64) w.features.need('Int64Atomics');
  if (atomic?.[0] === 'f') {
    w.features.need(`AtomicFloat${type.bits}${atomic === 'fadd' ? 'Add' : 'MinMax'}EXT`);
    if (atomic === 'fadd') w.features.extensions.add('SPV_EXT_shader_atomic_float_add');
  }
  if (instr.op === Op.deref_atomic_store) w.code.emitList(Spv.AtomicStore, [...common, data]);
  else if (data === 0) w.result(instr, w.opList(Spv.AtomicLoad, w.type(type), common));
  else {
    const rest = compare === 0 ? [data] : [w.uint(failSemantics), data, compare];
    w.result(instr, w.opList(ATOMIC_OPCODES.get(atomic!)!, w.type(type), [...common, ...rest]));
  }
}

export function writeDerefAtomic(w: Emitter, instr: Instr): void {
  const deref = instr.src(0);
  const [data, compare] = [1, 2].map((i) => (i < instr.arity ? w.whole(instr.src(i), deref.type) : 0));
  writeAtomic(w, instr, pointer(w, deref), deref.type, data, compare);
}
