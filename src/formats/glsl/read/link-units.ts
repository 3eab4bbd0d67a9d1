/** Joins the units of one stage, and checks what a stage needs as a whole. */

import { arrayType, childCount, withoutArrays } from '../../../ir/types.ts';
import type { Note, Reporter } from '../../source/reporter.ts';
import { MAX_FEEDBACK_STRIDE } from './builtins/variables.ts';
import { fold } from './fold.ts';
import { sameParameters } from './parse/functions.ts';
import { isPerVertex, sized, vertexCount } from './parse/sizes.ts';
import { type Definition, type Folded, Is, type Node, type Signature, Unit } from './tree.ts';
import { isUnsized, matchingTypes, typeName } from './types.ts';

/** What each stage's layout must say. */
const REQUIRED_LAYOUTS: Record<string, [key: string, example: string][]> = {
  tess_control: [['vertices', 'layout(vertices = 3) out;']],
  tess_eval: [['input primitive', 'layout(triangles) in;']],
  geometry: [
    ['input primitive', 'layout(triangles) in;'],
    ['output primitive', 'layout(triangle_strip) out;'],
    ['max_vertices', 'layout(max_vertices = 3) out;'],
  ],
};

/** A block is known by its own name, and not by that of its instance. */
function keyOf({ name, mode, type, depth }: Definition): string {
  const element = withoutArrays(type);
  if (element.kind === 'struct' && element.block) return `${mode} ${element.name}`;
  return depth === 0 ? `${mode} ${name}` : name;
}

const bitsOf = (folded: Folded): string => (Array.isArray(folded) ? folded.map(bitsOf).join() : folded.constant.join());

/** Why two declarations of one global cannot be the same variable, or null. The first takes on what the second adds. */
function mergeGlobal(stage: Unit, first: Definition, second: Definition): string | null {
  const [a, b] = [first.type, second.type];
  if (first.mode !== second.mode) return 'is declared with different storage qualifiers';
  if (
    a.kind === 'array' &&
    b.kind === 'array' &&
    (isUnsized(a) || isUnsized(b)) &&
    matchingTypes(a.element, b.element)
  ) {
    const length = Math.max(childCount(sized(stage, a)), childCount(sized(stage, b)));
    if ((a.length || b.length || length) < length) return 'is indexed beyond the size that another unit gives it';
    if (a.length + b.length === 0) stage.highestIndices.set(a, length - 1);
    else first.type = a.length > 0 ? a : b;
  } else if (!matchingTypes(a, b)) return `is declared as both '${typeName(a)}' and '${typeName(b)}'`;
  if ((first.is ^ second.is) & (Is.Invariant | Is.Auxiliary | Is.Flat | Is.NoPerspective) && first.depth > 0)
    return 'is declared with different qualifiers';
  const isSet = ({ isUsed, more }: Definition): boolean => isUsed || more?.isRedeclared === true;
  const idsOf = ({ layout }: Definition): string => [...(layout?.keys() ?? [])].sort().join();
  if (first.name === 'gl_FragCoord' && isSet(first) && isSet(second) && idsOf(first) !== idsOf(second))
    return 'has different layouts';
  if (matchingTypes(a, b) && !matchingTypes(first.more?.storedType ?? a, second.more?.storedType ?? b))
    return 'has different layouts';
  for (const [id, value] of second.layout ?? []) {
    if ((first.layout?.get(id) ?? value) !== value) return `is declared with different values of '${id}'`;
    first.layout = new Map([...(first.layout ?? []), [id, value]]);
  }
  const [x, y] = [first.initializer, second.initializer];
  if (x !== null && y !== null && !(x.isKnown && y.isKnown && bitsOf(fold(x)) === bitsOf(fold(y))))
    return 'has different initialisers';
  first.initializer ??= y;
  first.is |= second.is;
  first.isUsed ||= second.isUsed;
  first.isWritten ||= second.isWritten;
  second.particulars.linkedTo = first;
  return null;
}

