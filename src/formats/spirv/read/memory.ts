/** Variables, access chains, loads, stores, atomics and barriers. */
import { Access, type AtomicOp, type Attributes, SCOPES, type Scope } from '../../../ir/attributes.ts';
import { type Deref, Flag, type Instr, type Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { isAggregate, isValueType, scalarOf, U64, VOID } from '../../../ir/types.ts';
import { isWritable } from '../../../ir/validate-instr.ts';
import { MemoryAccess, Spv, StorageClass } from '../grammar.generated.ts';
import { ATOMICS } from '../tables.ts';
import { Aggregate, storePart } from './aggregate.ts';
import { defineResult, markNonUniform } from './composites.ts';
import { isLocal, Local, LocalComponent } from './locals.ts';
import { type Reader, TexelPointer } from './reader.ts';

export function scopeAt(r: Reader, index: number): Scope {
  const scope = SCOPES[r.integer(index)];
  if (scope === undefined) throw r.fault(`the scope ${r.integer(index)} is not supported`);
  return scope;
}

/** The memory operands from word `index` on, if there are any. */
function accessAt(r: Reader, index: number): Attributes | null {
  if (index >= r.count) return null;
  const mask = r.word(index++);
  const align = mask & MemoryAccess.Aligned ? r.word(index++) : undefined;
  const scope = mask & (Access.MakeAvailable | Access.MakeVisible) ? scopeAt(r, index) : undefined;
  return { access: mask & ~MemoryAccess.Aligned || undefined, align, scope };
}

export function readLocalVariable(r: Reader): void {
  const { type, storage } = r.typeEntry(1);
  if (storage !== StorageClass.Function) throw r.fault('a variable in a function is not of the Function class');
  if (!isValueType(type) && !isAggregate(type)) throw r.fault('a local image or sampler is not supported');
  const id = r.id(2);
  const pointer = isValueType(type)
    ? new Local(id, type)
    : r.b.fn.addLocal(r.annotations.name(id), type, r.annotations.qualifiers(id)).deref;
  r.define(2, pointer);
  if (r.count > 4) storeThrough(r, 2, 4, null);
}

function indexAt(r: Reader, index: number): Value {
  const value = r.value(index);
  if (value.type.components !== 1 || value.type.bits === 1) throw r.misuse(index, 'an integer');
  return value;
}

/** The first step of OpPtrAccessChain, which moves an address by whole pointees. */
function stepPointer(r: Reader): Deref {
  const { b } = r;
  const address = r.value(3);
  const stride = r.pointerStrides.get(address.type);
  if (address.type.kind !== 'pointer' || !stride) throw r.misuse(3, 'a buffer reference with an ArrayStride');
  const steps = indexAt(r, 4);
  const bytes = b.imul(steps.type.bits === 64 ? steps : b.convert(Op.i2i, steps, 64), stride);
  return b.cast(b.emit(Op.iadd, U64, address, bytes), address.type.pointee);
}

export function readAccessChain(r: Reader): void {
  const { b } = r;
  const base = r.entity(3);
  if (base instanceof Local && r.count === 5 && base.type.columns === 1) {
    const index = indexAt(r, 4);
    if (index.isConstant && index.uintAt() < base.type.components && base.type.components > 1) {
      r.define(2, new LocalComponent(base, index.uintAt()));
      return;
    }
  }
  const isStepped = r.opcode === Spv.PtrAccessChain;
  let deref = isStepped ? stepPointer(r) : r.pointer(3);
  for (let i = isStepped ? 5 : 4; i < r.count; i++) {
    const { type } = deref;
    if (type.kind === 'struct') {
      if (r.integer(i) >= type.members.length) throw r.fault(`the struct has no member ${r.integer(i)}`);
      deref = b.member(deref, r.integer(i));
    } else if (type.kind === 'array' || type.components > 1) deref = b.element(deref, indexAt(r, i));
    else throw r.fault('it has too many indices');
    if (r.annotations.flags[r.id(2)] & Flag.NonUniform) markNonUniform(deref);
  }
  r.define(2, deref);
}

export function readLoad(r: Reader): void {
  const pointer = r.entity(3);
  const type = r.type(1);
  const b = r.begin();
  if (isLocal(pointer)) {
    defineResult(r, r.locals.load(b, pointer), type);
    return;
  }
  const deref = r.pointer(3);
  if (b.flags & Flag.NonUniform && !isValueType(type)) markNonUniform(deref);
  if (isValueType(deref.type)) {
    const load = b.load(deref);
    load.data = accessAt(r, 4);
    defineResult(r, load, type);
  } else if (!isAggregate(deref.type) || deref.mode === 'uniform' || deref.mode === 'image') {
    // The IR's texture instructions take the deref itself.
    r.define(2, deref);
  } else {
    const { value, copy } = Aggregate.load(b, deref);
    copy.data = accessAt(r, 4);
    defineResult(r, value, type);
  }
}

function destinationAt(r: Reader, index: number): Deref {
  const deref = r.pointer(index);
  if (!isWritable(deref.mode)) throw r.fault('it writes to read-only memory');
  return deref;
}

function storeThrough(r: Reader, pointerIndex: number, valueIndex: number, attrs: Attributes | null): void {
  const pointer = r.entity(pointerIndex);
  if (isLocal(pointer)) {
    const type = pointer instanceof Local ? pointer.type : scalarOf(pointer.local.type);
    r.locals.store(r.b, pointer, r.operand(valueIndex, type) as Value);
  } else {
    const deref = destinationAt(r, pointerIndex);
    storePart(r.b, deref, r.operand(valueIndex, deref.type), attrs);
  }
}

export function readStore(r: Reader): void {
  storeThrough(r, 1, 2, accessAt(r, 3));
}

export function readCopyMemory(r: Reader): void {
  const copy = r.checked(r.b.copy(destinationAt(r, 1), r.pointer(2)));
  copy.data = accessAt(r, 3);
  if (copy.op === Op.store_deref) copy.src(1).data = copy.data;
}

export function readArrayLength(r: Reader): void {
  const block = r.pointer(3);
  const last = block.type.kind === 'struct' ? block.type.members[r.word(4)]?.type : undefined;
  if (last?.kind !== 'array' || last.length !== 0) throw r.fault('the member is not a run-time array');
  r.define(2, r.checked(r.begin().emit(Op.array_length, r.valueType(1), r.b.member(block, r.word(4)))));
}

const ATOMIC_OPS = new Map<Spv, AtomicOp>([...ATOMICS, [Spv.AtomicIIncrement, 'iadd'], [Spv.AtomicIDecrement, 'isub']]);

export function isAtomic(opcode: Spv): boolean {
  return ATOMIC_OPS.has(opcode) || opcode === Spv.AtomicLoad || opcode === Spv.AtomicStore;
}

export function readAtomic(r: Reader): void {
  const { opcode, b } = r;
  const isStore = opcode === Spv.AtomicStore;
  const isSwap = opcode === Spv.AtomicCompareExchange;
  const first = isStore ? 1 : 3;
  const type = isStore ? r.value(4).type : r.valueType(1);
  const attrs = {
    atomic: ATOMIC_OPS.get(opcode),
    scope: scopeAt(r, first + 1),
    semantics: r.integer(first + 2) || undefined,
    failSemantics: (isSwap && r.integer(6)) || undefined,
  };
  const isStep = opcode === Spv.AtomicIIncrement || opcode === Spv.AtomicIDecrement;
  const data = opcode === Spv.AtomicLoad ? null : isStep ? b.literal(type, 1) : r.value(first + (isSwap ? 4 : 3));
  const compare = isSwap ? r.value(8) : null;
  const target = r.entity(first);
  let result: Instr;
  if (target instanceof TexelPointer) {
    const { texture, coord, sample } = target;
    const ms_index = texture.type.kind === 'image' && texture.type.image.multisampled ? sample : null;
    const sources = { texture, coord, ms_index, data, compare };
    result = b.texture(Op.image_atomic, type, sources, isStore ? { ...attrs, atomic: 'xchg' } : attrs);
  } else {
    const op = isStore ? Op.deref_atomic_store : data === null ? Op.deref_atomic_load : Op.deref_atomic;
    const sources = [r.pointer(first), data, compare].filter((source) => source !== null);
    result = b.intrinsic(op, isStore ? VOID : type, sources, attrs);
  }
  r.checked(result);
  if (!isStore) r.define(2, result);
}

export function readBarrier(r: Reader): void {
  const first = r.opcode === Spv.ControlBarrier ? 2 : 1;
  const executionScope = first === 2 ? scopeAt(r, 1) : undefined;
  r.b.intrinsic(Op.barrier, VOID, [], { executionScope, scope: scopeAt(r, first), semantics: r.integer(first + 1) });
}
