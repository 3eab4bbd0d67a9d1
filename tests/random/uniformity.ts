/**
 * WGSL must prove that all invocations reach a barrier or a derivative together, and the proof depends on how the text
 * is shaped. So these programs are never run: each has one such operation, among branches, jumps and variables of which
 * some vary and some do not, and the WGSL that is written for it must pass the proof.
 */
import { type CompileOptions, compile } from '../../src/index.ts';
import type { Choices } from './choices.ts';
import type { Language } from './source/values.ts';
import type { Log } from './trial.ts';

type Stage = 'fragment' | 'compute';

/** Marks the places where the operation may stand. */
const PLACE = '\0';
const LAST_ARM = 'alike.x * 49';
const LOCALS = ['a', 'b', 'unset', 'pair.x', 'pair.y'];

const GLSL_GLOBALS = '#version 450\nlayout(binding = 0) uniform Settings { ivec4 alike; }; int own;';
const WGSL_GLOBALS = `@group(0) @binding(0) var<uniform> alike: vec4i; var<private> own: i32;
@group(0) @binding(1) var<storage, read_write> result: i32;`;

/** `alike` is uniform, `own` varies, and `result` keeps the code alive. */
const FRAMES: Record<`${Language} ${Stage}`, { globals: string; opening: string; operation: string }> = {
  'glsl fragment': {
    globals: `${GLSL_GLOBALS} layout(location = 0) flat in int id; layout(location = 0) out int result;`,
    opening: 'void main() { own = id;',
    operation: 'result += int(dFdx(float(own)));',
  },
  'glsl compute': {
    globals: `${GLSL_GLOBALS} layout(local_size_x = 4) in; layout(binding = 1) buffer Output { int result; };`,
    opening: 'void main() { own = int(gl_LocalInvocationIndex);',
    operation: 'barrier();',
  },
  'wgsl fragment': {
    globals: WGSL_GLOBALS,
    opening: '@fragment fn main(@location(0) @interpolate(flat) id: i32) { own = id;',
    operation: 'result += i32(dpdx(f32(own)));',
  },
  'wgsl compute': {
    globals: WGSL_GLOBALS,
    opening: '@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) id: u32) { own = i32(id);',
    operation: 'workgroupBarrier();',
  },
};

class Writer {
  /** The jumps that may stand at the cursor. */
  private jumps: string[] = [];
  private canCall = false;
  private readonly isGlsl: boolean;
  private readonly varyingOdds: number;

  constructor(
    private readonly choices: Choices,
    private readonly language: Language,
    private readonly stage: Stage,
  ) {
    this.isGlsl = language === 'glsl';
    this.varyingOdds = choices.pick([3, 6, 12]);
  }

  program(): string {
    const { choices, language, stage } = this;
    const head = this.isGlsl ? 'int helper(int given)' : 'fn helper(given: i32) -> i32';
    const helper = `${head} { ${this.body('given', ['return a;', 'return b;', 'return 1;'])} return a; }`;
    this.canCall = true;
    const { globals, opening, operation } = FRAMES[`${language} ${stage}`];
    const pieces = `${globals}\n${helper}\n${opening} ${this.body('alike.w', ['return;'])}}`.split(PLACE);
    const chosen = choices.below(pieces.length - 1);
    return pieces.map((piece, i) => (i === chosen ? `${piece}${operation}\n` : piece)).join('');
  }

  private body(first: string, returns: string[]): string {
    this.jumps = this.stage === 'fragment' ? [...returns, 'discard;'] : returns;
    const locals = this.isGlsl
      ? `int a = ${first}, b = 1, unset; ivec2 pair = alike.xy;`
      : `var a = ${first}; var b = 1; var unset: i32; var pair = alike.xy;`;
    return `${locals}\n${this.statements(3, 3)}`;
  }

  private value(): string {
    const { choices } = this;
    if (choices.oneIn(this.varyingOdds)) return 'own';
    return choices.oneIn(2) ? choices.pick(LOCALS) : `alike.${choices.pick([...'xyzw'])}`;
  }

  private condition(): string {
    const { choices } = this;
    const test = (): string => `${this.value()} > ${choices.below(4)}`;
    return choices.oneIn(6) ? `${test()} ${choices.pick(['&&', '||'])} ${test()}` : test();
  }

