/** Matches the outputs of each stage with the inputs of the next, and gives them the same locations. */
import { partOfVariable } from '../../../../analysis/io-slots.ts';
import type { Module, Variable } from '../../../../ir/module.ts';
import { childCount, childType, scalarOf, type Type } from '../../../../ir/types.ts';
import { interfaceName } from '../../../../passes/interface/assign-bindings.ts';
import { locationOf, placeVaryings, type Varying, varyingsOf } from '../../../../passes/interface/assign-locations.ts';
import { didYouMean } from '../../../source/suggest.ts';
import type { Dialect } from '../dialect.ts';
import { Is } from '../tree.ts';
import { aType, matchingTypes, typeName } from '../types.ts';
import { isUsed, type LinkedStage, type Linker } from './linker.ts';
import { growToMatch } from './uniforms.ts';
import { perVertexUse } from './units.ts';

/** What a fragment shader calls the colours that the stage before it writes. */
const COLOR_INPUTS = new Map([
  ['gl_FrontColor', 'gl_Color'],
  ['gl_FrontSecondaryColor', 'gl_SecondaryColor'],
]);

/** The built-in inputs of a fragment shader that follow from an output. */
const DERIVED_INPUTS = new Map([
  ['gl_FragCoord', 'gl_Position'],
  ['gl_PointCoord', 'gl_PointSize'],
]);

const typeOf = ({ variable, stage }: Varying): Type => partOfVariable(variable, stage).type;
const nameOf = ({ variable }: Varying): string => COLOR_INPUTS.get(variable.name) ?? interfaceName(variable);
const componentOf = ({ qualifiers }: Pick<Variable, 'qualifiers'>): number => qualifiers.component ?? 0;

export function linkVaryings(linker: Linker): void {
  const { stages, modules, options } = linker;
  const alone = (varyings: Varying[]): Varying[][] => varyings.map((varying) => [varying]);
  checkColors(linker);
  placeVaryings(alone(varyingsOf(modules[0], 'shader_in')), options);
  placeVaryings(alone(varyingsOf(modules[modules.length - 1], 'shader_out')), options);
  for (let i = 1; i < stages.length; i++) {
    checkBuiltins(linker, stages[i - 1], stages[i]);
    placeVaryings(matchVaryings(linker, modules[i - 1], stages[i]), options);
  }
}

/** The front, back and fragment forms of a built-in colour are one varying, and have one interpolation. */
function checkColors(linker: Linker): void {
  const varyings = linker.modules.flatMap(({ entry }) =>
    entry.interface.filter(({ mode }) => mode === (entry.stage === 'fragment' ? 'shader_in' : 'shader_out')),
  );
  const interpolationOf = ({ qualifiers: { flat, noPerspective, smooth } }: Variable): string =>
    [flat, noPerspective, smooth].join();
  for (const pattern of [/^gl_(Front|Back)?Color$/, /^gl_(Front|Back)?SecondaryColor$/]) {
    const [first, ...others] = varyings.filter((variable) => pattern.test(variable.name) && isUsed(variable));
    const odd = others.find((other) => interpolationOf(other) !== interpolationOf(first));
    if (odd !== undefined) {
      linker.blame('error', odd, `must have the interpolation qualifier of '${first.name}'`, first);
    }
  }
}

function checkBuiltins(linker: Linker, { unit: producer }: LinkedStage, { unit, module }: LinkedStage): void {
  if (unit.dialect.stage !== 'fragment') {
    // Vulkan matches built-ins one by one.
    if (linker.options.vulkan || producer.perVertex.size + unit.perVertex.size === 0) return;
    const [written, read] = [perVertexUse(producer, 'shader_out'), perVertexUse(unit, 'shader_in')];
    const message = `gl_PerVertex must be declared as it is in the ${producer.dialect.stage} shader`;
    if (written && read && written !== read) linker.report('tolerated', module, 0, message);
  } else if (unit.dialect.version === 100) {
    for (const { name, is, span } of unit.globals) {
      const source = is & Is.Invariant ? DERIVED_INPUTS.get(name) : undefined;
      if (
        source === undefined ||
        producer.globals.some((output) => output.name === source && output.is & Is.Invariant)
      ) {
        continue;
      }
      linker.report('error', module, span, `'${name}' can be invariant only if '${source}' is`);
    }
  }
}

