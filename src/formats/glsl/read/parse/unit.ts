/** Parses a whole file, and checks what can be known only at its end. */
import { childCount, type StructType, withoutArrays } from '../../../../ir/types.ts';
import { MAX_BUILTIN_LENGTH } from '../builtins/variables.ts';
import { checkRecursion } from '../check-stage.ts';
import { Tok } from '../preprocess/tokens.ts';
import { type Definition, Is, NO_NODES, type Unit } from '../tree.ts';
import { withElement } from '../types.ts';
import { layOutBlock } from './block-layout.ts';
import { parseExternalDeclaration } from './declarations.ts';
import { placeFeedback } from './feedback.ts';
import { lookUp } from './names.ts';
import type { Parser } from './parser.ts';
import { parseRecovering } from './recovery.ts';
import { sized } from './sizes.ts';
import { finishSubroutines } from './subroutines.ts';

/** A shader may write only one of each pair. */
const RIVAL_OUTPUTS = [
  ['gl_FragColor', 'gl_FragData'],
  ['gl_ClipVertex', 'gl_ClipDistance'],
  ['gl_ClipVertex', 'gl_CullDistance'],
];

const SIZE_IDS = ['local_size_x_id', 'local_size_y_id', 'local_size_z_id'];

export function parseUnit(p: Parser): Unit {
  p.reporter.recover(() => p.advance());
  while (!p.at(Tok.End)) parseRecovering(p, NO_NODES, parseExternalDeclaration);
  p.reporter.throwIfFailed();
  p.reporter.recover(() => finishUnit(p));
  p.reporter.throwIfFailed();
  return p.unit;
}

/** What can be done only once every declaration is known. */
function finishUnit(p: Parser): void {
  const { unit } = p;
  if (SIZE_IDS.some((id) => unit.layout.has(id))) lookUp(p, p.intern('gl_WorkGroupSize'));
  placeFeedback(p);
  for (const variable of unit.globals) {
    const { mode, type } = variable;
    if (mode !== 'ubo' && mode !== 'ssbo' && mode !== 'push_const') continue;
    const whole = sized(unit, type);
    variable.particulars.storedType = withElement(whole, layOutBlock(p, variable, withoutArrays(whole) as StructType));
  }
  if (p.interlockCalls > 0 && !unit.layout.has('interlock')) unit.layout.set('interlock', 'pixel_interlock_ordered');
  checkOutputs(p);
  finishSubroutines(p);
  if (p.mayRecurse) checkRecursion(unit, p.reporter);
}

function checkOutputs(p: Parser): void {
  const { unit, dialect } = p;
  const outputs = unit.globals.filter(({ mode }) => mode === 'shader_out');
  const written = (name: string): Definition | undefined =>
    outputs.find((output) => output.isWritten && output.name === name);
  const span = unit.functions.at(-1)?.span ?? 0;
  for (const [first, second] of RIVAL_OUTPUTS) {
    if (written(first) && written(second)) p.error(span, `a shader cannot write both ${first} and ${second}`);
  }
  const lengthOf = (name: string): number => (written(name) ? childCount(sized(unit, written(name)!.type)) : 0);
  if (
    dialect.stage !== 'tess_control' &&
    lengthOf('gl_ClipDistance') + lengthOf('gl_CullDistance') > MAX_BUILTIN_LENGTH
  ) {
    p.error(span, `there are at most ${MAX_BUILTIN_LENGTH} clip and cull distances in all`);
  }
  const { invariantAll } = p.preprocessor;
  if (dialect.stage !== 'fragment') {
    if (invariantAll !== 0) for (const output of outputs) output.is |= Is.Invariant;
    return;
  }
  if (invariantAll !== 0 && dialect.isModernEs) p.error(invariantAll, 'in a fragment shader not all can be invariant');
  const own = outputs.filter(({ depth }) => depth > 0);
  const mixed = own.find(({ isWritten }) => isWritten && (written('gl_FragColor') ?? written('gl_FragData')));
  if (mixed !== undefined) {
    p.error(mixed.span, `a shader that writes '${mixed.name}' cannot also write gl_FragColor or gl_FragData`);
  }
}
