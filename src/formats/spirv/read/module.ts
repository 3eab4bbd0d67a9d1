/** Reads a SPIR-V module: its declarations in order, then the functions that its entry points reach. */
import { STAGES } from '../../../ir/attributes.ts';
import type { Value } from '../../../ir/instr.ts';
import { MAX_ENTRY_POINTS } from '../../../ir/limits.ts';
import type { Module } from '../../../ir/module.ts';
import { isInterface, validateShader } from '../../../ir/validate-shader.ts';
import { calleesFirst } from '../../../ir/walk.ts';
import { BUILT_INS, CAPABILITIES, Decoration, EXECUTION_MODELS, EXECUTION_MODES, Spv } from '../grammar.generated.ts';
import { MEMORY_MODELS } from '../tables.ts';
import { readConstruct } from './composites.ts';
import { readFunction } from './control-flow.ts';
import { readBlank, readGlobalVariable, readScalarConstant, readType, workgroupSizeOf } from './declarations.ts';
import { readExpression, readExtended } from './instructions.ts';
import { FunctionEntry, Reader } from './reader.ts';
import { declareFunction } from './signature.ts';
import { HEADER_WORDS, opcodeSet } from './words.ts';

const REFUSED_CAPABILITIES: readonly [RegExp, string][] = [
  [/^Ray/, 'ray tracing'],
  [/^MeshShading/, 'mesh shading'],
  [/^(Kernel|Addresses)$/, 'OpenCL kernels'],
  [/^Linkage$/, 'linking of modules'],
  [/^FloatControls2$/, 'fast-math modes'],
  [/^WorkgroupMemoryExplicitLayout/, 'aliased workgroup blocks'],
];

const FUNCTION_END = opcodeSet(Spv.FunctionEnd);

class ModuleReader {
  private readonly capabilities: string[] = [];
  private readonly extensions: string[] = [];
  private memoryModel: string | undefined;
  /** These come before what they name, so they are read last. */
  private readonly entryOffsets: number[] = [];
  private readonly modeOffsets: number[] = [];
  private workgroupSize: Value[] | null = null;

  constructor(private readonly r: Reader) {}

  read(): Module {
    const { r, capabilities, extensions } = this;
    const { module, lines } = r;
    module.locate = lines.locate.bind(lines);
    for (let offset = HEADER_WORDS; offset < r.words.length; offset = r.at + r.count) {
      r.seek(offset);
      r.b.span = offset;
      this.declaration();
    }
    if (this.memoryModel === undefined) throw r.error('the module has no OpMemoryModel', HEADER_WORDS);
    if (this.entryOffsets.length === 0) throw r.error('the module has no entry point', HEADER_WORDS);
    const memoryModel = this.memoryModel === 'GLSL450' ? undefined : this.memoryModel;
    module.origin = { language: 'spirv', version: r.version, memoryModel, capabilities, extensions };
    for (const offset of this.entryOffsets) this.entryPoint(offset);
    for (const offset of this.modeOffsets) this.executionMode(offset);
    for (const entry of r.pending) readFunction(r, entry);
    if (r.pending.some(({ calls }) => calls.length > 0)) {
      const calls = new Map(r.pending.map(({ fn, calls }) => [fn, calls]));
      module.functions = calleesFirst(module, undefined, (fn) => calls.get(fn)!);
    }
    validateShader(module);
    return module;
  }

  private declaration(): void {
    const { r } = this;
    switch (r.opcode) {
      case Spv.Name:
      case Spv.MemberName:
      case Spv.Decorate:
      case Spv.MemberDecorate:
      case Spv.DecorateId:
      case Spv.DecorateString:
      case Spv.MemberDecorateString:
      case Spv.GroupDecorate:
      case Spv.GroupMemberDecorate:
        r.annotations.record();
        break;
      case Spv.Constant:
      case Spv.ConstantTrue:
      case Spv.ConstantFalse:
      case Spv.SpecConstant:
      case Spv.SpecConstantTrue:
      case Spv.SpecConstantFalse:
        readScalarConstant(r);
        break;
      case Spv.ConstantComposite:
      case Spv.SpecConstantComposite:
        readConstruct(r);
        if (this.isWorkgroupSize(r.id(2))) this.workgroupSize = workgroupSizeOf(r, r.value(2));
        break;
      case Spv.ConstantNull:
      case Spv.Undef:
        readBlank(r);
        break;
      case Spv.Variable:
        readGlobalVariable(r);
        break;
      case Spv.Function:
        r.define(2, new FunctionEntry(r.at));
        r.skipTo(FUNCTION_END);
        break;
      default:
        if (r.opcode >= Spv.TypeVoid && r.opcode <= Spv.TypeForwardPointer) readType(r);
        else this.rareDeclaration();
    }
  }

