/** Changes an operand, an opcode or the order of instructions. Their lengths stay right. */
import type { Choices } from '../random/choices.ts';
import { addTo, rearrange } from './edits.ts';

const ODD_WORDS = [0, 1, 2, 3, 4, 5, 8, 16, 32, 64, 0xffff, 0x7fffffff, 0xffffffff];
const HEADER_WORDS = 5;

/** The opcode, then the operands. */
type Instruction = readonly number[];

function instructionsOf(words: Uint32Array): Instruction[] {
  const instructions: Instruction[] = [];
  for (let at = HEADER_WORDS; at < words.length; at += words[at] >>> 16) {
    instructions.push([words[at] & 0xffff, ...words.subarray(at + 1, at + (words[at] >>> 16))]);
  }
  return instructions;
}

function assemble(header: Uint32Array, instructions: Instruction[]): Uint32Array {
  const words = new Uint32Array(instructions.reduce((total, { length }) => total + length, header.length));
  words.set(header);
  let at = header.length;
  for (const instruction of instructions) {
    words[at++] = (instruction.length << 16) | (instruction[0] & 0xffff);
    for (let i = 1; i < instruction.length; i++) words[at++] = instruction[i];
  }
  return words;
}

const placeOf = ([opcode]: Instruction, at: number): number => (opcode << 16) | at;

export class SpirvMutator {
  private readonly examples: Instruction[][];
  /** What any example has as an operand of an opcode, so that a decoration is replaced by a decoration. */
  private readonly operands = new Map<number, number[]>();
  private readonly opcodesByLength = new Map<number, number[]>();

  constructor(private readonly modules: Uint32Array[]) {
    this.examples = modules.map(instructionsOf);
    for (const instruction of this.examples.flat()) {
      addTo(this.opcodesByLength, instruction.length, instruction[0]);
      for (const [at, word] of instruction.entries()) addTo(this.operands, placeOf(instruction, at), word);
    }
  }

  mutant(choices: Choices, example: number, edits: number): Uint32Array {
    const header = this.modules[example].subarray(0, HEADER_WORDS);
    const instructions = [...this.examples[example]];
    for (let i = 0; i < edits && instructions.length > 0; i++) {
      if (choices.oneIn(6)) rearrange(choices, instructions);
      else this.editInstruction(choices, instructions, header[3]);
    }
    return assemble(header, instructions);
  }

  private editInstruction(choices: Choices, instructions: Instruction[], bound: number): void {
    const index = choices.below(instructions.length);
    const words = [...instructions[index]];
    const at = choices.between(1, words.length - 1);
    const relative = (): Instruction => choices.pick(instructions.filter(([opcode]) => opcode === words[0]));
    choices.weighted([
      [4, () => words.splice(at, 1, relative()[at] ?? 0)],
      [3, () => words.splice(at, 1, choices.pick(this.operands.get(placeOf(words, at)) ?? ODD_WORDS))],
      [2, () => words.splice(at, 1, choices.below(bound))],
      [2, () => words.splice(at, 1, (words[at] ?? 0) + choices.pick([-2, -1, 1, 2]))],
      [2, () => words.splice(at, 1, choices.pick(ODD_WORDS))],
      [1, () => words.splice(at, 1)],
      [1, () => words.splice(at, 0, choices.below(bound))],
      [2, () => words.splice(0, 1, choices.pick(this.opcodesByLength.get(words.length) ?? ODD_WORDS))],
      [1, () => words.splice(0, 1, words[0] + choices.between(-4, 4))],
    ]);
    instructions[index] = words;
  }
}
