/** The built-in inputs and outputs of random programs, which each language declares and types in its own way. */
import { arrayType, BOOL, F32, I32, Op, type Type, U32, vectorOf } from '../../src/ir/index.ts';
import type { Program } from './program.ts';
import { addOutput } from './stages.ts';
import { rootOf } from './statements.ts';

const TRIPLE = vectorOf(U32, 3);

const INPUTS: Record<string, [builtin: string, Type][]> = {
  compute: [
    ['LocalInvocationId', TRIPLE],
    ['LocalInvocationIndex', U32],
    ['WorkgroupId', TRIPLE],
    ['NumWorkgroups', TRIPLE],
  ],
  vertex: [
    ['VertexIndex', I32],
    ['VertexIndex', U32],
  ],
  fragment: [['FrontFacing', BOOL]],
};

const OUTPUTS: Record<string, [builtin: string, Type][]> = {
  vertex: [['ClipDistance', arrayType(F32, 2)]],
  fragment: [['FragDepth', F32]],
};

export function addBuiltinInput(program: Program): void {
  const [builtin, type] = program.choices.pick(INPUTS[program.entry.stage]);
  const input = program.addInterface(builtin, type, 'system_value', { builtin });
  program.globals.push(rootOf(input, false));
  if (type === BOOL) program.specials.push((b) => b.convert(Op.b2i, b.load(input)));
}

export function addBuiltinOutput(program: Program): void {
  const [builtin, type] = program.choices.pick(OUTPUTS[program.entry.stage]);
  addOutput(program, builtin, { type, qualifiers: { builtin } });
}