  private statements(depth: number, most: number): string {
    const { choices } = this;
    const statement = (): string =>
      choices.part(
        () => this.statement(depth),
        () => '',
      );
    return PLACE + choices.several(1, most, () => statement() + PLACE).join('');
  }

  private block(depth: number, moreJumps: string[] = []): string {
    const { choices, jumps } = this;
    this.jumps = [...new Set([...jumps, ...moreJumps])];
    const statements = choices.oneIn(4) ? '' : this.statements(depth - 1, 2);
    const jump = choices.oneIn(statements === '' ? 1 : 3) ? choices.pick([...this.jumps, ...moreJumps]) : '';
    this.jumps = jumps;
    return `{\n${statements}${jump}}`;
  }

  private statement(depth: number): string {
    const { choices } = this;
    const nests = Number(depth > 0);
    const local = choices.pick(LOCALS);
    const statement = choices.weighted([
      [3, () => `${local} ${choices.pick(['=', '+=', '*='])} ${this.value()};`],
      [2, () => `result += ${local};`],
      [Number(this.canCall), () => `${local} = helper(${this.value()});`],
      [2, () => `if (${this.condition()}) { ${choices.pick(this.jumps)} }`],
      [3 * nests, () => `if (${this.condition()}) ${this.block(depth)}`],
      [5 * nests, () => `if (${this.condition()}) ${this.block(depth)} else ${this.block(depth)}`],
      [2 * nests, () => this.loop(depth)],
      [nests, () => this.switch(depth)],
      [Number(choices.oneIn(20)), () => this.longChain()],
    ]);
    return `${statement}\n`;
  }

  private loop(depth: number): string {
    const body = this.block(depth, ['break;', 'continue;']);
    if (this.choices.oneIn(3)) {
      const test = this.condition();
      return this.isGlsl ? `do ${body} while (${test});` : `loop { ${body} continuing { a++; break if ${test}; } }`;
    }
    return `for (${this.isGlsl ? 'int' : 'var'} i = 0; i < ${this.value()}; i++) ${body}`;
  }

  private switch(depth: number): string {
    const cases = ['case 0', 'case 1', 'default'].map((label) => `${label}: ${this.block(depth, ['break;'])}`);
    return `switch (${this.value()}) { ${cases.join(this.isGlsl && this.choices.oneIn(2) ? ' break;\n' : '\n')} }`;
  }

  /** More arms than the writer leaves in one chain. */
  private longChain(): string {
    const arms = Array.from({ length: 50 }, (_, arm) => `if (alike.x * ${arm} > alike.y) { result += ${arm}; }`);
    return [`if (${this.condition()}) ${this.block(1)}`, ...arms, this.block(1)].join(' else ');
  }
}

export function randomUniformityProgram(choices: Choices): [source: string, CompileOptions] {
  const from = choices.pick(['glsl', 'wgsl'] as const);
  const stage = choices.pick(['fragment', 'compute'] as const);
  return [new Writer(choices, from, stage).program(), { from, stage }];
}

/** The WGSL for such a program. Null if the program itself fails the proof, and is refused for that. */
export function wgslUnlessUnprovable(source: string, options: CompileOptions): string | null {
  try {
    return compile(source, { ...options, to: 'wgsl' }).code;
  } catch (error) {
    const isSourceAtFault = /must be called in uniform control flow/.test(String(error));
    // What passed the proof as WGSL must still pass it, unless a chain had to be cut.
    const mayBeRefused = options.from === 'glsl' || source.includes(LAST_ARM);
    if (isSourceAtFault || (mayBeRefused && /WGSL cannot prove/.test(String(error)))) return null;
    throw error;
  }
}

export function checkUniformity(choices: Choices, log: Log): null {
  const options = { optimize: !choices.oneIn(3), minify: choices.oneIn(3) };
  const [source, input] = randomUniformityProgram(choices);
  log(() => `${source}\n${JSON.stringify(options)}`);
  const code = wgslUnlessUnprovable(source, { ...input, ...options });
  if (code === null) return null;
  log(() => code);
  compile(code, { from: 'wgsl', to: 'nir', optimize: false });
  return null;
}
