/** A function's parameters and result. Structs, arrays, images and pointers are all passed as derefs. */
import { Flag } from '../../../ir/instr.ts';
import type { Func } from '../../../ir/module.ts';
import { isAggregate, isValueType, VOID } from '../../../ir/types.ts';
import { Spv, StorageClass } from '../grammar.generated.ts';
import { Aggregate } from './aggregate.ts';
import { modeOf } from './declarations.ts';
import { Local } from './locals.ts';
import { FunctionEntry, type Reader, TypeEntry } from './reader.ts';
import { opcodeSet } from './words.ts';

/** What may write through a pointer or make another, and the end of the search for those. */
const POINTER_USES = opcodeSet(
  Spv.Store,
  Spv.CopyMemory,
  Spv.CopyObject,
  Spv.ExtInst,
  Spv.FunctionCall,
  Spv.AccessChain,
  Spv.InBoundsAccessChain,
  Spv.FunctionEnd,
);

/** Calls `visit` at each parameter of the function that starts at the current instruction, and stops after them. */
function forEachParameter(r: Reader, visit: () => void): void {
  for (r.seek(r.at + r.count); r.opcode !== Spv.Label; r.seek(r.at + r.count)) {
    if (r.opcode === Spv.FunctionParameter) visit();
    else if (r.opcode !== Spv.Line && r.opcode !== Spv.NoLine) throw r.fault('a function must go on with a label');
  }
}

/** Which word of an instruction is a pointer that it may write through, or hand on; else 0. */
function writtenOperand(opcode: Spv): number {
  if (opcode === Spv.Store || opcode === Spv.CopyMemory) return 1;
  return opcode === Spv.CopyObject ? 3 : opcode === Spv.ExtInst ? 6 : 0;
}

/**
 * The types of the pointer parameters that the function at the current instruction may write through. glslang passes
 * every parameter by pointer. Any other type's can be a value, since only pointers of one type can be the same.
 */
function writtenTypes(r: Reader): number[] {
  if ((r.words[r.at + r.count] & 0xffff) === Spv.Label) return [];
  r.parameterTypes ??= new Array(r.bound);
  const { at: start, parameterTypes } = r;
  const written: number[] = [];
  let hasPointers = false;
  const noteWrite = (index: number): void => {
    const type = parameterTypes[r.word(index)];
    if (type !== undefined && !written.includes(type)) written.push(type);
  };
  forEachParameter(r, () => {
    parameterTypes[r.id(2)] = r.word(1);
    hasPointers ||= r.typeEntry(1).storage >= 0;
  });
  for (; hasPointers && r.opcode !== Spv.FunctionEnd; r.skipTo(POINTER_USES)) {
    const { opcode, count } = r;
    const operand = writtenOperand(opcode);
    if (operand !== 0 && operand < count) noteWrite(operand);
    else if (opcode === Spv.FunctionCall) for (let i = 4; i < count; i++) noteWrite(i);
    else if (opcode === Spv.AccessChain || opcode === Spv.InBoundsAccessChain) {
      parameterTypes[r.id(2)] = parameterTypes[r.id(3)];
    }
  }
  r.seek(start);
  return written;
}

function addParameter(r: Reader, fn: Func, written: number[]): void {
  const entry = r.typeEntry(1);
  const { type, storage } = entry;
  const id = r.id(2);
  const name = r.annotations.name(id);
  if (type === VOID) throw r.fault('a parameter cannot be void');
  const isIn = storage < 0 || (storage === StorageClass.Function && !written.includes(r.word(1)));
  if (isIn && isValueType(type)) {
    fn.addParam(name, type).flags |= r.annotations.flags[id];
    return;
  }
  const byValue = isAggregate(type) ? StorageClass.Function : StorageClass.UniformConstant;
  const mode = modeOf(r, storage < 0 ? new TypeEntry(type, byValue) : entry, {});
  const variable = fn.addDerefParam(name, type, mode, isIn || mode === 'uniform' ? 'in' : 'inout');
  r.annotations.qualifiers(id, variable.qualifiers);
}

/** The function that an operand names. The first time, it is queued to be read. */
export function declareFunction(r: Reader, index: number): Func {
  const entry = r.entity(index);
  if (!(entry instanceof FunctionEntry)) throw r.misuse(index, 'a function');
  if (entry.fn !== null) return entry.fn;
  const caller = r.at;
  r.seek(entry.offset);
  const result = r.type(1);
  if (result.kind === 'image' || result.kind === 'sampler') {
    throw r.fault('returning an image or a sampler is not supported');
  }
  // glslang puts the parameter types after the name.
  const mangled = r.annotations.name(r.id(2));
  const cut = mangled.indexOf('(');
  const name = cut < 0 ? mangled : mangled.slice(0, cut);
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
