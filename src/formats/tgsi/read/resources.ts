/** Turns constant buffers, samplers, storage buffers, images and shared memory into variables with bindings. */
import type { Qualifiers, VariableMode } from '../../../ir/attributes.ts';
import type { Module, Variable } from '../../../ir/module.ts';
import {
  arrayType,
  F32,
  imageType,
  member,
  type NumericType,
  structType,
  type Type,
  U32,
  vectorOf,
} from '../../../ir/types.ts';
import type { ReadOptions } from '../../format.ts';
import { ATOMIC_OPCODES } from '../opcodes.ts';
import { type Declaration, type File, type Instruction, type Operand, type Program, SHARED_BYTES } from '../program.ts';
import { imageFormats, parseTarget, type Target, TEXEL_TYPES } from '../semantics.ts';

/** In the order in which they get their bindings. */
const BOUND_FILES: File[] = ['BUFFER', 'CONST', 'SAMP', 'IMAGE'];
/** Of each kind of resource. Gallium allows 128 sampler views, and fewer of the others. */
const MAX_RESOURCES = 128;

function block(name: string, element: Type, length: number, stride: number): Type {
  return structType(name, [{ ...member('data', arrayType(element, length, stride)), offset: 0 }], true);
}

export class Resources {
  private readonly declared = new Map<File, Map<number, Declaration>>();
  /** What is added to an index to give its binding. */
  private readonly shifts = new Map<File, number>();
  private readonly variables = new Map<string, Variable>();

  constructor(
    private readonly module: Module,
    private readonly program: Program,
    private readonly bindings: ReadOptions['bindings'] = {},
  ) {
    for (const file of [...BOUND_FILES, 'SVIEW', 'MEMORY'] as const) this.declared.set(file, new Map());
    for (const declared of program.declarations) this.note(declared);
    const taken = new Set<number>();
    for (const file of BOUND_FILES) {
      const indices = this.indicesOf(file);
      const shift = indices.some((index) => taken.has(index)) ? Math.max(...taken) + 1 : 0;
      this.shifts.set(file, shift);
      for (const index of indices) taken.add(index + shift);
    }
  }

  indicesOf(file: File): number[] {
    return [...this.declared.get(file)!.keys()];
  }

  /** A block with one member, an array of vec4. */
  constants(buffer: number): Variable {
    const { last } = this.declared.get('CONST')!.get(buffer)!;
    return this.variable('CONST', buffer, 'ubo', () => block(`Const${buffer}`, vectorOf(F32, 4), last + 1, 16));
  }

  hasConstant({ dimension, index }: Operand): boolean {
    return index <= this.declared.get('CONST')!.get(dimension)!.last;
  }

  /** Whether an image has the target and the format that an instruction names, and allows what it does. */
  isImageFor(operand: Operand, { opcode, words }: Instruction): boolean {
    const [target, format, access] = this.declarationOf(operand).words;
    const isAllowed = access === 'WR' || opcode === 'LOAD' || opcode === 'RESQ';
    return isAllowed && words.includes(target) && (words.includes(format) || format === 'PIPE_FORMAT_NONE');
  }

  /** A block with one member, an array of words. */
  buffer(operand: Operand): Variable {
    this.declarationOf(operand);
    return this.variable('BUFFER', operand.index, 'ssbo', () =>
      block(`Buffer${operand.index}`, this.wordOf(operand), 0, 4),
    );
  }

  /** An array of words. Mesa declares it under one index and uses it under another, so the index is ignored. */
  shared(operand: Operand): Variable {
    const [declared] = this.declared.get('MEMORY')!.values();
    if (declared?.words[0] !== 'SHARED') throw this.module.error('only MEMORY that is SHARED is supported', operand);
    return this.variable('MEMORY', 0, 'shared', () => arrayType(this.wordOf(operand), SHARED_BYTES / 4));
  }

