/** Reads TGSI text. Temporaries become registers, and those become SSA values before the module is returned. */
import { Semantics, type Stage } from '../../../ir/attributes.ts';
import { Builder } from '../../../ir/builder.ts';
import { enclosingLoop, type If, type Loop } from '../../../ir/control-flow.ts';
import type { Value } from '../../../ir/instr.ts';
import { MAX_NESTING } from '../../../ir/limits.ts';
import { Module } from '../../../ir/module.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { componentOf, swizzleOf } from '../../../ir/swizzle.ts';
import { BOOL, U32, VOID, vectorOf } from '../../../ir/types.ts';
import { dce } from '../../../passes/opt/dce.ts';
import { copyProp } from '../../../passes/opt/steps.ts';
import { removeRegisters } from '../../../passes/registers/regs-to-ssa.ts';
import type { ReadOptions, Source } from '../../format.ts';
import { SourceSet, sourceText } from '../../source/source-set.ts';
import { Instruction, type Operand, STREAM_COUNT } from '../program.ts';
import { readArithmetic } from './arithmetic.ts';
import { Interface } from './interface.ts';
import { readMemoryAccess } from './memory.ts';
import { channelsOf, FIRST_CHANNELS, Operands } from './operands.ts';
import { parseProgram } from './parse.ts';
import { Resources } from './resources.ts';
import { wideBoolean } from './storage.ts';
import { isTextureOpcode, readTexture, targetOf } from './textures.ts';
import { inferVaryingTypes } from './varying-types.ts';

const JUMPS = new Map<string, Opcode>([
  ['BRK', Op.jump_break],
  ['CONT', Op.jump_continue],
  ['RET', Op.jump_return],
  ['KILL', Op.jump_terminate],
]);

const INTERPOLATIONS = new Map<string, [Opcode, operandChannels: number]>([
  ['INTERP_CENTROID', [Op.interp_at_centroid, 0]],
  ['INTERP_SAMPLE', [Op.interp_at_sample, 1]],
  ['INTERP_OFFSET', [Op.interp_at_offset, 2]],
]);

/** The instructions that belong to one stage. */
const STAGE_OF = new Map<string, Stage>([
  ...['KILL', 'KILL_IF', 'DEMOTE', 'READ_HELPER', ...INTERPOLATIONS.keys()].map((name) => [name, 'fragment'] as const),
  ['EMIT', 'geometry'],
  ['ENDPRIM', 'geometry'],
  ['BARRIER', 'compute'],
]);

const CLOSERS = ['ELSE', 'ENDIF', 'ENDLOOP', 'END'];
const WITHOUT_OPERANDS = new Set([...CLOSERS, ...JUMPS.keys(), 'BGNLOOP', 'NOP', 'DEMOTE', 'BARRIER']);
const WITH_ONE_SOURCE = new Set(['IF', 'UIF', 'KILL_IF', 'EMIT', 'ENDPRIM']);

/** The register whose value chooses among resources, if an operand has one. */
function selectorOf(operand: Operand): Operand | null {
  if (operand.file === 'CONST') return operand.dimensionIndirect;
  return operand.file === 'SAMP' || operand.file === 'BUFFER' || operand.file === 'IMAGE' ? operand.indirect : null;
}

class Translator {
  private readonly b: Builder;
  private readonly open: (If | Loop)[] = [];

  constructor(private readonly operands: Operands) {
    this.b = operands.b;
  }

