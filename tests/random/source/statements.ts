/** Random statements of GLSL and WGSL, in the forms that people write and the writers do not. Every loop counts. */
import type { Choices } from '../choices.ts';
import { binary, type Expressions, literal, loaded, logical, named } from './expressions.ts';
import { BOOL, type Code, type Expression, INT, Place, SHAPES, type Shape, type Variable } from './values.ts';

/** How a statement ends: by a jump, with the result of a return, or by going on. */
type Ending = 'break' | 'continue' | number[] | undefined;

export type Statement = Code<Ending>;

interface Context {
  readonly depth: number;
  readonly canBreak: boolean;
  readonly canContinue: boolean;
  readonly canReturn: boolean;
}

/** The parts of a loop, in the order in which each turn runs them. */
interface Turn {
  readonly test?: Expression;
  readonly body: Statement;
  readonly step?: Code<unknown>;
  readonly stopsIf?: Expression;
}

const MAX_TRIPS = 3;
const NOTHING: Statement = { text: '', run: () => undefined };
const BREAK: Statement = { text: 'break;', run: () => 'break' };
const CONTINUE: Statement = { text: 'continue;', run: () => 'continue' };

export function sequence(statements: readonly Statement[]): Statement {
  const run = (): Ending => {
    for (const statement of statements) {
      const ending = statement.run();
      if (ending !== undefined) return ending;
    }
  };
  return { text: statements.flatMap(({ text }) => text || []).join('\n'), run };
}

export function braced({ text, run }: Statement): Statement {
  return { text: `{\n${text.replace(/^(?=.)/gm, '  ')}\n}`, run };
}

export function evaluated(expression: Code<unknown> | null): Statement {
  return expression === null ? NOTHING : { text: `${expression.text};`, run: () => void expression.run() };
}

function ifElse(test: Expression, first: Statement, second = NOTHING): Statement {
  const text = `if (${test.text}) ${first.text}${second.text && ` else ${second.text}`}`;
  return { text, run: () => (test.run()[0] ? first : second).run() };
}

function looping(text: string, { test, body, step, stopsIf }: Turn): Statement {
  const run = (): Ending => {
    while (test === undefined || test.run()[0]) {
      const ending = body.run();
      if (ending === 'break') return;
      if (Array.isArray(ending)) return ending;
      step?.run();
      if (stopsIf?.run()[0]) return;
    }
  };
  return { text, run };
}

export class Statements {
  private context: Context = { depth: 0, canBreak: false, canContinue: false, canReturn: true };
  private result: Shape | null = null;
  private names = 0;

  constructor(
    private readonly choices: Choices,
    private readonly expressions: Expressions,
  ) {}

  variable(shape: Shape, traits: Partial<Variable> = {}): Variable {
    const place = new Place(new Array(shape.size).fill(0));
    return { name: `v${this.names++}`, shape, isWritable: true, space: 'function', place, ...traits };
  }

  /** The statements of a function, which note its variables before it ends. */
  body(result: Shape | null, count: number, depth: number): Statement {
    const { choices, expressions } = this;
    this.result = result;
    this.context = { ...this.context, depth };
    const { length } = expressions.variables;
    const locals = choices.several(1, 3, () => this.optional(() => this.declaration()));
    const statements = Array.from({ length: count }, () => this.statement());
    const notes = expressions.variables.slice(length).map((variable) => this.noteAll(variable));
    return sequence([...locals, ...statements, ...notes, result === null ? NOTHING : this.return()]);
  }

  noteAll(variable: Variable): Statement {
    const { expressions } = this;
    const leaves = (text: string, { kind, children }: Shape): string[] =>
      kind === 'scalar'
        ? [text]
        : children.flatMap((child, i) => leaves(kind === 'struct' ? `${text}.m${i}` : `${text}[${i}]`, child));
    const scalars = leaves(named(variable).text, variable.shape).map((text, i) => ({
      text,
      run: () => [variable.place.read()[i]],
    }));
    const sum = (): Expression =>
      variable.shape === BOOL
        ? expressions.converted(INT, scalars[0])
        : scalars.reduce((total, scalar) => binary('+', binary('*', total, literal(3)), scalar));
    return this.optional(() => evaluated(expressions.noted(sum())));
  }

  private optional(build: () => Statement): Statement {
    return this.choices.part(build, () => NOTHING);
  }