  /** Null if the sampler is of another kind than the instruction's target. */
  sampler(operand: Operand, target: Target): Variable | null {
    this.declarationOf(operand);
    const view = this.declared.get('SVIEW')!.get(operand.index);
    const variable = this.variable('SAMP', operand.index, 'uniform', () => {
      const texel = TEXEL_TYPES.get(view?.words[1] ?? 'FLOAT');
      if (texel === undefined) throw this.module.error(`${view!.words[1]} is no type of texel`, view);
      const declared = view === undefined ? target : this.targetOf(view);
      return imageType(texel as NumericType, { ...declared, usage: 'combined' });
    });
    const { type } = variable;
    const fits = type.kind === 'image' && type.image.dim === target.dim && type.image.arrayed === target.arrayed;
    return fits && type.image.multisampled === target.multisampled ? variable : null;
  }

  image(operand: Operand): Variable {
    const declared = this.declarationOf(operand);
    const [, pipeFormat = 'PIPE_FORMAT_NONE'] = declared.words;
    const qualifiers = declared.words.includes('WR') ? {} : { readonly: true };
    const makeType = (): Type => {
      const format = imageFormats().get(pipeFormat);
      if (format === undefined && pipeFormat !== 'PIPE_FORMAT_NONE') {
        throw this.module.error(`the image format ${pipeFormat} is not supported`, declared);
      }
      const texel = TEXEL_TYPES.get(pipeFormat.split('_').at(-1)!) ?? F32;
      return imageType(texel as NumericType, { ...this.targetOf(declared), usage: 'storage', format });
    };
    return this.variable('IMAGE', operand.index, 'image', makeType, qualifiers);
  }

  /** Words are floats where the only atomic arithmetic is on floats. */
  private wordOf({ file, index }: Operand): Type {
    const mayName = (resource?: Operand): boolean =>
      resource?.file === file && (file === 'MEMORY' || resource.indirect !== null || resource.index === index);
    const atomics = this.program.instructions.filter(
      ({ opcode, sources }) => ATOMIC_OPCODES.has(opcode) && opcode !== 'ATOMXCHG' && mayName(sources[0]),
    );
    return atomics.length > 0 && atomics.every(({ opcode }) => opcode === 'ATOMFADD') ? F32 : U32;
  }

  private note(declared: Declaration): void {
    const known = this.declared.get(declared.file);
    if (known === undefined) return;
    const buffer = Math.max(declared.dimension, 0);
    const [first, last] = declared.file === 'CONST' ? [buffer, buffer] : [declared.first, declared.last];
    if (last >= MAX_RESOURCES) throw this.module.error(`a resource's index must be below ${MAX_RESOURCES}`, declared);
    // Of the ranges of one constant buffer, the last tells its size.
    for (let i = first; i <= last; i++) if ((known.get(i)?.last ?? -1) < declared.last) known.set(i, declared);
  }

  private declarationOf(operand: Operand): Declaration {
    const declared = this.declared.get(operand.file)?.get(operand.index);
    if (declared === undefined) throw this.module.error(`${operand.file}[${operand.index}] is not declared`, operand);
    return declared;
  }

  private targetOf(declared: Declaration): Target {
    const target = parseTarget(declared.words[0] ?? '');
    if (target === null) throw this.module.error(`${declared.file} needs a texture target, such as 2D`, declared);
    return target;
  }

  private variable(file: File, index: number, mode: VariableMode, makeType: () => Type, own?: Qualifiers): Variable {
    const name = file.toLowerCase() + index;
    let variable = this.variables.get(name);
    if (variable === undefined) {
      const shift = this.shifts.get(file);
      const { set = 0, binding = index + (shift ?? 0) } = this.bindings?.[name] ?? {};
      variable = this.module.addVariable(name, makeType(), mode, shift === undefined ? {} : { set, binding, ...own });
      this.variables.set(name, variable);
    }
    return variable;
  }
}
