/** A function's parameters and result. Structs, arrays, images and pointers are all passed as derefs. */
import { Flag } from '../../../ir/instr.ts';
import type { Func } from '../../../ir/module.ts';
import { isAggregate, isValueType, VOID } from '../../../ir/types.ts';
import { Spv, StorageClass } from '../grammar.generated.ts';
import { Aggregate } from './aggregate.ts';
import { modeOf } from './declarations.ts';
import { Local } from './locals.ts';
import { FunctionEntry, type Reader, TypeEntry } from './reader.ts';

/** Calls `visit` at each parameter of the function that starts at the current instruction, and stops after them. */
function forEachParameter(r: Reader, visit: () => void): void {
  for (r.seek(r.at + r.count); r.opcode !== Spv.Label; r.seek(r.at + r.count)) {
    if (r.opcode === Spv.FunctionParameter) visit();
    else if (r.opcode !== Spv.Line && r.opcode !== Spv.NoLine) throw r.fault('a function must go on with a label');
  }
}

/** Which word of an instruction is a pointer that it may write through, or hand on. */
const WRITTEN_OPERAND = new Map([
  [Spv.Store, 1],
  [Spv.CopyMemory, 1],
  [Spv.CopyObject, 3],
  [Spv.ExtInst, 6],
]);

/**
 * The types of the pointer parameters that the function at the current instruction may write through. glslang passes
 * every parameter by pointer. Any other type's can be a value, since only pointers of one type can be the same.
 */
function writtenTypes(r: Reader): Set<number> {
  const { at: start } = r;
  /** The parameters and the chains on them, each with the parameter's type. */
  const typeOf = new Map<number, number>();
  const written = new Set<number>();
  const noteWrite = (index: number): unknown => index < r.count && written.add(typeOf.get(r.word(index)) ?? 0);
  forEachParameter(r, () => typeOf.set(r.word(2), r.word(1)));
  for (; typeOf.size > 0 && r.opcode !== Spv.FunctionEnd; r.seek(r.at + r.count)) {
    const { opcode } = r;
    if (opcode === Spv.AccessChain || opcode === Spv.InBoundsAccessChain) {
      if (typeOf.has(r.word(3))) typeOf.set(r.word(2), typeOf.get(r.word(3))!);
    } else if (opcode === Spv.FunctionCall) for (let i = 4; i < r.count; i++) noteWrite(i);
    else if (opcode <= Spv.CopyObject && opcode !== Spv.Load && opcode !== Spv.Variable)
      noteWrite(WRITTEN_OPERAND.get(opcode) ?? r.count);
  }
  r.seek(start);
  return written;
}

function addParameter(r: Reader, fn: Func, written: Set<number>): void {
  const entry = r.typeEntry(1);
  const { type, storage } = entry;
  const id = r.id(2);
  const name = r.annotations.name(id);
  if (type === VOID) throw r.fault('a parameter cannot be void');
  const isIn = storage < 0 || (storage === StorageClass.Function && !written.has(r.word(1)));
  if (isIn && isValueType(type)) {
    fn.addParam(name, type).flags |= r.annotations.flags[id];
    return;
  }
  const byValue = isAggregate(type) ? StorageClass.Function : StorageClass.UniformConstant;
  const mode = modeOf(r, storage < 0 ? new TypeEntry(type, byValue) : entry, {});
  const variable = fn.addDerefParam(name, type, mode, isIn || mode === 'uniform' ? 'in' : 'inout');
  Object.assign(variable.qualifiers, r.annotations.qualifiers(id));
}

/** The function that an operand names. The first time, it is queued to be read. */
export function declareFunction(r: Reader, index: number): Func {
  const entry = r.entity(index);
  if (!(entry instanceof FunctionEntry)) throw r.misuse(index, 'a function');
  if (entry.fn !== null) return entry.fn;
  const caller = r.at;
  r.seek(entry.offset);
  const result = r.type(1);
  if (result.kind === 'image' || result.kind === 'sampler')
    throw r.fault('returning an image or a sampler is not supported');
  // glslang puts the parameter types after the name.
  const mangled = r.annotations.name(r.id(2));
  const name = mangled.includes('(') ? mangled.slice(0, mangled.indexOf('(')) : mangled;
  const fn = r.module.addFunction(name, isAggregate(result) ? VOID : result);
  fn.relaxed = (r.annotations.flags[r.id(2)] & Flag.Relaxed) !== 0;
  const written = writtenTypes(r);
  forEachParameter(r, () => addParameter(r, fn, written));
  if (isAggregate(result)) fn.addDerefParam('', result, 'function_temp', 'result');
  entry.fn = fn;
  r.pending.push(entry);
  r.seek(caller);
  return fn;
}

/** Gives the parameters their ids, and stops at the function's first label. */
export function defineParameters(r: Reader, { fn, offset }: FunctionEntry): void {
  let count = 0;
  r.seek(offset);
  forEachParameter(r, () => {
    const param = fn!.params[count++];
    const isPointer = r.typeEntry(1).storage >= 0;
    if (isPointer && param.op.kind !== 'deref') {
      const local = new Local(r.id(2), param.type);
      r.locals.store(r.b, local, param);
      r.define(2, local);
    } else r.define(2, !isPointer && isAggregate(param.type) ? new Aggregate(param.type, param) : param);
  });
}