  translate(instruction: Instruction, following: Instruction | undefined): void {
    const { operands, b } = this;
    const { opcode, destination, sources } = instruction;
    b.span = instruction.span;
    const stage = STAGE_OF.get(opcode);
    if (stage && stage !== b.module.entry.stage) throw operands.error(`${opcode} belongs in a ${stage} shader`);
    if (WITHOUT_OPERANDS.has(opcode)) operands.expect(instruction, false, 0);
    if (WITH_ONE_SOURCE.has(opcode)) operands.expect(instruction, false, 1);
    const selected = sources.filter(selectorOf);
    if (destination !== null && selectorOf(destination) !== null) selected.push(destination);
    if (selected.length > 1 || (selected.length > 0 && WITH_ONE_SOURCE.has(opcode))) {
      throw operands.error(`${opcode} cannot choose this resource indirectly: move the value to a temporary first`);
    }
    if (JUMPS.has(opcode)) this.jump(opcode, following!);
    else if (selected.length > 0) this.selectResource(instruction, selected[0]);
    else if (!this.structure(instruction)) this.compute(instruction);
  }

  private jump(opcode: string, following: Instruction): void {
    const { b } = this;
    const op = JUMPS.get(opcode)!;
    if ((op === Op.jump_break || op === Op.jump_continue) && enclosingLoop(b.block.list) === null) {
      throw this.operands.error(`${opcode} is not in a loop`);
    }
    // A jump ends its block, so dead code after one needs another block to stand in.
    if (CLOSERS.includes(following.opcode)) b.jump(op);
    else b.if(b.bool(true), () => b.jump(op));
  }

  private structure({ opcode, sources }: Instruction): boolean {
    const { operands, b, open } = this;
    const innermost = open.at(-1);
    if (opcode === 'IF') open.push(b.pushIf(b.fneu(operands.read(sources[0], [0], 'float'), 0)));
    else if (opcode === 'UIF') open.push(b.pushIf(b.ine(operands.read(sources[0], [0], 'int'), 0)));
    else if (opcode === 'BGNLOOP') open.push(b.pushLoop());
    else if (opcode === 'ELSE' && innermost?.kind === 'if' && b.block.list.index === 0) b.enter(innermost.elseList);
    else if (opcode === (innermost === undefined ? 'END' : innermost.kind === 'if' ? 'ENDIF' : 'ENDLOOP')) {
      if (innermost !== undefined) b.leave(open.pop()!);
    } else if (CLOSERS.includes(opcode)) {
      const awaited = innermost?.kind === 'if' ? 'ENDIF' : 'ENDLOOP';
      throw operands.error(innermost ? `expected ${awaited} before this ${opcode}` : `${opcode} closes nothing`);
    } else return false;
    if (open.length > MAX_NESTING) throw operands.error(`control flow may nest ${MAX_NESTING} deep`);
    return true;
  }

  /** Each resource is a variable of its own, so the instruction stands once for each that it may choose. */
  private selectResource(instruction: Instruction, operand: Operand): void {
    const { operands, b } = this;
    const { file } = operand;
    const first = file === 'CONST' ? operand.dimension : operand.index;
    const selector = operands.read(selectorOf(operand)!, [0], 'int');
    for (const index of operands.resources.indicesOf(file)) {
      const direct = operand.clone();
      if (file === 'CONST') [direct.dimension, direct.dimensionIndirect] = [index, null];
      else [direct.index, direct.indirect] = [index, null];
      if (index < first || !this.canChoose(instruction, direct)) continue;
      const replace = (other: Operand): Operand => (other === operand ? direct : other);
      const copy = Object.assign(new Instruction('', null, []), instruction, {
        destination: instruction.destination && replace(instruction.destination),
        sources: instruction.sources.map(replace),
      });
      b.if(b.ieq(selector, index - first), () => this.compute(copy));
    }
  }

  private canChoose(instruction: Instruction, resource: Operand): boolean {
    const { operands } = this;
    if (resource.file === 'CONST') return operands.resources.hasConstant(resource);
    if (resource.file === 'IMAGE') return operands.resources.isImageFor(resource, instruction);
    return resource.file !== 'SAMP' || operands.resources.sampler(resource, targetOf(operands, instruction)) !== null;
  }

