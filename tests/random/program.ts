/**
 * A random program whose results are all defined. It is a compute shader in which each invocation owns a slot of the
 * one buffer, or a shader of any other stage.
 */
import {
  Builder,
  childCount,
  childType,
  type EntryPoint,
  Flag,
  type Func,
  type Initializer,
  isValueType,
  Module,
  Op,
  type Stage,
  type Type,
  type Variable,
  VOID,
} from '../../src/ir/index.ts';
import type { Choices } from './choices.ts';
import type { Root, Special } from './expressions.ts';
import { nameAtRandom } from './names.ts';
import { Operations } from './operations.ts';
import { addWidenings } from './precision.ts';
import { setUpGeometry, setUpTessControl, setUpTessEval } from './primitives.ts';
import { addSpecializations, addUniforms } from './specials.ts';
import { type GraphicsOptions, type QuadSpecial, setUpCompute, setUpGraphics } from './stages.ts';
import { Body, rootOf, type Surroundings } from './statements.ts';
import { addTextures } from './textures.ts';
import { type Features, Palette } from './types.ts';

/** Some stand twice or more, to come up more often. */
export const COMMON_STAGES: Stage[] = ['vertex', 'fragment', 'fragment', 'compute', 'compute', 'compute'];
export const ALL_STAGES: Stage[] = [...COMMON_STAGES, ...COMMON_STAGES, 'geometry', 'tess_control', 'tess_eval'];

const SET_UPS: Record<Stage, (program: Program, options: ProgramOptions) => void> = {
  compute: setUpCompute,
  vertex: setUpGraphics,
  fragment: setUpGraphics,
  geometry: setUpGeometry,
  tess_control: setUpTessControl,
  tess_eval: setUpTessEval,
};
const STYLES = ['mixed', 'mixed', 'operations', 'flow', 'flow'] as const;

export interface ProgramOptions extends Partial<Omit<Features, 'arithmetic'>>, GraphicsOptions {
  /** It has one of these. */
  stages?: Stage[];
  /** A mix of everything, operations without control flow, or control flow with next to no arithmetic. */
  style?: (typeof STYLES)[number];
  /** False if the program will lose its `exact` flags and then be optimised, or run where NaNs and denormals are not kept. */
  anyFloats?: boolean;
}

export class Program implements Surroundings {
  readonly module = new Module();
  readonly entry: EntryPoint;
  readonly palette: Palette;
  readonly globals: Root[] = [];
  readonly specials: Special[] = [];
  readonly hash: Variable;
  readonly endings = [Op.jump_halt];
  readonly costs = new Map<Func, number>();
  /** What the entry point does first, while all invocations are together. */
  readonly prologue: ((body: Body) => void)[] = [];
  publish!: Surroundings['publish'];
  /** Only a fragment shader has it. */
  addQuadSpecial?: (special: QuadSpecial) => void;
  private readonly biases: number[];

  constructor(
    readonly choices: Choices,
    options: ProgramOptions,
  ) {
    const { module } = this;
    const isRich = choices.oneIn(2);
    const {
      bits = true,
      resources = true,
      doubles = true,
      looseUniforms = true,
      textureArrays = true,
      vulkan = bits && isRich,
      extensions = bits && isRich,
      relaxed = choices.oneIn(3),
      stages = bits ? ALL_STAGES : ['vertex', 'fragment', 'fragment'],
    } = options;
    const stage = choices.pick(stages);
    this.biases = Array.from({ length: 20 }, () => choices.pick([1, 2, 2, 8]));
    const style = options.style ?? (bits ? choices.pick(STYLES) : 'mixed');
    const arithmetic = style !== 'flow';
    this.palette = new Palette(choices, {
      arithmetic,
      vulkan,
      doubles,
      extensions,
      bits,
      relaxed,
      resources,
      looseUniforms,
      textureArrays,
    });
    this.entry = module.addEntryPoint('main', stage, module.addFunction('main'));
    this.hash = module.addVariable('hash', this.palette.word, 'shader_temp');
    this.hash.initializer = 'zero';
    SET_UPS[stage](this, options);
    if (style === 'operations') this.buildOperations(options);
    else this.buildStatements();
    if (choices.oneIn(2)) choices.part(() => nameAtRandom(choices, module));
    for (const fn of module.functions) fn.locals = fn.locals.filter(({ deref }) => deref.firstUse !== null);
  }

