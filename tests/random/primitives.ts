/** What random geometry and tessellation shaders take and give. */
import {
  arrayType,
  type Builder,
  F32,
  I32,
  Op,
  type Type,
  U32,
  type Value,
  type Variable,
  VOID,
  vectorOf,
} from '../../src/ir/index.ts';
import type { Program } from './program.ts';
import { addOutputs, addResult, randomVaryings } from './stages.ts';
import { forEachLeaf, rootOf } from './statements.ts';

const VERTICES = 3;
/** The length that GLSL gives the inputs of a tessellation stage. */
const LONGEST_PATCH = 32;
const MOST_EMISSIONS = 4;
const WORDS = vectorOf(U32, 4);

function addModes({ entry }: Program, modes: Record<string, number[]>): void {
  for (const [name, operands] of Object.entries(modes)) entry.modes.push({ name, operands });
}

function addBuiltin(program: Program, builtin: string): Variable {
  const variable = program.addInterface(builtin, I32, 'system_value', { builtin });
  program.globals.push(rootOf(variable, false));
  return variable;
}

function addVertexInputs(program: Program, length: number): void {
  const { choices } = program;
  const primitive = addBuiltin(program, 'PrimitiveId');
  for (const location of [0, 1]) {
    const input = program.addInterface(`input${location}`, arrayType(WORDS, length), 'shader_in', { location });
    const vertex = (b: Builder): Value | number =>
      choices.oneIn(3) ? b.umod(b.iadd(b.load(primitive), choices.below(4)), VERTICES) : choices.below(VERTICES);
    program.globals.push({
      type: WORDS,
      mode: 'shader_in',
      isWritable: false,
      place: (b) => b.element(input, vertex(b)),
    });
  }
}

/** An emission leaves the outputs undefined, so they get their first values again. */
export function setUpGeometry(program: Program): void {
  const { choices, module } = program;
  addModes(program, { Triangles: [], Invocations: [4], OutputPoints: [], OutputVertices: [MOST_EMISSIONS + 1] });
  addBuiltin(program, 'InvocationId');
  addVertexInputs(program, VERTICES);
  const storeResult = addResult(program);
  const resets = randomVaryings(program).map(({ type, qualifiers }) => {
    const output = program.addInterface(`output${qualifiers.location}`, type, 'shader_out', { ...qualifiers });
    program.globals.push(rootOf(output));
    const first = choices.below(3);
    return (b: Builder): void => forEachLeaf(b, output, (leaf) => b.store(leaf, b.literal(leaf.type, first)));
  });
  const emitted = module.addVariable('emitted', U32, 'shader_temp');
  emitted.initializer = 'zero';
  program.prologue.push(({ b }) => {
    for (const reset of resets) reset(b);
  });
  program.publish = (b) => {
    storeResult(b);
    b.intrinsic(Op.emit_vertex, VOID);
  };
  program.specials.push((b) => {
    b.if(b.ult(b.load(emitted), MOST_EMISSIONS), () => {
      b.store(emitted, b.iadd(b.load(emitted), 1));
      program.publish(b);
      if (choices.oneIn(3)) b.intrinsic(Op.end_primitive, VOID);
      for (const reset of resets) reset(b);
    });
    return b.load(emitted);
  });
}

/** Each invocation writes its own vertex, and reads the others and the patch between barriers. */
export function setUpTessControl(program: Program): void {
  const { choices, palette } = program;
  addModes(program, { OutputVertices: [VERTICES] });
  const id = addBuiltin(program, 'InvocationId');
  addVertexInputs(program, LONGEST_PATCH);
  const perVertex = (name: string, type: Type, location: number): Variable =>
    program.addInterface(name, arrayType(type, VERTICES), 'shader_out', { location });
  const type = vectorOf(choices.pick([F32, I32]), choices.between(1, 4));
  const [result, output] = [perVertex('result', U32, 0), perVertex('output', type, 1)];
  const patch = program.addInterface('common', type, 'shader_out', { location: 2, patch: true });
  const levels = program.addInterface('levels', arrayType(F32, 4), 'shader_out', {
    builtin: 'TessLevelOuter',
    patch: true,
  });
  const barrier = (b: Builder): unknown =>
    b.intrinsic(Op.barrier, VOID, [], { executionScope: 'Workgroup', scope: 'Invocation', semantics: 0 });
  program.publish = (b) => b.copy(b.element(result, b.load(id)), program.hash);
  program.globals.push({ type, mode: 'shader_out', isWritable: true, place: (b) => b.element(output, b.load(id)) });
  program.prologue.push((body) => {
    const { b, expressions } = body;
    const exchange = (): void => {
      body.fill(b.element(output, b.load(id)));
      b.if(b.ieq(b.load(id), choices.below(VERTICES)), () =>
        expressions.scoped(() => {
          body.fill(patch);
          body.fill(levels);
        }),
      );
      barrier(b);
      body.observeAll(choices.pick([output, patch, levels, b.element(output, expressions.below(VERTICES, 0))]));
      barrier(b);
    };
    b.store(b.element(output, b.load(id)), palette.constant(b, type));
    choices.several(0, 2, () => choices.part(exchange));
  });
}

export function setUpTessEval(program: Program): void {
  addModes(program, { Triangles: [], SpacingEqual: [], VertexOrderCcw: [] });
  addVertexInputs(program, LONGEST_PATCH);
  program.globals.push(rootOf(program.addInterface('common', WORDS, 'shader_in', { location: 2, patch: true }), false));
  const coordinates = program.addInterface('coordinates', vectorOf(F32, 3), 'system_value', { builtin: 'TessCoord' });
  // Nothing else tells the invocations apart.
  const cell = program.module.addVariable('cell', vectorOf(U32, 3), 'shader_temp');
  program.globals.push(rootOf(cell, false), rootOf(cell, false));
  program.publish = addResult(program);
  addOutputs(program, randomVaryings(program));
  program.prologue.unshift(({ b }) => b.store(cell, b.convert(Op.f2u, b.fmul(b.load(coordinates), 8))));
}
