/** Cuts the basic blocks of SPIR-V into rows of smaller ones, as producers such as naga leave them. */
import { Spv } from '../../src/formats/spirv/grammar.generated.ts';
import { instructionsOf } from '../support/spirv.ts';
import type { Choices } from './choices.ts';

const HEADER_WORDS = 5;
const BOUND = 3;
const MERGES = [Spv.LoopMerge, Spv.SelectionMerge];

const opcodeOf = ([first]: number[]): Spv => first & 0xffff;
const withId = (opcode: Spv, id: number): number[] => [(2 << 16) | opcode, id];

/** Whether the block that holds an instruction heads a loop, whose back edge must find the merge instruction. */
function headsLoop(instructions: number[][], from: number): boolean {
  for (let i = from; i < instructions.length && opcodeOf(instructions[i]) !== Spv.Label; i++) {
    if (opcodeOf(instructions[i]) === Spv.LoopMerge) return true;
  }
  return false;
}

export function splitBlocks(words: Uint32Array, choices: Choices): Uint32Array {
  const header = [...words.subarray(0, HEADER_WORDS)];
  const instructions = instructionsOf(words).map(({ at, operands }) => [words[at], ...operands]);
  /** For each label, that of the last block that it became. */
  const lastParts = new Map<number, number>();
  let label = 0;
  const split = instructions.flatMap((instruction, i) => {
    const opcode = opcodeOf(instruction);
    if (opcode === Spv.Label || opcode === Spv.FunctionEnd) label = instruction[1] ?? 0;
    const isFixed = [Spv.Label, Spv.Phi, Spv.Variable].includes(opcode) || label === 0;
    if (isFixed || MERGES.includes(opcodeOf(instructions[i - 1])) || !choices.oneIn(4) || headsLoop(instructions, i)) {
      return [instruction];
    }
    const next = header[BOUND]++;
    lastParts.set(label, next);
    return [withId(Spv.Branch, next), withId(Spv.Label, next), instruction];
  });
  for (const phi of split.filter((instruction) => opcodeOf(instruction) === Spv.Phi)) {
    for (let parent = 4; parent < phi.length; parent += 2) phi[parent] = lastParts.get(phi[parent]) ?? phi[parent];
  }
  return Uint32Array.from([...header, ...split.flat()]);
}