  private isWorkgroupSize(id: number): boolean {
    const builtin = this.r.annotations.number(id, Decoration.BuiltIn);
    return builtin !== undefined && BUILT_INS.nameOf(builtin) === 'WorkgroupSize';
  }

  private rareDeclaration(): void {
    const { r } = this;
    switch (r.opcode) {
      case Spv.Capability:
        this.capability();
        break;
      case Spv.Extension:
        this.extensions.push(r.string(1));
        break;
      case Spv.ExtInstImport:
      case Spv.String:
        r.define(1, r.string(2));
        break;
      case Spv.MemoryModel:
        this.memoryModel = MEMORY_MODELS[r.word(2)];
        if (this.memoryModel === undefined) throw r.fault('this memory model is not supported');
        break;
      case Spv.EntryPoint:
        if (this.entryOffsets.push(r.at) > MAX_ENTRY_POINTS) throw r.fault(`over ${MAX_ENTRY_POINTS} entry points`);
        break;
      case Spv.ExecutionMode:
      case Spv.ExecutionModeId:
        this.modeOffsets.push(r.at);
        break;
      case Spv.SpecConstantOp:
        if (!readExpression(r, r.word(3), 4)) throw r.fault('this operation is not supported');
        break;
      case Spv.ExtInst:
      case Spv.ExtInstWithForwardRefsKHR:
        readExtended(r);
        break;
      case Spv.Nop:
      case Spv.Source:
      case Spv.SourceContinued:
      case Spv.SourceExtension:
      case Spv.ModuleProcessed:
      case Spv.Line:
      case Spv.NoLine:
      case Spv.DecorationGroup:
        break;
      default:
        throw r.unsupported();
    }
  }

  private capability(): void {
    const { r } = this;
    const name = CAPABILITIES.find(r.word(1))?.name;
    if (name === undefined) throw r.error(`the capability number ${r.word(1)} is not supported`);
    const refused = name === 'Shader' ? undefined : REFUSED_CAPABILITIES.find(([pattern]) => pattern.test(name));
    if (refused !== undefined) throw r.error(`the capability ${name} is not supported: no ${refused[1]}`);
    this.capabilities.push(name);
  }

  private entryPoint(offset: number): void {
    const { r } = this;
    r.seek(offset);
    // The IR's stages are in the order of the first execution models.
    const stage = STAGES[r.word(1)];
    if (stage === undefined) {
      throw r.error(`the execution model ${EXECUTION_MODELS.nameOf(r.word(1))} is not supported`);
    }
    const entry = r.module.addEntryPoint(r.string(3), stage, declareFunction(r, 2));
    entry.span = offset;
    if (stage === 'compute') entry.workgroupSize = this.workgroupSize;
    const listed = r.module.newMark();
    for (let i = r.afterString(3); i < r.count; i++) {
      const variable = r.pointer(i).variable!;
      if (isInterface(variable.mode) && variable.deref.mark !== listed) entry.interface.push(variable);
      variable.deref.mark = listed;
    }
  }

  private executionMode(offset: number): void {
    const { r } = this;
    r.seek(offset);
    const name = EXECUTION_MODES.find(r.word(2))?.name;
    const byId = r.opcode === Spv.ExecutionModeId;
    if (name === undefined || byId !== (name === 'LocalSizeId')) {
      throw r.error(`the execution mode ${EXECUTION_MODES.nameOf(r.word(2))} is not supported`);
    }
    const target = r.entity(1);
    const entries = r.module.entryPoints.filter(({ fn }) => target instanceof FunctionEntry && fn === target.fn);
    if (entries.length === 0) throw r.misuse(1, 'an entry point');
    for (const entry of entries) {
      if (!name.startsWith('LocalSize')) entry.modes.push({ name, operands: r.rest(3) });
      else entry.workgroupSize ??= [3, 4, 5].map((i) => (byId ? r.value(i) : r.b.uint(r.word(i))));
    }
  }
}

export function readSpirv(
  source: Uint8Array | Uint32Array,
  { filename = '<input>' }: { filename?: string } = {},
): Module {
  return new ModuleReader(new Reader(source, filename)).read();
}
