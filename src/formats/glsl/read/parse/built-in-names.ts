/** Defines each built-in variable when the shader first names it. */
import { arrayType, childType, I32, member, structType, U32, vectorOf } from '../../../../ir/types.ts';
import { type BuiltinVariable, builtinVariables } from '../builtins/variables.ts';
import { fold } from '../fold.ts';
import type { Word } from '../preprocess/words.ts';
import { Definition, Fact, gathering, Is, Kind, literal, type Node, Precision, reference } from '../tree.ts';
import { isUnsized } from '../types.ts';
import { makeConstant } from './constants.ts';
import type { Parser } from './parser.ts';
import { sizePerVertex } from './sizes.ts';

export function builtinNamed(p: Parser, word: Word): Definition | null {
  const { stage } = p.dialect;
  const { text } = word;
  const readsVertices = stage === 'tess_control' || stage === 'tess_eval' || stage === 'geometry';
  if (text === 'gl_in' && readsVertices) return vertexArray(p, word, Is.In);
  if (text === 'gl_out' && stage === 'tess_control') return vertexArray(p, word, Is.Out);
  if (text === 'gl_WorkGroupSize' && stage === 'compute') return workgroupSize(p, word);
  const builtin = builtinVariables()
    .get(text)
    ?.find(({ feature }) => p.dialect.has(feature));
  if (builtin === undefined || (builtin.isPerVertex && p.unit.perVertex.has('shader_out'))) return null;
  if (builtin.mode === null) return new Definition('type', word, builtin.type, 0);
  const variable = instantiate(p, builtin);
  if (builtin.values === null) p.unit.globals.push(variable);
  else {
    const values = builtin.values.map((value) => literal(I32, value, 0));
    variable.folded = fold(gathering(Kind.Construct, builtin.type, 0, values));
    variable.facts = Fact.None;
  }
  return variable;
}

function instantiate(p: Parser, { name, type, mode, is, precision, builtin }: BuiltinVariable): Definition {
  // An array without a size is known by its identity, so each variable gets its own.
  const variable = new Definition(
    'variable',
    p.intern(name),
    isUnsized(type) ? arrayType(childType(type), 0) : type,
    0,
  );
  variable.mode = mode!;
  variable.is = is | (name.startsWith('gl_TessLevel') ? Is.Patch : 0);
  variable.precision = p.dialect.es || precision === Precision.None ? precision : Precision.High;
  variable.particulars.builtin = builtin;
  return variable;
}

/** What gl_PerVertex holds in this dialect, whatever the stage. */
export function perVertexMembers(p: Parser): Definition[] {
  const variables = [...builtinVariables().values()].map(([first]) => first);
  return variables
    .filter(({ isPerVertex, feature }) => isPerVertex && p.dialect.hasInSomeStage(feature))
    .map((builtin) => instantiate(p, builtin));
}

/** gl_in or gl_out. It never becomes a variable: each of its members becomes an array of its own. */
export function vertexArray(p: Parser, word: Word, is: Is, members = perVertexMembers(p), length = 0): Definition {
  const block = structType(
    'gl_PerVertex',
    members.map(({ name, type }) => member(name, type)),
    true,
  );
  const array = new Definition('variable', word, arrayType(block, length), p.token.span);
  p.members.set(block, members);
  for (const variable of [array, ...members]) {
    if (variable !== array) variable.type = arrayType(variable.type, length);
    variable.mode = is === Is.In ? 'shader_in' : 'shader_out';
    variable.is = (variable.is & ~Is.InOut) | is;
    p.unit.globals.push(variable);
    sizePerVertex(p, variable);
  }
  return array;
}

function workgroupSize(p: Parser, word: Word): Definition {
  const { layout } = p.unit;
  const { span } = p.token;
  if (![...layout.keys()].some((id) => id.startsWith('local_size'))) {
    p.fail(span, "'gl_WorkGroupSize' can be used only after 'layout(local_size_x = ...) in;'");
  }
  const sizes = [...'xyz'].map((axis, i): Node => {
    const size = literal(U32, Number(layout.get(`local_size_${axis}`) ?? 1), span);
    const id = layout.get(`local_size_${axis}_id`);
    if (id === undefined) return size;
    const constant = new Definition('variable', null, U32, span);
    constant.layout = new Map([['constant_id', id]]);
    makeConstant(p, constant, size);
    p.unit.workgroupSize[i] = constant;
    return reference(constant, span);
  });
  const variable = new Definition('variable', word, vectorOf(U32, 3), 0);
  makeConstant(p, variable, gathering(Kind.Construct, variable.type, span, sizes), true);
  return variable;
}
