/** Reads the stages of one pipeline, reports GLSL's link errors, and gives the varyings matching locations. */
import { partOfVariable } from '../../../analysis/io-slots.ts';
import { isResource } from '../../../analysis/resource-use.ts';
import { STAGES, type Stage } from '../../../ir/attributes.ts';
import { CompileError, type Diagnostic, UsageError } from '../../../ir/diagnostics.ts';
import type { Initializer, Module, Variable } from '../../../ir/module.ts';
import { arrayType, childCount, childType, leafCount, scalarOf, type Type } from '../../../ir/types.ts';
import { interfaceName } from '../../../passes/interface/assign-bindings.ts';
import { locationOf, placeVaryings, type Varying, varyingsOf } from '../../../passes/interface/assign-locations.ts';
import { sameInStages } from '../../../passes/interface/share-resources.ts';
import type { ProgramUnit } from '../../format.ts';
import { didYouMean } from '../../source/suggest.ts';
import { mergeUnits } from './link-units.ts';
import { finishStage, type GlslReadOptions, parseStage, stageOfUnit } from './read.ts';
import { aType, matchingTypes, typeName } from './types.ts';

const isEs = ({ origin }: Module): boolean => origin.version === '100' || origin.version!.endsWith('es');
const versionOf = ({ origin }: Module): number => Number.parseInt(origin.version!, 10);
const isUsed = ({ deref }: Variable): boolean => deref.firstUse !== null;
const typeOf = ({ variable, stage }: Varying): Type => partOfVariable(variable, stage).type;

function bitsOf(initializer: Initializer): string {
  if (initializer === 'zero') return initializer;
  return 'constant' in initializer ? initializer.constant.join() : initializer.map(bitsOf).join();
}

function copiedInto(module: Module, initializer: Initializer): Initializer {
  if (initializer === 'zero') return initializer;
  if ('constant' in initializer) return module.constant(initializer.type, initializer.constant);
  return initializer.map((part) => copiedInto(module, part));
}

/** What a fragment shader calls the colours that the stage before it writes. */
const COLOR_INPUTS = new Map([
  ['gl_FrontColor', 'gl_Color'],
  ['gl_FrontSecondaryColor', 'gl_SecondaryColor'],
]);

function varyingName({ variable }: Varying): string {
  return COLOR_INPUTS.get(variable.name) ?? interfaceName(variable);
}

function samePlace(a: Varying, b: Varying): boolean {
  return (
    locationOf(a) === locationOf(b) && (a.variable.qualifiers.component ?? 0) === (b.variable.qualifiers.component ?? 0)
  );
}

/** Where a location joins the two, names do not count, and an input may read only the start of a vector. */
function fitsByLocation(written: Type, read: Type): boolean {
  if (written.columns === 1 && read.columns === 1)
    return scalarOf(written) === scalarOf(read) && written.components >= read.components;
  if (written.kind !== read.kind || childCount(written) !== childCount(read)) return false;
  if (written.kind === 'numeric') return written === read;
  if (written.kind !== 'struct') return fitsByLocation(childType(written), childType(read));
  return written.members.every(({ type }, i) => fitsByLocation(type, childType(read, i)));
}

class Linker {
  readonly errors: Diagnostic[] = [];

  constructor(
    private readonly modules: Module[],
    private readonly options: GlslReadOptions,
  ) {}

  link(): void {
    const { modules, options } = this;
    this.checkStages();
    this.checkColors();
    for (const declarations of sameInStages(modules, isResource)) {
      for (const other of declarations.slice(1)) this.matchUniform(declarations[0], other);
      this.shareInitializer(declarations);
    }
    this.checkUniformLocations();
    const alone = (varyings: Varying[]): Varying[][] => varyings.map((varying) => [varying]);
    placeVaryings(alone(varyingsOf(modules[0], 'shader_in')), options);
    placeVaryings(alone(varyingsOf(modules[modules.length - 1], 'shader_out')), options);
    for (let i = 1; i < modules.length; i++) placeVaryings(this.matchVaryings(modules[i - 1], modules[i]), options);
  }

  private error(variable: Variable, message: string, other?: Variable): void {
    const place = (of: Variable): Diagnostic => {
      const module = this.modules.find(({ variables }) => variables.includes(of))!;
      return module.error(of === variable ? `'${interfaceName(of)}' ${message}` : 'it is also declared here', of.deref)
        .diagnostics[0];
    };
    this.errors.push({ ...place(variable), ...(other && { notes: [{ ...place(other), severity: 'note' }] }) });
  }