  private compute(instruction: Instruction): void {
    const { operands, b } = this;
    const { opcode, sources } = instruction;
    if (opcode === 'NOP' || readArithmetic(operands, instruction) || readMemoryAccess(operands, instruction)) return;
    if (isTextureOpcode(opcode)) readTexture(operands, instruction);
    else if (INTERPOLATIONS.has(opcode)) this.interpolate(instruction);
    else if (opcode === 'KILL_IF') b.if(this.anyNegative(sources[0]), () => b.terminate());
    else if (opcode === 'DEMOTE') b.intrinsic(Op.demote, VOID);
    else if (opcode === 'READ_HELPER') {
      operands.expect(instruction, true, 0);
      operands.write(instruction, wideBoolean(b, b.intrinsic(Op.is_helper_invocation, BOOL)));
    } else if (opcode === 'EMIT' || opcode === 'ENDPRIM') {
      const stream = operands.read(sources[0], [0], 'uint');
      if (!stream.isConstant || stream.uintAt() >= STREAM_COUNT) throw operands.error('a stream is 0, 1, 2 or 3');
      const attrs = stream.uintAt() > 0 ? { stream: stream.uintAt() } : undefined;
      b.intrinsic(opcode === 'EMIT' ? Op.emit_vertex : Op.end_primitive, VOID, [], attrs);
    } else if (opcode === 'CLOCK') {
      operands.expect(instruction, true, 0);
      operands.write(instruction, b.intrinsic(Op.shader_clock, vectorOf(U32, 2), [], { scope: 'Subgroup' }), [0, 1]);
    } else if (opcode === 'BARRIER') {
      const semantics = Semantics.AcquireRelease | Semantics.SharedMemory;
      b.intrinsic(Op.barrier, VOID, [], { executionScope: 'Workgroup', scope: 'Workgroup', semantics });
    } else throw operands.error(`the instruction ${opcode} is not supported`);
  }

  private anyNegative(source: Operand): Value {
    const components = FIRST_CHANNELS[4].map((channel) => componentOf(source.swizzle, channel));
    const distinct = FIRST_CHANNELS[4].filter((channel) => components.indexOf(components[channel]) === channel);
    const negative = this.b.flt(this.operands.read(source, distinct, 'float'), 0);
    return distinct.length > 1 ? this.b.bany(negative) : negative;
  }

  private interpolate(instruction: Instruction): void {
    const { operands, b } = this;
    const [op, width] = INTERPOLATIONS.get(instruction.opcode)!;
    operands.expect(instruction, true, width > 0 ? 2 : 1);
    const [input, where] = instruction.sources;
    const deref = operands.place(input);
    const extra = width > 0 ? [operands.read(where, FIRST_CHANNELS[width], width === 1 ? 'int' : 'float')] : [];
    const components = channelsOf(instruction.destination!.mask).map((channel) =>
      Math.min(componentOf(input.swizzle, channel), deref.type.components - 1),
    );
    const value = b.swizzle(b.intrinsic(op, deref.type, [deref, ...extra]), swizzleOf(components));
    const magnitude = input.abs ? b.fabs(value) : value;
    operands.write(instruction, input.neg ? b.fneg(magnitude) : magnitude);
  }
}

export function readTgsi(source: Source, { filename = '<input>', bindings }: ReadOptions = {}): Module {
  const sources = new SourceSet();
  const program = parseProgram(sources, sources.add(filename, sourceText(source, filename)));
  const module = new Module();
  module.origin = { language: 'tgsi' };
  module.locate = sources.locate.bind(sources);
  const entry = module.addEntryPoint('main', program.stage, module.addFunction('main'));
  const b = new Builder(entry.fn);
  const variables = new Interface(b, program, entry);
  const translator = new Translator(new Operands(b, program, variables, new Resources(module, program, bindings)));
  program.instructions.forEach((instruction, i) => {
    translator.translate(instruction, program.instructions[i + 1]);
  });
  removeRegisters(entry.fn, { arrays: true });
  // Taking registers apart into channels leaves a move for each.
  copyProp(module);
  dce(module);
  inferVaryingTypes(entry);
  return module;
}
