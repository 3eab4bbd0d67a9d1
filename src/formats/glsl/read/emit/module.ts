/** Makes the module of one stage: its interface, its entry point, and the functions that this reaches. */
import type { ExecutionMode, Stage } from '../../../../ir/attributes.ts';
import type { Value } from '../../../../ir/instr.ts';
import type { EntryPoint, Module } from '../../../../ir/module.ts';
import { U32, VOID } from '../../../../ir/types.ts';
import { isMain } from '../check-stage.ts';
import { versionLine } from '../dialect.ts';
import { reference, type Signature, type Unit } from '../tree.ts';
import { adjustFragCoord, adjustInstanceId, trimFragData } from './built-ins.ts';
import { emitParameters, functionOf } from './calls.ts';
import { Emitter } from './emitter.ts';
import { emitInto, emitPlace } from './expressions.ts';
import { emitStatement } from './statements.ts';
import { addInterface, pascalCase } from './variables.ts';

/** The execution modes that are not simply the layout id in SPIR-V's spelling. */
const MODE_NAMES = new Map([
  ['equal_spacing', 'SpacingEqual'],
  ['fractional_even_spacing', 'SpacingFractionalEven'],
  ['fractional_odd_spacing', 'SpacingFractionalOdd'],
  ['cw', 'VertexOrderCw'],
  ['ccw', 'VertexOrderCcw'],
  ['vertices', 'OutputVertices'],
  ['max_vertices', 'OutputVertices'],
  ['full_quads', 'RequireFullQuadsKHR'],
  ['quad_derivatives', 'QuadDerivativesKHR'],
]);

function modesOf(key: string, value: number | string): ExecutionMode[] {
  if (/^(local_size|xfb_stride|num_views)/.test(key) || value === 'depth_any') return [];
  if (typeof value === 'number') return [{ name: MODE_NAMES.get(key) ?? pascalCase(key), operands: [value] }];
  let name = MODE_NAMES.get(value) ?? pascalCase(value);
  if (key === 'output primitive') name = `Output${name}`;
  else if (key === 'input primitive' && /^points|^lines|adjacency/.test(value)) name = `Input${name}`;
  else if (key === 'interlock') name += 'EXT';
  else if (key === 'derivatives') name = name.replace(/nv$|khr$/, 'KHR');
  return [{ name, operands: [] }];
}

/** What holds in each stage unless its layout says otherwise. */
const DEFAULT_MODES: Partial<Record<Stage, [key: string, name: string, ...operands: number[]][]>> = {
  fragment: [['origin', 'OriginUpperLeft']],
  geometry: [['invocations', 'Invocations', 1]],
  tess_eval: [
    ['spacing', 'SpacingEqual'],
    ['winding', 'VertexOrderCcw'],
  ],
};

function addModes(entry: EntryPoint, { layout, feedbackEnds, workgroupSize }: Unit, module: Module): void {
  const { modes, stage } = entry;
  for (const [key, value] of layout) modes.push(...modesOf(key, value));
  for (const [key, name, ...operands] of DEFAULT_MODES[stage] ?? []) {
    if (!layout.has(key)) modes.push({ name, operands });
  }
  if (feedbackEnds.size > 0) modes.push({ name: 'Xfb', operands: [] });
  if (stage !== 'compute') return;
  const size = (axis: string, i: number): Value =>
    workgroupSize[i]?.ir ?? module.constant(U32, [Number(layout.get(`local_size_${axis}`) ?? 1)]);
  entry.workgroupSize = [...'xyz'].map(size);
}

/** Runs the initialisers of globals that are no constants, in the order that they were written. */
function initializeGlobals(e: Emitter): void {
  adjustFragCoord(e);
  adjustInstanceId(e);
  for (const global of e.unit.globals) {
    const { initializer, mode, span } = global;
    if (mode === 'shader_temp' && initializer !== null && !initializer.isKnown) {
      emitInto(e, initializer, emitPlace(e, reference(global, span)));
    }
  }
}

function emitFunction(e: Emitter, signature: Signature, isEntry: boolean): void {
  const fn = signature.ir!;
  e.begin(signature, fn);
  const { b } = e;
  b.span = signature.span;
  if (isEntry) initializeGlobals(e);
  emitParameters(e, signature);
  emitStatement(e, signature.body!);
  if (!b.hasJumped && fn.returnType !== VOID) b.return(e.zeroes ? b.zero(fn.returnType) : b.undef(fn.returnType));
}

/** @param isLibrary Keeps the functions that `main` does not reach, and needs no `main`. */
export function emitModule(module: Module, unit: Unit, isLibrary: boolean): void {
  const e = new Emitter(module, unit);
  const { dialect, functions } = unit;
  const main = functions.find(isMain);
  module.origin = {
    ...module.origin,
    language: 'glsl',
    version: versionLine(dialect),
  };
  if (dialect.extensions.size > 0) module.origin.extensions = [...dialect.extensions].map((name) => `GL_${name}`);
  if (unit.layout.has('num_views')) module.origin.viewCount = Number(unit.layout.get('num_views'));
  addInterface(e);
  for (const root of functions) if (root === main || (isLibrary && root.body !== null)) functionOf(e, root, root);
  for (let i = 0; i < e.reached.length; i++) emitFunction(e, e.reached[i], e.reached[i] === main);
  if (main === undefined) return;
  if (dialect.stage === 'fragment') trimFragData(module);
  const entry = module.addEntryPoint('main', dialect.stage, main.ir!);
  entry.interface = module.variables.filter(
    ({ mode }) => mode === 'shader_in' || mode === 'shader_out' || mode === 'system_value',
  );
  addModes(entry, unit, module);
}