  private statement(): Statement {
    const { choices, expressions, context } = this;
    const nests = context.depth > 0 ? 1 : 0;
    expressions.cost += expressions.trips;
    return this.optional(() =>
      choices.weighted([
        [8, () => evaluated(expressions.assignment(choices.pick(SHAPES), choices.between(1, 3)))],
        [3, () => evaluated(expressions.noted(expressions.value(INT, 3)))],
        [4, () => evaluated(expressions.call(undefined, 2))],
        [2, () => this.declaration()],
        [1, () => this.discarded()],
        [expressions.isGlsl ? 0 : 2, () => this.pointer()],
        [context.canBreak ? 4 : 1, () => ifElse(expressions.condition(), braced(this.jump()))],
        [4 * nests, () => this.branch()],
        [5 * nests, () => braced(this.scoped({}, () => this.loop()))],
        [4 * nests, () => this.switch()],
        [nests, () => this.shadowing()],
      ]),
    );
  }

  private scoped<Result>(changes: Partial<Context>, build: () => Result): Result {
    const { expressions, context } = this;
    const { variables, trips } = expressions;
    expressions.variables = [...variables];
    this.context = { ...context, ...changes };
    const result = build();
    this.context = context;
    Object.assign(expressions, { variables, trips });
    return result;
  }

  /** A list of statements, which ends in a jump once in `jumpOdds` times. */
  private list(changes: Partial<Context>, jumpOdds: number): Statement {
    const { choices } = this;
    return this.scoped({ depth: this.context.depth - 1, ...changes }, () => {
      const statements = choices.several(choices.oneIn(8) ? 0 : 1, 3, () => this.statement());
      return sequence([...statements, choices.oneIn(jumpOdds) ? this.optional(() => this.jump()) : NOTHING]);
    });
  }

  private declared(variable: Variable, value: Expression, keyword = 'var'): Statement {
    const { expressions } = this;
    const { name, shape } = variable;
    expressions.variables = [...expressions.variables.filter((other) => other.name !== name), variable];
    const text = `${expressions.isGlsl ? shape.glsl : keyword} ${name} = ${value.text};`;
    return { text, run: () => void variable.place.write(value.run()) };
  }

  private declaration(): Statement {
    const { choices, expressions } = this;
    const variable = this.variable(choices.pick(SHAPES), { isWritable: !choices.oneIn(4) });
    const { name, shape, isWritable } = variable;
    if (expressions.isGlsl || !choices.oneIn(4)) {
      return this.declared(variable, expressions.value(shape, 2), isWritable ? 'var' : 'let');
    }
    // In a loop it is zero again in each turn.
    const { run } = this.declared(variable, { text: '', run: () => new Array(shape.size).fill(0) });
    return { text: `var ${name}: ${shape.wgsl};`, run };
  }

  /** A block that declares a name again, with a value that may read the old one. */
  private shadowing(): Statement {
    const { choices, expressions } = this;
    const { name } = choices.pick(expressions.variables);
    const variable = this.variable(choices.pick(SHAPES), { name });
    return braced(
      this.scoped({}, () =>
        sequence([this.declared(variable, expressions.value(variable.shape, 2)), this.list({}, 8)]),
      ),
    );
  }

  private discarded(): Statement {
    const { text, run } = this.expressions.value(this.choices.pick(SHAPES), 3);
    return evaluated({ text: this.expressions.isGlsl ? text : `_ = ${text}`, run });
  }

  /** Its indices are evaluated once, here. */
  private pointer(): Statement {
    const { choices, expressions } = this;
    const shape = choices.pick(SHAPES);
    const [target, root] = expressions.pointee(shape, 2, () => true) ?? [];
    if (target === undefined) return NOTHING;
    const pointer = this.variable(shape, { isPointer: true, root, space: root!.space });
    expressions.variables.push(pointer, pointer);
    const run = (): undefined => {
      pointer.place = target.run();
    };
    return { text: `let ${pointer.name} = &${target.text};`, run };
  }

  private branch(): Statement {
    const { choices } = this;
    const arm = (): Statement => braced(this.list({}, 3));
    const rest = [() => NOTHING, () => NOTHING, arm, arm, () => this.branch()];
    return ifElse(this.expressions.condition(), arm(), this.optional(choices.pick(rest)));
  }