/** Each output with the input that it feeds, if any. */
function matchVaryings(linker: Linker, producer: Module, { module, unit }: LinkedStage): Varying[][] {
  const outputs = varyingsOf(producer, 'shader_out');
  const byName = new Map(outputs.map((output) => [nameOf(output), output]));
  const pairs = new Map(outputs.map((output) => [output, [output]]));
  for (const input of varyingsOf(module, 'shader_in')) {
    const output = sourceOf(input, outputs, byName.get(nameOf(input)));
    if (output !== undefined) {
      matchVarying(linker, unit.dialect, output, input);
      pairs.get(output)!.push(input);
      continue;
    }
    const { variable } = input;
    if (isUsed(variable) && !variable.name.startsWith('gl_')) {
      const hint = didYouMean(nameOf(input), byName.keys());
      linker.blame('error', variable, `is read, but the ${producer.entry.stage} shader has no such output${hint}`);
    }
    const staysAlone = producer.entry.stage === 'tess_control' || locationOf(input) !== undefined;
    pairs.set(input, staysAlone ? [input] : [feed(producer, input), input]);
  }
  return [...pairs.values()];
}

/** An input with a location takes the output that is there, or else its namesake if that has no location. */
function sourceOf(input: Varying, outputs: Varying[], namesake: Varying | undefined): Varying | undefined {
  const location = locationOf(input);
  if (location === undefined) return namesake;
  const isThere = (output: Varying): boolean =>
    locationOf(output) === location && componentOf(output.variable) === componentOf(input.variable);
  return outputs.find(isThere) ?? (namesake && locationOf(namesake) === undefined ? namesake : undefined);
}

/** Where a location joins the two, names do not count, and an input may read only the start of a vector. */
function fitsByLocation(written: Type, read: Type): boolean {
  if (written.columns === 1 && read.columns === 1) {
    return scalarOf(written) === scalarOf(read) && written.components >= read.components;
  }
  if (written.kind !== read.kind || childCount(written) !== childCount(read)) return false;
  if (written.kind === 'numeric') return written === read;
  if (written.kind !== 'struct' || read.kind !== 'struct') return fitsByLocation(childType(written), childType(read));
  return written.members.every(
    (member, i) =>
      componentOf(member) === componentOf(read.members[i]) && fitsByLocation(member.type, childType(read, i)),
  );
}

function matchVarying(linker: Linker, dialect: Dialect, output: Varying, input: Varying): void {
  const [{ variable }, { variable: source, stage }] = [input, output];
  if (variable.name === 'gl_TexCoord' && input.stage === 'fragment') growToMatch(source, variable);
  if (variable.name.startsWith('gl_')) return;
  const [written, read] = [typeOf(output), typeOf(input)];
  if (!(locationOf(input) === undefined ? matchingTypes : fitsByLocation)(written, read)) {
    const message = `is ${aType(read)} here, but the ${stage} shader writes a different '${typeName(written)}'`;
    linker.blame('error', variable, message, source);
  }
  if (isUsed(variable) && source.qualifiers.stream) {
    linker.blame('error', variable, 'is read, but only stream 0 reaches a fragment shader', source);
  }
  if (isUsed(variable) && !isUsed(source) && !dialect.since(130, 100)) {
    linker.blame('tolerated', variable, `is read, but the ${stage} shader never writes it`, source);
  }
  const mustAgree = {
    patch: true,
    flat: !dialect.since(440, 310),
    noPerspective: !dialect.since(440),
    invariant: !dialect.since(420, 300),
    sample: !dialect.since(430, 100),
  };
  for (const flag of Object.keys(mustAgree) as (keyof typeof mustAgree)[]) {
    if (!mustAgree[flag] || variable.qualifiers[flag] === source.qualifiers[flag]) continue;
    const message = `must be '${flag.toLowerCase()}' in both stages or in neither`;
    linker.blame(flag === 'sample' ? 'tolerated' : 'error', variable, message, source);
  }
}

/** Declares an output for an input that has none, since Vulkan and WebGPU want one even if nothing writes it. */
function feed(producer: Module, input: Varying): Varying {
  const { name, qualifiers } = input.variable;
  const outputName = name.replace(/^gl_(?=(Secondary)?Color$)/, 'gl_Front');
  const variable = producer.addVariable(outputName, typeOf(input), 'shader_out', { ...qualifiers });
  producer.entry.interface.push(variable);
  return { variable, module: producer, stage: producer.entry.stage };
}