function mergeUnits(units: Unit[], reporter: Reporter): Unit {
  const stage = new Unit((units.find(({ functions }) => functions.some(isMain)) ?? units[0]).dialect);
  const globals = new Map<string, Definition>();
  for (const unit of units) {
    if (unit.dialect.es !== stage.dialect.es) reporter.error(0, 'GLSL ES and desktop GLSL cannot be linked');
    for (const [type, index] of unit.highestIndices) stage.highestIndices.set(type, index);
    for (const [key, end] of unit.feedbackEnds)
      stage.feedbackEnds.set(key, Math.max(end, stage.feedbackEnds.get(key) ?? 0));
    for (const [key, value] of unit.layout) {
      if ((stage.layout.get(key) ?? value) !== value)
        reporter.error(0, `the units of the stage disagree on the ${key}`);
      stage.layout.set(key, value);
    }
    unit.workgroupSize.forEach((size, i) => {
      stage.workgroupSize[i] ??= size;
    });
    for (const global of unit.globals) {
      const first = globals.get(keyOf(global));
      const fault = first === undefined ? null : mergeGlobal(stage, first, global);
      if (first === undefined) globals.set(keyOf(global), global);
      else if (fault !== null)
        reporter.error(global.span || first.span, `'${global.name || typeName(global.type)}' ${fault}`, [
          { span: first.span, message: 'it is also declared here' },
        ]);
    }
    stage.functions.push(...unit.functions);
  }
  stage.globals.push(...globals.values());
  for (const signature of stage.functions) {
    const isSame = (other: Signature): boolean =>
      other.name === signature.name && sameParameters(other, signature, matchingTypes);
    const definition = stage.functions.find((other) => other.body !== null && isSame(other));
    if (definition === undefined || definition === signature) continue;
    const notes = [{ span: definition.span, message: 'it is defined here' }];
    const agrees =
      matchingTypes(signature.returnType, definition.returnType) &&
      signature.parameters.every(({ passing }, i) => passing === definition.parameters[i].passing);
    if (signature.body !== null) reporter.error(signature.span, `'${signature.name}' is defined in two units`, notes);
    else if (!agrees)
      reporter.error(signature.span, `this declaration of '${signature.name}' does not match its definition`, notes);
    signature.linkedTo = definition;
  }
  return stage;
}

const isMain = ({ name, body }: Signature): boolean => name === 'main' && body !== null;

/** Reports each call that closes a cycle. */
export function checkRecursion({ functions }: Unit, reporter: Reporter): void {
  const done = new Set<Signature>();
  const open = new Map<Signature, Node[]>();
  for (const root of functions) {
    const path = done.has(root) || root.calls.length === 0 ? [] : [root];
    while (path.length > 0) {
      const caller = path[path.length - 1];
      if (!open.has(caller)) open.set(caller, [...caller.calls]);
      const call = open.get(caller)!.pop();
      const callee = call && (call.signature.linkedTo ?? call.signature);
      if (callee === undefined) {
        open.delete(caller);
        done.add(path.pop()!);
      } else if (open.has(callee)) {
        const cycle = [...path.slice(path.indexOf(callee)), callee].map(({ name }) => name).join(' -> ');
        reporter.error(call!.span, `a shader cannot recurse: ${cycle}`);
      } else if (callee.calls.length > 0 && !done.has(callee)) path.push(callee);
    }
  }
}

/** What a whole stage needs, and this one does not have. */
export function missingParts({ functions, layout, dialect }: Unit, needsMain: boolean): Note[] {
  const main = functions.find(isMain);
  if (main === undefined) return needsMain ? [{ span: 0, message: "the shader has no function 'main'" }] : [];
  const missing = (REQUIRED_LAYOUTS[dialect.stage] ?? [])
    .filter(([key]) => !layout.has(key))
    .map(([key, example]) => ({
      span: main.span,
      message: `a ${dialect.stage} shader must declare its ${key}, as in '${example}'`,
    }));
  const reached = new Set([main]);
  for (const { calls } of reached) {
    for (const { signature, span } of calls) {
      const callee = signature.linkedTo ?? signature;
      if (callee.body === null && !reached.has(callee))
        missing.push({ span, message: `'${callee.name}' is declared, but never defined` });
      reached.add(callee);
    }
  }
  return missing;
}

function checkLayout(stage: Unit, reporter: Reporter): void {
  const { layout, dialect } = stage;
  for (const [key, end] of stage.feedbackEnds) {
    const stride = Number(layout.get(key) ?? end);
    if (stride < end || stride % 4 !== 0 || end > MAX_FEEDBACK_STRIDE)
      reporter.error(0, `the ${key} must be a multiple of 4, from ${end} to ${MAX_FEEDBACK_STRIDE}`);
  }
  for (const global of stage.globals) {
    const { type } = global;
    if (type.kind !== 'array' || !isPerVertex(dialect, global)) continue;
    const count = vertexCount(stage, global);
    if (type.length === 0) global.type = arrayType(type.element, count);
    else if (count > 0 && type.length !== count)
      reporter.error(global.span, `'${global.name}' must have ${count} elements`);
  }
}

export function linkUnits(units: Unit[], reporter: Reporter, needsMain: boolean): Unit {
  const stage = units.length === 1 ? units[0] : mergeUnits(units, reporter);
  if (units.length > 1) checkRecursion(stage, reporter);
  for (const { span, message } of missingParts(stage, needsMain)) reporter.error(span, message);
  checkLayout(stage, reporter);
  reporter.throwIfFailed();
  return stage;
}