  private startMain(): Body {
    const body = new Body(this, this.entry.fn);
    for (const step of this.prologue) step(body);
    return body;
  }

  private buildOperations({ anyFloats = true }: ProgramOptions): void {
    const { choices } = this;
    const { b, expressions } = this.startMain();
    const operations = new Operations(choices, this.palette, b, expressions, anyFloats && !choices.oneIn(3));
    const words = choices.several(3, 8, () =>
      choices.part(
        () => [operations.next()],
        () => [],
      ),
    );
    b.store(this.hash, expressions.mixed([b.uint(1), ...words.flat()]));
    this.publish(b);
  }

  private buildStatements(): void {
    const { choices } = this;
    const { arithmetic, bits, relaxed, resources } = this.palette.features;
    const most = arithmetic ? 3 : 1;
    choices.several(0, most, (index) => this.addGlobal(index));
    if (bits && choices.oneIn(4)) choices.part(() => addSpecializations(this));
    if (arithmetic && resources && choices.oneIn(3)) choices.part(() => addUniforms(this));
    if (arithmetic && resources && bits && choices.oneIn(4)) choices.part(() => addTextures(this));
    if (arithmetic && relaxed) choices.part(() => addWidenings(this));
    choices.several(0, most, (index) => this.addFunction(index));
    this.startMain().build(arithmetic ? choices.between(3, 7) : choices.between(1, 3), 3);
  }

  bias(kind: number): number {
    return this.biases[kind];
  }

  addInterface(...declaration: Parameters<Module['addVariable']>): Variable {
    const variable = this.module.addVariable(...declaration);
    this.entry.interface.push(variable);
    return variable;
  }

  private addGlobal(index: number): void {
    const b = new Builder(this.entry.fn);
    const { choices, palette } = this;
    const initializer = (type: Type): Initializer =>
      isValueType(type)
        ? palette.constant(b, type)
        : Array.from({ length: childCount(type) }, (_, i) => initializer(childType(type, i)));
    const type = palette.any();
    const isTable = !isValueType(type) && choices.oneIn(2);
    const variable = this.module.addVariable(
      `g${index}`,
      type,
      isTable ? 'constant' : 'shader_temp',
      palette.precisionFor(type),
    );
    variable.initializer = choices.oneIn(4) ? 'zero' : initializer(type);
    this.globals.push(rootOf(variable, !isTable));
  }

  private addFunction(index: number): void {
    const { choices, palette } = this;
    choices.part(() => {
      const fn = this.module.addFunction(`f${index}`, choices.oneIn(3) ? VOID : palette.value());
      fn.relaxed = palette.relaxes(fn.returnType);
      for (const param of choices.several(0, 2, (i) => fn.addParam(`a${i}`, palette.value()))) {
        if (palette.relaxes(param.type)) param.flags |= Flag.Relaxed;
      }
      // All of one type, so that they often alias.
      const shared = this.globals.find(({ mode }) => mode === 'shared');
      const type = shared !== undefined && choices.oneIn(2) ? shared.type : palette.any();
      const outer = type === shared?.type ? 'shared' : 'shader_temp';
      choices.several(0, 2, (i) => fn.addDerefParam(`p${i}`, type, choices.oneIn(4) ? outer : 'function_temp'));
      if (choices.oneIn(4)) fn.addDerefParam('given', choices.pick(palette.aggregates), 'function_temp', 'in');
      if (fn.returnType === VOID && choices.oneIn(2)) {
        fn.addDerefParam('result', choices.pick(palette.aggregates), 'function_temp', 'result');
      }
      new Body(this, fn).build(choices.between(1, 4), 2);
    });
  }
}

export function randomProgram(choices: Choices, options: ProgramOptions = {}): Module {
  return new Program(choices, options).module;
}