  private checkStages(): void {
    const { modules } = this;
    const [first] = modules;
    const has = (stage: string): boolean => modules.some(({ entry }) => entry.stage === stage);
    if (has('compute') && modules.length > 1) throw first.error('a compute shader cannot be linked with other stages');
    if (has('tess_control') && !has('tess_eval') && modules.length > 1)
      throw first.error('a tess_control shader needs a tess_eval shader');
    if (!has('vertex') && modules.length > 1) throw first.error(`a ${first.entry.stage} shader needs a vertex shader`);
    const odd = modules.find(
      (module) => (isEs(module) || isEs(first)) && module.origin.version !== first.origin.version,
    );
    if (odd !== undefined)
      throw odd.error(`version ${odd.origin.version} cannot be linked with version ${first.origin.version}`);
    const setsPosition = first.variables.some(({ qualifiers }) => qualifiers.builtin === 'Position');
    if (has('vertex') && !isEs(first) && versionOf(first) < 140 && !setsPosition) {
      throw first.error('before GLSL 1.40 a vertex shader must write gl_Position');
    }
  }

  /** The front, back and fragment forms of a built-in colour are one varying, and have one interpolation. */
  private checkColors(): void {
    const varyings = this.modules.flatMap(({ entry }) =>
      entry.interface.filter(({ mode }) => mode === (entry.stage === 'fragment' ? 'shader_in' : 'shader_out')),
    );
    const interpolationOf = ({ qualifiers: { flat, noPerspective, smooth } }: Variable): string =>
      [flat, noPerspective, smooth].join();
    for (const pattern of [/^gl_(Front|Back)?Color$/, /^gl_(Front|Back)?SecondaryColor$/]) {
      const [first, ...others] = varyings.filter((variable) => pattern.test(variable.name) && isUsed(variable));
      const odd = others.find((other) => interpolationOf(other) !== interpolationOf(first));
      if (odd !== undefined) this.error(odd, `must have the interpolation qualifier of '${first.name}'`, first);
    }
  }

  private checkUniformLocations(): void {
    const located = sameInStages(
      this.modules,
      ({ mode, qualifiers }) => mode === 'uniform' && qualifiers.location !== undefined,
    ).map(([first]) => first);
    located.sort((a, b) => a.qualifiers.location! - b.qualifiers.location!);
    located.forEach((uniform, i) => {
      const before = located[i - 1];
      if (before !== undefined && before.qualifiers.location! + leafCount(before.type) > uniform.qualifiers.location!) {
        this.error(uniform, `has a location that '${before.name}' has too`);
      }
    });
  }

  private matchUniform(first: Variable, second: Variable): void {
    // Arrays that were declared without a size have only as many elements as each stage uses.
    if (first.qualifiers.implicitSize || second.qualifiers.implicitSize) growToMatch(first, second);
    if (!matchingTypes(first.type, second.type)) {
      this.error(second, `is ${aType(second.type)} here, but differs in another stage`, first);
    }
    for (const field of ['location', 'set', 'binding', 'precision'] as const) {
      const [a, b] = [first.qualifiers[field], second.qualifiers[field]];
      const counts =
        field !== 'precision' ||
        (isEs(this.modules[0]) && isUsed(first) && isUsed(second) && first.type.kind !== 'image');
      if (counts && a !== undefined && b !== undefined && a !== b)
        this.error(second, `has the ${field} ${b} here, but ${a} in another stage`, first);
    }
    if (
      first.initializer !== null &&
      second.initializer !== null &&
      bitsOf(first.initializer) !== bitsOf(second.initializer)
    ) {
      this.error(second, 'has another initial value in another stage', first);
    }
  }

  /** An initial value that one stage gives a uniform holds for all. */
  private shareInitializer(declarations: Variable[]): void {
    const given = declarations.find(({ initializer }) => initializer !== null)?.initializer ?? null;
    for (const variable of declarations) {
      if (given === null || variable.initializer !== null) continue;
      variable.initializer = copiedInto(this.modules.find(({ variables }) => variables.includes(variable))!, given);
    }
  }

