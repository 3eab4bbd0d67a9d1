/**
 * A random compute shader in GLSL or WGSL, and the words that it must leave in its buffer. Each piece of source is
 * made together with a closure that does what the language says, so the expected words owe nothing to the compiler.
 */
import type { Choices } from '../choices.ts';
import { Expressions, named, type SourceOptions } from './expressions.ts';
import { braced, evaluated, type Statement, Statements, sequence } from './statements.ts';
import { type Callee, type Language, Place, RECORD, RECORDS, type Role, SHAPES, type Variable } from './values.ts';

export interface SourceProgram {
  readonly source: string;
  readonly input: number[];
  readonly expected: number[];
}

const PRELUDES: Record<Language, string> = {
  glsl: `#version 450
layout(local_size_x = 1) in;
struct Record { ${RECORD.children.map(({ glsl }, i) => `${glsl} m${i};`).join(' ')} };
layout(std430, binding = 0) buffer Data { Record[2] data; };
int hash = 0;
int note(int x) { hash = hash * 33 + x; return x; }`,
  wgsl: `struct Record { ${RECORD.children.map(({ wgsl }, i) => `m${i}: ${wgsl}`).join(', ')} }
@group(0) @binding(0) var<storage, read_write> data: array<Record, 2>;
var<private> hash: i32;
fn note(x: i32) -> i32 { hash = hash * 33 + x; return x; }`,
};

const ENTRY_POINTS: Record<Language, string> = { glsl: 'void main()', wgsl: '@compute @workgroup_size(1) fn main()' };
const ROLES: Record<Language, Role[]> = { glsl: ['in', 'in', 'out', 'inout', 'inout'], wgsl: ['in', 'pointer'] };

class Program {
  private readonly expressions: Expressions;
  private readonly statements: Statements;
  private readonly declarations: string[];

  constructor(
    private readonly choices: Choices,
    options: SourceOptions,
  ) {
    this.expressions = new Expressions(choices, options);
    this.statements = new Statements(choices, this.expressions);
    this.declarations = [PRELUDES[options.language]];
  }

  build(): SourceProgram {
    const { choices, expressions, statements, declarations } = this;
    const input = Array.from({ length: RECORDS.size }, () => choices.below(8));
    const words = [...input];
    const data = statements.variable(RECORDS, { name: 'data', space: 'storage', place: new Place(words) });
    expressions.variables.push(data);
    choices.several(1, 3, () => choices.part(() => this.addGlobal()));
    const globals = expressions.variables.slice(1);
    choices.several(1, 3, (index) => choices.part(() => this.addFunction(`f${index}`, choices.between(0, 3), 2)));
    const work = this.addFunction('work', 0, 3);
    const main = sequence([
      evaluated({ text: 'work()', run: work.run }),
      ...globals.map((each) => statements.noteAll(each)),
    ]);
    declarations.push(
      `${ENTRY_POINTS[expressions.language]} ${braced({ ...main, text: `${main.text}\ndata[0].m0.x ^= hash;` }).text}`,
    );
    main.run();
    words[0] ^= expressions.hash;
    return { source: `${declarations.join('\n')}\n`, input, expected: words.map((word) => word >>> 0) };
  }

  private addGlobal(): void {
    const { choices, expressions } = this;
    const variable = this.statements.variable(choices.pick(SHAPES), {
      space: 'private',
      isWritable: !choices.oneIn(4),
    });
    const { name, shape, isWritable } = variable;
    const value = expressions.constant(shape);
    variable.place.write(value.run());
    const glsl = `${isWritable ? '' : 'const '}${shape.glsl} ${name}`;
    const wgsl = `${isWritable ? 'var<private>' : 'const'} ${name}: ${shape.wgsl}`;
    this.declarations.push(`${expressions.isGlsl ? glsl : wgsl} = ${value.text};`);
    expressions.variables.push(variable);
  }

  private addFunction(name: string, parameterCount: number, depth: number): Callee {
    const { choices, expressions, statements } = this;
    const { variables, isGlsl } = expressions;
    // Often of one shape, so that they alias.
    const common = choices.pick(SHAPES);
    const parameters = Array.from({ length: parameterCount }, () => {
      const role = choices.pick(ROLES[expressions.language]);
      const traits = { isPointer: role === 'pointer', isWritable: isGlsl || role === 'pointer' };
      return { role, variable: statements.variable(choices.oneIn(2) ? common : choices.pick(SHAPES), traits) };
    });
    const result = choices.oneIn(4) ? null : choices.pick(SHAPES);
    const [outputs, inputs] = [true, false].map((isOut) =>
      parameters.filter(({ role }) => (role === 'out') === isOut).map(({ variable }) => variable),
    );
    expressions.cost = 0;
    expressions.variables = [...variables, ...inputs, ...inputs];
    const starts = outputs.map((output) => this.initialized(output));
    const body = braced(sequence([...starts, statements.body(result, choices.between(1, 2 * depth - 1), depth)]));
    expressions.variables = variables;
    const callee = { name, parameters, result, cost: expressions.cost, run: () => body.run() as number[] };
    this.declarations.push(`${isGlsl ? glslSignature(callee) : wgslSignature(callee)} ${body.text}`);
    expressions.callees.push(callee);
    return callee;
  }

  /** An `out` parameter has no value until it is given one. */
  private initialized(output: Variable): Statement {
    const [place, value] = [named(output), this.expressions.value(output.shape, 1)];
    this.expressions.variables.push(output, output);
    return evaluated({ text: `${place.text} = ${value.text}`, run: () => place.run().write(value.run()) });
  }
}

function glslSignature({ name, parameters, result }: Callee): string {
  const list = parameters.map(({ role, variable }) => `${role} ${variable.shape.glsl} ${variable.name}`);
  return `${result?.glsl ?? 'void'} ${name}(${list.join(', ')})`;
}

function wgslSignature({ name, parameters, result }: Callee): string {
  const list = parameters.map(
    ({ variable: { name, shape, isPointer } }) => `${name}: ${isPointer ? `ptr<function, ${shape.wgsl}>` : shape.wgsl}`,
  );
  return `fn ${name}(${list.join(', ')})${result === null ? '' : ` -> ${result.wgsl}`}`;
}

export function randomSource(choices: Choices, options: SourceOptions): SourceProgram {
  return new Program(choices, options).build();
}
