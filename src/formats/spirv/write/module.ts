/** Writes a module: everything else first, and then the header, which must know what that used. */

import { STAGES } from '../../../ir/attributes.ts';
import { defaultSize } from '../../../ir/evaluate.ts';
import type { EntryPoint, Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { U32, vectorOf, withoutArrays } from '../../../ir/types.ts';
import { isInterface } from '../../../ir/validate-shader.ts';
import { calleesFirst, forEachInstr } from '../../../ir/walk.ts';
import type { WriteOptions } from '../../format.ts';
import { BUILT_INS, CAPABILITIES, Decoration, EXECUTION_MODES, Spv } from '../grammar.generated.ts';
import { MAGIC, MEMORY_MODELS } from '../tables.ts';
import { writeFunction } from './control-flow.ts';
import { Emitter } from './emitter.ts';
import { prepare } from './prepare.ts';
import { InstructionTooLong, Section } from './section.ts';
import { writeSpecializations } from './specializations.ts';

const LOGICAL = 0;
const PHYSICAL_STORAGE_BUFFER = 5348;

/** Vulkan wants every integer input of a fragment shader flat, built-in ones too. */
function declareInterface(w: Emitter, { interface: variables, stage }: EntryPoint): void {
  for (const { mode, type, qualifiers } of variables) {
    const inner = withoutArrays(type);
    const isInteger = inner.kind === 'numeric' && (inner.base === 'int' || inner.base === 'uint');
    if (stage === 'fragment' && mode === 'system_value' && isInteger) qualifiers.flat = true;
    w.features.declareInterface(qualifiers, stage);
    if (inner.kind === 'struct') for (const part of inner.members) w.features.declareInterface(part.qualifiers, stage);
  }
}

function usedVariables(module: Module, entry: EntryPoint): Variable[] {
  if (module.entryPoints.length === 1) return module.variables.filter(({ deref }) => deref.firstUse !== null);
  const used = new Set<unknown>();
  for (const { body } of calleesFirst(module, [entry.fn])) {
    forEachInstr(body, (instr) => {
      for (const { def } of instr.sources()) if (def.op === Op.deref_var) used.add(def);
    });
  }
  return module.variables.filter(({ deref }) => used.has(deref));
}

function writeEntryPoint(w: Emitter, entry: EntryPoint, section: Section): void {
  const ids: number[] = [];
  const isListed = new Array<boolean>(w.bound);
  const list = (variable: Variable): void => {
    const id = w.variable(variable);
    if (!isListed[id]) ids.push(id);
    isListed[id] = true;
  };
  for (const variable of entry.interface) list(variable);
  // From SPIR-V 1.4 on, the interface lists every variable that is used.
  const listsAll = w.features.version >= '1.4';
  for (const variable of usedVariables(w.module, entry)) {
    if (variable.deref.mark === w.mark && (listsAll || isInterface(variable.mode))) list(variable);
  }
  const start = section.length;
  section.emitString(Spv.EntryPoint, entry.name, STAGES.indexOf(entry.stage), w.functionId(entry.fn));
  section.extend(start, ids);
}

function writeWorkgroupSize(w: Emitter, { workgroupSize, fn }: EntryPoint, section: Section): void {
  const size = workgroupSize ?? [1, 1, 1].map((one) => w.module.constant(U32, [one]));
  const mode = (name: string): number[] => [w.functionId(fn), EXECUTION_MODES.find(name)!.value];
  if (size.every(({ isConstant }) => isConstant)) {
    section.emitList(Spv.ExecutionMode, [...mode('LocalSize'), ...size.map((value) => value.uintAt())]);
    return;
  }
  w.isSpecializing = true;
  const ids = size.map((value) => w.whole(value, U32));
  if (w.features.version >= '1.6' || w.module.entryPoints.filter(({ stage }) => stage === 'compute').length > 1) {
    w.features.needVersion('1.2', 'a specialised workgroup size for one of several entry points');
    section.emitList(Spv.ExecutionModeId, [...mode('LocalSizeId'), ...ids]);
  } else {
    // The built-in overrides the mode.
    const vector = w.opList(Spv.CompositeConstruct, w.type(vectorOf(U32, 3)), ids);
    w.decorate(vector, Decoration.BuiltIn, BUILT_INS.find('WorkgroupSize')!.value);
    section.emitList(Spv.ExecutionMode, [...mode('LocalSize'), ...size.map((value) => defaultSize(value) ?? 1)]);
  }
  w.isSpecializing = false;
}

/** The modes of an entry point, with those that Vulkan demands of it. */
function modesOf(entry: EntryPoint): EntryPoint['modes'] {
  const writes = (builtin: string): boolean =>
    entry.interface.some(
      ({ mode, qualifiers, deref }) =>
        mode === 'shader_out' && qualifiers.builtin === builtin && deref.firstUse !== null,
    );
  const implied: string[] = [];
  if (entry.stage === 'fragment' && !entry.mode('OriginLowerLeft')) implied.push('OriginUpperLeft');
  if (entry.stage === 'fragment' && writes('FragDepth')) implied.push('DepthReplacing');
  return [...entry.modes, ...implied.filter((name) => !entry.mode(name)).map((name) => ({ name, operands: [] }))];
}

function writeModes(w: Emitter, entry: EntryPoint, section: Section): void {
  if (entry.stage === 'compute') writeWorkgroupSize(w, entry, section);
  if (entry.stage === 'geometry') w.features.declare('Geometry');
  if (entry.stage.startsWith('tess')) w.features.declare('Tessellation');
  for (const { name, operands } of modesOf(entry)) {
    const mode = EXECUTION_MODES.find(name);
    if (mode === undefined) throw w.module.error(`SPIR-V has no execution mode ${name}`);
    w.features.declare(mode.needs[0]);
    section.emitList(Spv.ExecutionMode, [w.functionId(entry.fn), mode.value, ...operands]);
  }
}

function writeHeader(w: Emitter): Section {
  const { capabilities, extensions } = w.features;
  const { memoryModel = 'GLSL450' } = w.module.origin;
  w.features.declareArithmetic();
  if (memoryModel === 'Vulkan') w.features.need('VulkanMemoryModel');
  const header = new Section();
  for (const name of capabilities) header.emit(Spv.Capability, CAPABILITIES.find(name)!.value);
  for (const name of extensions) header.emitString(Spv.Extension, name);
  if (w.glslImport !== 0) header.emitString(Spv.ExtInstImport, 'GLSL.std.450', w.glslImport);
  if (w.printfImport !== 0) header.emitString(Spv.ExtInstImport, 'NonSemantic.DebugPrintf', w.printfImport);
  const addressing = capabilities.has('PhysicalStorageBufferAddresses') ? PHYSICAL_STORAGE_BUFFER : LOGICAL;
  header.emit(Spv.MemoryModel, addressing, MEMORY_MODELS.indexOf(memoryModel));
  return header;
}

function write(module: Module, options: WriteOptions): Uint32Array {
  const w = new Emitter(module, options);
  const prologue = writeSpecializations(w);
  // Functions are about to compute those of the prologue for themselves, which is too late for a size.
  for (const { workgroupSize } of module.entryPoints) {
    for (const size of workgroupSize ?? []) if (!size.isConstant) w.constant(size);
  }
  for (const entry of module.entryPoints) declareInterface(w, entry);
  for (const variable of module.variables) if (variable.mode !== 'constant') w.variable(variable);
  for (const fn of module.functions) writeFunction(w, fn, prologue);
  const entries = new Section();
  for (const entry of module.entryPoints) writeEntryPoint(w, entry, entries);
  // Entry points that share a function share its modes.
  for (const entry of new Map(module.entryPoints.map((entry) => [entry.fn, entry])).values()) {
    writeModes(w, entry, entries);
  }

  const sections = [writeHeader(w), entries, w.strings, w.names, w.annotations, w.declarations, w.code];
  const start = [MAGIC, 0x10000 | (Number(w.features.version[2]) << 8), 0, w.bound, 0];
  const words = new Uint32Array(sections.reduce((total, { length }) => total + length, start.length));
  for (let i = 0; i < start.length; i++) words[i] = start[i];
  let offset = start.length;
  for (const section of sections) {
    section.moveTo(words, offset);
    offset += section.length;
  }
  return words;
}

/** Lowers the module in place to what SPIR-V can say, and writes it. */
export function writeSpirv(module: Module, options: WriteOptions = {}): Uint32Array {
  if (module.entryPoints.length === 0) throw module.error('there is no entry point');
  prepare(module, options);
  try {
    return write(module, options);
  } catch (error) {
    throw error instanceof InstructionTooLong
      ? module.error('a name, a table or a switch is too long for SPIR-V')
      : error;
  }
}