  /** Each output with the input that it feeds, if any. */
  private matchVaryings(producer: Module, consumer: Module): Varying[][] {
    const outputs = varyingsOf(producer, 'shader_out');
    const byName = new Map(outputs.map((output) => [varyingName(output), output]));
    const pairs = new Map(outputs.map((output) => [output, [output]]));
    for (const input of varyingsOf(consumer, 'shader_in')) {
      const location = locationOf(input);
      const namesake = byName.get(varyingName(input));
      const output =
        location === undefined
          ? namesake
          : (outputs.find((other) => samePlace(other, input)) ??
            (namesake && locationOf(namesake) === undefined ? namesake : undefined));
      if (output !== undefined) {
        this.matchVarying(output, input);
        pairs.get(output)!.push(input);
        continue;
      }
      const { variable } = input;
      if (isUsed(variable) && !variable.name.startsWith('gl_')) {
        const hint = didYouMean(varyingName(input), outputs.map(varyingName));
        this.error(variable, `is read, but the ${producer.entry.stage} shader has no such output${hint}`);
      }
      pairs.set(
        input,
        producer.entry.stage === 'tess_control' || location !== undefined ? [input] : [feed(producer, input), input],
      );
    }
    return [...pairs.values()];
  }

  private matchVarying(output: Varying, input: Varying): void {
    const { variable, module } = input;
    if (variable.name === 'gl_TexCoord' && input.stage === 'fragment') growToMatch(output.variable, variable);
    const [written, read] = [typeOf(output), typeOf(input)];
    const fits = locationOf(input) === undefined ? matchingTypes(written, read) : fitsByLocation(written, read);
    if (!fits && !variable.name.startsWith('gl_')) {
      this.error(
        variable,
        `is ${aType(read)} here, but the ${output.stage} shader writes a different '${typeName(written)}'`,
        output.variable,
      );
    }
    const version = versionOf(module);
    const mustAgree = {
      patch: true,
      flat: isEs(module) ? version <= 300 : version < 440,
      noPerspective: version < 440,
      invariant: isEs(module) ? version === 100 : version < 420,
    };
    for (const flag of ['patch', 'flat', 'noPerspective', 'invariant'] as const) {
      if (
        mustAgree[flag] &&
        variable.qualifiers[flag] !== output.variable.qualifiers[flag] &&
        !variable.name.startsWith('gl_')
      ) {
        this.error(variable, `must be '${flag.toLowerCase()}' in both stages or in neither`, output.variable);
      }
    }
  }
}

function growToMatch(first: Variable, second: Variable): void {
  if (first.type.kind !== 'array' || second.type.kind !== 'array') return;
  const shorter = first.type.length < second.type.length ? first : second;
  const length = Math.max(childCount(first.type), childCount(second.type));
  if (shorter.qualifiers.implicitSize || shorter.name === 'gl_TexCoord')
    shorter.deref.type = arrayType(childType(shorter.type), length);
}

/** Declares an output for an input that has none, since Vulkan and WebGPU want one even if nothing writes it. */
function feed(producer: Module, input: Varying): Varying {
  const { name, qualifiers } = input.variable;
  const outputName = name.replace(/^gl_(?=(Secondary)?Color$)/, 'gl_Front');
  const variable = producer.addVariable(outputName, typeOf(input), 'shader_out', { ...qualifiers });
  producer.entry.interface.push(variable);
  return { variable, module: producer, stage: producer.entry.stage };
}

function readStage(units: ProgramUnit[], stage: Stage, options: GlslReadOptions): Module {
  const reading = parseStage(units, stage, options);
  return finishStage(
    reading,
    units.length === 1 ? reading.units[0] : mergeUnits(reading.units, reading.reporter),
    options,
  );
}

/** A module for each stage, in pipeline order. A stage may have several units. Loose uniforms stay loose. */
export function readGlslProgram(units: readonly ProgramUnit[], options: GlslReadOptions = {}): Module[] {
  if (units.length === 0) throw new UsageError('a program needs at least one shader');
  const stages = units.map((unit) => unit.stage ?? stageOfUnit(unit));
  const errors: Diagnostic[] = [];
  const modules = STAGES.flatMap((stage) => {
    const own = units.filter((_, i) => stages[i] === stage);
    try {
      return own.length === 0 ? [] : readStage(own, stage, options);
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      errors.push(...error.diagnostics);
      return [];
    }
  });
  if (errors.length > 0) throw new CompileError(errors);
  const linker = new Linker(modules, options);
  linker.link();
  if (linker.errors.length > 0) throw new CompileError(linker.errors);
  return modules;
}
