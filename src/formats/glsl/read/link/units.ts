/** Joins the units of one stage: their globals become one, and their prototypes find their definitions. */
import type { VariableMode } from '../../../../ir/attributes.ts';
import { childCount, withoutArrays } from '../../../../ir/types.ts';
import type { Reporter } from '../../../source/reporter.ts';
import { builtinVariables } from '../builtins/variables.ts';
import { checkRecursion, isMain } from '../check-stage.ts';
import { fold } from '../fold.ts';
import { sameParameters } from '../parse/functions.ts';
import { sized } from '../parse/sizes.ts';
import { type Definition, Fact, type Folded, Is, type Signature, Unit } from '../tree.ts';
import { isUnsized, matchingTypes, typeName } from '../types.ts';

/** A block is known by its own name, and not by that of its instance. */
function keyOf({ name, mode, type, depth }: Definition): string {
  const element = withoutArrays(type);
  if (element.kind === 'struct' && element.block) return `${mode} ${element.name}`;
  return depth === 0 ? `${mode} ${name}` : name;
}

const bitsOf = (folded: Folded): string => (Array.isArray(folded) ? folded.map(bitsOf).join() : folded.constant.join());

/** Why the types of two declarations cannot be one, or null. The first takes on a size that the second gives. */
function mergeTypes(stage: Unit, first: Definition, second: Definition): string | null {
  const [a, b] = [first.type, second.type];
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
  if (matchingTypes(a, b) && !matchingTypes(first.more?.storedType ?? a, second.more?.storedType ?? b)) {
    return 'has different layouts';
  }
  first.more?.members.forEach(({ type }, i) => {
    if (!isUnsized(type)) return;
    const indices = [type, second.more!.members[i].type].map((array) => stage.highestIndices.get(array) ?? 0);
    stage.highestIndices.set(type, Math.max(...indices));
  });
  return null;
}

function mergeLayouts(first: Definition, second: Definition): string | null {
  const isSet = ({ isUsed, more }: Definition): boolean => isUsed || more?.isRedeclared === true;
  const formOf = ({ layout, more }: Definition): string =>
    [more?.isRedeclared, ...(layout?.keys() ?? [])].sort().join();
  if (first.name === 'gl_FragCoord' && isSet(first) && isSet(second) && formOf(first) !== formOf(second)) {
    return 'must be declared in the same way in each unit that uses it';
  }
  for (const [id, value] of second.layout ?? []) {
    if ((first.layout?.get(id) ?? value) !== value) return `is declared with different values of '${id}'`;
    first.layout = new Map([...(first.layout ?? []), [id, value]]);
  }
  return null;
}

/** Why two declarations of one global cannot be the same variable, or null. The first takes on what the second adds. */
function mergeGlobal(stage: Unit, first: Definition, second: Definition): string | null {
  if (first.mode !== second.mode) return 'is declared with different storage qualifiers';
  if ((first.is ^ second.is) & (Is.Invariant | Is.Auxiliary | Is.Flat | Is.NoPerspective) && first.depth > 0) {
    return 'is declared with different qualifiers';
  }
  const fault = mergeTypes(stage, first, second) ?? mergeLayouts(first, second);
  if (fault !== null) return fault;
  const [x, y] = [first.initializer, second.initializer];
  if (x !== null && y !== null && !(x.isKnown && y.isKnown && bitsOf(fold(x)) === bitsOf(fold(y)))) {
    return 'has different initialisers';
  }
  first.initializer ??= y;
  first.is |= second.is;
  first.isUsed ||= second.isUsed;
  first.isWritten ||= second.isWritten;
  second.particulars.linkedTo = first;
  return null;
}

/** The names of what a unit has left in gl_PerVertex, if it uses any of that; `all` if it has not declared it. */
export function perVertexUse({ perVertex, globals }: Unit, mode: VariableMode): string | undefined {
  const kept = perVertex.get(mode);
  if (kept !== undefined) return kept.map(({ name }) => name).join();
  const isMember = ({ name }: Definition): boolean => builtinVariables().get(name)?.[0].isPerVertex === true;
  return globals.some((global) => global.isUsed && global.mode === mode && isMember(global)) ? 'all' : undefined;
}

function mergePerVertex(stage: Unit, units: Unit[], reporter: Reporter): void {
  for (const mode of ['shader_in', 'shader_out'] as const) {
    const kept = units.find(({ perVertex }) => perVertex.has(mode))?.perVertex.get(mode);
    if (kept === undefined) continue;
    stage.perVertex.set(mode, kept);
    const form = perVertexUse(stage, mode);
    if (units.some((unit) => (perVertexUse(unit, mode) ?? form) !== form)) {
      reporter.error(kept[0].span, 'each unit that uses gl_PerVertex must declare it in the same way');
    }
  }
}

function linkFunctions(functions: Signature[], reporter: Reporter): void {
  for (const signature of functions) {
    const isSame = (other: Signature): boolean =>
      other.name === signature.name && sameParameters(other, signature, matchingTypes);
    const definition = functions.find((other) => other.body !== null && isSame(other));
    if (definition === undefined || definition === signature) continue;
    const notes = [{ span: definition.span, message: 'it is defined here' }];
    const agrees =
      matchingTypes(signature.returnType, definition.returnType) &&
      signature.parameters.every(({ passing }, i) => passing === definition.parameters[i].passing);
    if (signature.body !== null) reporter.error(signature.span, `'${signature.name}' is defined in two units`, notes);
    else if (!agrees) {
      reporter.error(signature.span, `this declaration of '${signature.name}' does not match its definition`, notes);
    }
    signature.linkedTo = definition;
  }
}

export function mergeUnits(units: Unit[], reporter: Reporter): Unit {
  const { dialect, options } = units.find(({ functions }) => functions.some(isMain)) ?? units[0];
  const stage = new Unit(dialect, options);
  const globals = new Map<string, Definition>();
  for (const unit of units) {
    if (unit.dialect.es !== stage.dialect.es) reporter.error(0, 'GLSL ES and desktop GLSL cannot be linked');
    for (const [type, index] of unit.highestIndices) stage.highestIndices.set(type, index);
    for (const [key, end] of unit.feedbackEnds) {
      stage.feedbackEnds.set(key, Math.max(end, stage.feedbackEnds.get(key) ?? 0));
    }
    for (const [key, value] of unit.layout) {
      if ((stage.layout.get(key) ?? value) !== value) {
        reporter.error(0, `the units of the stage disagree on the ${key}`);
      }
      stage.layout.set(key, value);
    }
    unit.workgroupSize.forEach((size, i) => {
      stage.workgroupSize[i] ??= size;
    });
    stage.streamCall ||= unit.streamCall;
    for (const global of [...unit.globals, ...unit.constants]) {
      const first = globals.get(keyOf(global));
      const fault = first === undefined ? null : mergeGlobal(stage, first, global);
      if (first === undefined) globals.set(keyOf(global), global);
      else if (fault !== null) {
        reporter.error(global.span || first.span, `'${global.name || typeName(global.type)}' ${fault}`, [
          { span: first.span, message: 'it is also declared here' },
        ]);
      }
    }
    stage.functions.push(...unit.functions);
  }
  stage.globals = [...globals.values()].filter(({ facts }) => facts !== Fact.None);
  mergePerVertex(stage, units, reporter);
  linkFunctions(stage.functions, reporter);
  checkRecursion(stage, reporter);
  return stage;
}
