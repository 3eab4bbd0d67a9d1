/** Instructions that build values from parts and take them apart. */
import { Flag, Instr, type Value } from '../../../ir/instr.ts';
import { MAX_CONSTANT_VALUES } from '../../../ir/limits.ts';
import * as Op from '../../../ir/ops.ts';
import { appendChannel, broadcast, componentsOf } from '../../../ir/swizzle.ts';
import { childCount, childType, isAggregate, isValueType, type Type } from '../../../ir/types.ts';
import { Aggregate, loadPart, type Part, storePart } from './aggregate.ts';
import type { Reader } from './reader.ts';

/** A shuffle's mark for a component that is undefined. */
const NO_COMPONENT = 0xffffffff;

export function defineResult(r: Reader, result: Part, type: Type): void {
  const fits = result instanceof Instr ? result.type.shape === type.shape : result.fits(type);
  if (!fits) throw r.fault('its result type does not fit its operands');
  r.define(2, result);
}

export function readConstruct(r: Reader): void {
  const type = r.type(1);
  const b = r.begin();
  const parts: Part[] = [];
  if (isAggregate(type) || type.columns > 1) {
    if (r.count - 3 !== childCount(type)) throw r.fault('it has the wrong number of parts');
    if (r.typeSizes.of(type).values > MAX_CONSTANT_VALUES) throw r.fault(`it holds over ${MAX_CONSTANT_VALUES} values`);
    for (let i = 3; i < r.count; i++) parts.push(r.operand(i, childType(type, i - 3)));
    r.define(2, isAggregate(type) ? new Aggregate(type, parts) : b.mat(parts as Value[]));
    return;
  }
  let components = 0;
  for (let i = 3; i < r.count; i++) {
    const part = r.value(i);
    if (part.type.bits !== type.bits || part.type.columns > 1) throw r.fault('a part has the wrong type');
    components += part.type.components;
    parts.push(part);
  }
  if (components !== type.components || components < 2) throw r.fault('it has the wrong number of components');
  r.define(2, retyped(r, b.vec(parts as Value[]), type));
}

/** Gives a new vector the base type that the source gave it, which its first part may not have. */
function retyped(r: Reader, value: Value, type: Type): Value {
  if (value.type === type) return value;
  if (value.isConstant) return r.module.constant(type, value.constant);
  value.type = type;
  return value;
}

function partOf(r: Reader, whole: Part, index: number): Part {
  const { type } = whole;
  if (index >= childCount(type) || (isValueType(type) && type.components === 1)) {
    throw r.fault(`there is no part ${index}`);
  }
  if (whole instanceof Aggregate) return whole.part(r.b, index);
  return type.columns > 1 ? r.b.column(whole, index) : r.b.channel(whole, index);
}

function compositeAt(r: Reader, index: number): Part {
  const entity = r.entity(index);
  return entity instanceof Aggregate ? entity : r.value(index);
}

/** @param first Where the operands start, which is one word later in OpSpecConstantOp. */
export function readExtract(r: Reader, first: number): void {
  let part = compositeAt(r, first);
  r.begin();
  for (let i = first + 1; i < r.count; i++) part = partOf(r, part, r.word(i));
  defineResult(r, part, r.type(1));
}

export function readInsert(r: Reader, first: number): void {
  const b = r.begin();
  const insert = (whole: Part, at: number): Part => {
    const index = r.word(at);
    const old = partOf(r, whole, index);
    const part = at + 1 < r.count ? insert(old, at + 1) : r.operand(first, old.type);
    if (whole instanceof Aggregate) return whole.withPart(b, index, part);
    if (whole.type.columns > 1) return b.mat(b.columns(whole).with(index, part as Value));
    return b.insert(whole, broadcast(index), part as Value);
  };
  defineResult(r, insert(compositeAt(r, first + 1), first + 2), r.type(1));
}

export function readShuffle(r: Reader, first: number): void {
  const type = r.valueType(1);
  const [low, high] = [r.value(first), r.value(first + 1)];
  const split = low.type.components;
  const fits = ({ bits, columns }: Type): boolean => bits === type.bits && columns === 1;
  if (!fits(low.type) || !fits(high.type) || !fits(type) || r.count - first - 2 !== type.components) {
    throw r.fault('its result type does not fit its operands');
  }
  const b = r.begin();
  let swizzle = 0;
  let isOneVector = true;
  for (let i = first + 2; i < r.count; i++) {
    const chosen = r.word(i) === NO_COMPONENT ? 0 : r.word(i);
    if (chosen >= split + high.type.components) throw r.fault(`there is no component ${chosen}`);
    isOneVector &&= chosen < split;
    swizzle = appendChannel(swizzle, chosen);
  }
  if (isOneVector) {
    r.define(2, b.swizzle(low, swizzle));
    return;
  }
  const vec = b.create(Op.vec, type);
  for (const chosen of componentsOf(swizzle)) {
    if (chosen < split) vec.addSource(low, broadcast(chosen));
    else vec.addSource(high, broadcast(chosen - split));
  }
  r.define(2, vec);
}

/** OpCopyObject and OpCopyLogical. Compilers also use the first to hang NonUniform on a value. */
export function readCopy(r: Reader): void {
  const entity = r.entity(3);
  const b = r.begin();
  if (entity instanceof Instr && b.flags & Flag.NonUniform && !entity.has(Flag.NonUniform)) {
    if (entity.op.kind === 'deref') markNonUniform(entity);
    else if (entity.type.columns === 1) {
      r.define(2, b.emit(Op.mov, entity.type, entity));
      return;
    }
  }
  r.define(2, entity);
}

export function markNonUniform(deref: Instr): void {
  if (deref.op !== Op.deref_var) deref.flags |= Flag.NonUniform;
}

/** A select of matrices, structs or arrays, which `bcsel` cannot do. */
export function readWideSelect(r: Reader, type: Type): void {
  const { b } = r;
  const condition = r.value(3);
  const [whenTrue, whenFalse] = [r.operand(4, type), r.operand(5, type)];
  if (condition.type.bits !== 1 || condition.type.components !== 1) throw r.misuse(3, 'a boolean');
  const { deref } = b.fn.addLocal('', type);
  b.if(
    condition,
    () => storePart(b, deref, whenTrue),
    () => storePart(b, deref, whenFalse),
  );
  r.define(2, loadPart(b, deref));
}
