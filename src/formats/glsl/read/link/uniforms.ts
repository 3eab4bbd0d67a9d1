/** Checks that the stages of a program agree on their uniforms and buffers. */
import { isResource } from '../../../../analysis/resource-use.ts';
import type { Initializer, Module, Variable } from '../../../../ir/module.ts';
import { arrayType, childCount, childType, leafCount, withoutArrays } from '../../../../ir/types.ts';
import { sameInStages } from '../../../../passes/interface/share-resources.ts';
import { ATOMIC_UINT, aType, matchingTypes } from '../types.ts';
import { isUsed, type Linker } from './linker.ts';

export function linkUniforms(linker: Linker): void {
  for (const declarations of sameInStages(linker.modules, isResource)) {
    for (const other of declarations.slice(1)) matchUniform(linker, declarations[0], other);
    shareInitializer(linker, declarations);
  }
  checkLocations(linker);
  checkCounters(linker);
}

/** An array that was declared without a size has only as many elements as its own stage uses. */
export function growToMatch(first: Variable, second: Variable): void {
  if (first.type.kind !== 'array' || second.type.kind !== 'array') return;
  const shorter = first.type.length < second.type.length ? first : second;
  const length = Math.max(childCount(first.type), childCount(second.type));
  if (shorter.qualifiers.implicitSize || shorter.name === 'gl_TexCoord') {
    shorter.deref.type = arrayType(childType(shorter.type), length);
  }
}

function bitsOf(initializer: Initializer): string {
  if (initializer === 'zero') return initializer;
  return 'constant' in initializer ? initializer.constant.join() : initializer.map(bitsOf).join();
}

function matchUniform(linker: Linker, first: Variable, second: Variable): void {
  if (first.qualifiers.implicitSize || second.qualifiers.implicitSize) growToMatch(first, second);
  if (!matchingTypes(first.type, second.type)) {
    linker.blame('error', second, `is ${aType(second.type)} here, but differs in another stage`, first);
  }
  const { es, version } = linker.stages[0].unit.dialect;
  for (const field of ['location', 'set', 'binding', 'precision'] as const) {
    const [a, b] = [first.qualifiers[field], second.qualifiers[field]];
    if (a === undefined || b === undefined || a === b) continue;
    const message = `has the ${field} ${b} here, but ${a} in another stage`;
    if (field !== 'precision') linker.blame('error', second, message, first);
    else if (!es || first.type.kind === 'image') continue;
    else if (isUsed(first) && isUsed(second)) linker.blame('error', second, message, first);
    else if (version >= 300) linker.blame('tolerated', second, message, first);
  }
  if (first.initializer && second.initializer && bitsOf(first.initializer) !== bitsOf(second.initializer)) {
    linker.blame('error', second, 'has another initial value in another stage', first);
  }
}

function copiedInto(module: Module, initializer: Initializer): Initializer {
  if (initializer === 'zero') return initializer;
  if ('constant' in initializer) return module.constant(initializer.type, initializer.constant);
  return initializer.map((part) => copiedInto(module, part));
}

/** An initial value that one stage gives a uniform holds for all. */
function shareInitializer(linker: Linker, declarations: Variable[]): void {
  const given = declarations.find(({ initializer }) => initializer !== null)?.initializer;
  if (!given) return;
  for (const variable of declarations) variable.initializer ??= copiedInto(linker.moduleOf(variable), given);
}

function checkLocations(linker: Linker): void {
  const hasLocation = ({ mode, qualifiers }: Variable): boolean =>
    mode === 'uniform' && qualifiers.location !== undefined;
  const located = sameInStages(linker.modules, hasLocation).map(([first]) => first);
  located.sort((a, b) => a.qualifiers.location! - b.qualifiers.location!);
  for (let i = 1; i < located.length; i++) {
    const { name, qualifiers, type } = located[i - 1];
    if (qualifiers.location! + leafCount(type) > located[i].qualifiers.location!) {
      linker.blame('error', located[i], `has a location that '${name}' has too`);
    }
  }
}

function checkCounters(linker: Linker): void {
  const places = new Map<string, string>();
  for (const { module, unit } of linker.stages) {
    for (const { name, type, layout, span } of unit.globals) {
      if (withoutArrays(type) !== ATOMIC_UINT) continue;
      const place = `binding ${layout!.get('binding')} and offset ${layout!.get('offset')}`;
      const earlier = places.get(name) ?? place;
      if (earlier !== place) linker.report('error', module, span, `'${name}' has ${earlier} in another stage`);
      places.set(name, place);
    }
  }
}