  /** In GLSL a case falls through, and the default stands anywhere. */
  private switch(): Statement {
    const { choices, expressions } = this;
    const { isGlsl } = expressions;
    const selector = expressions.masked(3, 2);
    const count = choices.between(1, 4);
    const defaultCase = choices.below(isGlsl ? count + 1 : count);
    const owners = Array.from({ length: 4 }, () => choices.below(count + 1));
    const cases = Array.from({ length: count }, (_, index) => {
      const labels = [...owners.keys()].filter((value) => owners[value] === index).map(String);
      if (index === defaultCase) labels.splice(choices.below(labels.length + 1), 0, 'default');
      if (labels.length === 0) labels.push(String(4 + index));
      const body = this.list({ canBreak: true }, 2);
      const glslLabels = labels.map((label) => (label === 'default' ? 'default:' : `case ${label}:`));
      const text = isGlsl ? `${glslLabels.join(' ')}\n${body.text || '{}'}` : `case ${labels} ${braced(body).text}`;
      return { text, run: body.run };
    });
    const run = (): Ending => {
      const owner = owners[selector.run()[0]];
      const first = owner < count ? owner : defaultCase;
      const ending = sequence(cases.slice(first, isGlsl ? count : first + 1)).run();
      return ending === 'break' ? undefined : ending;
    };
    return { text: `switch (${selector.text}) ${braced(sequence(cases)).text}`, run };
  }

  /** It declares its counter, so it needs a scope of its own. */
  private loop(): Statement {
    const { choices, expressions } = this;
    const counter = this.variable(INT, { isWritable: false });
    const start = this.declared(counter, literal(0));
    expressions.trips *= MAX_TRIPS;
    const limit = choices.oneIn(3) ? expressions.masked(MAX_TRIPS, 1) : literal(choices.between(1, MAX_TRIPS));
    const counts = binary('<', loaded(named(counter)), limit);
    const step = { text: `${counter.name}++`, run: () => counter.place.write([counter.place.read()[0] + 1]) };
    const goesOn = choices.pick([
      () => counts,
      () => logical('&&', counts, expressions.condition()),
      () => logical('&&', expressions.condition(), counts),
    ])();
    const list = (): Statement => this.list({ canBreak: true, canContinue: true }, 6);
    const counting = (): Statement => braced(sequence([evaluated(step), list()]));
    const forLoop = (): Statement => {
      const body = braced(list());
      const loop = looping('', { test: goesOn, body, step });
      return {
        text: `for (${start.text} ${goesOn.text}; ${step.text}) ${body.text}`,
        run: sequence([start, loop]).run,
      };
    };
    const oddFor = (update = expressions.assignment(INT, 2) ?? step, body = counting()): Statement =>
      looping(`for (; ${goesOn.text}; ${update.text}) ${body.text}`, { test: goesOn, body, step: update });
    const whileLoop = (body = counting()): Statement =>
      looping(`while (${goesOn.text}) ${body.text}`, { test: goesOn, body });
    const stopsIf = { text: `!${goesOn.text}`, run: () => [1 - goesOn.run()[0]] };
    const doWhile = (body = counting()): Statement =>
      looping(`do ${body.text} while (${goesOn.text});`, { body, stopsIf });
    const continuing = (): Statement => {
      // What the body declares before it can continue is in scope in the continuing block.
      const body = sequence([evaluated(step), this.optional(() => this.declaration()), list()]);
      const latch = this.list({ canBreak: false, canContinue: false, canReturn: false }, 1);
      const block = braced(sequence([latch, { ...NOTHING, text: `break if ${stopsIf.text};` }]));
      const text = braced(sequence([body, { ...NOTHING, text: `continuing ${block.text}` }])).text;
      return looping(`loop ${text}`, { body, step: latch, stopsIf });
    };
    if (choices.oneIn(4)) return forLoop();
    const testsLast = expressions.isGlsl ? doWhile : continuing;
    return sequence([start, choices.pick([oddFor, whileLoop, testsLast, testsLast])()]);
  }

  private jump(): Statement {
    const { canBreak, canContinue, canReturn } = this.context;
    return this.choices.weighted([
      [canBreak ? 6 : 0, () => BREAK],
      [canContinue ? 6 : 0, () => CONTINUE],
      [canReturn ? 2 : 0, () => this.return()],
      [1, () => NOTHING],
    ]);
  }

  private return(): Statement {
    if (this.result === null) return { text: 'return;', run: () => [] };
    const { text, run } = this.expressions.value(this.result, 2);
    return { text: `return ${text};`, run };
  }
}
