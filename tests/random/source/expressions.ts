/** Random expressions of GLSL and WGSL, with side effects wherever the language lets them stand. */
import type { Choices } from '../choices.ts';
import {
  BOOL,
  type Callee,
  type Code,
  type Expression,
  holds,
  holdsWhole,
  INT,
  type Language,
  PAIR,
  Place,
  QUAD,
  SHAPES,
  type Shape,
  type Variable,
} from './values.ts';

export interface SourceOptions {
  language: Language;
  /**
   * glslang reads a variable that is an argument only after it has evaluated the arguments that follow, though GLSL
   * says otherwise. This leaves those without side effects.
   */
  plainArguments?: boolean;
}

type Operator = (a: number, b: number) => number | boolean;

const ARITHMETIC: Record<string, Operator> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': Math.imul,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
};

const COMPARISONS: Record<string, Operator> = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
};

/** WGSL defines these for every divisor. */
const DIVISIONS: Record<string, Operator> = {
  '/': (a, b) => (b === 0 ? a : a / b),
  '%': (a, b) => (b === 0 ? 0 : a % b),
};

const MAX_CALL_COST = 150;

/** A scalar on the right stands for a vector. */
function apply(operator: Operator, left: number[], right: number[]): number[] {
  return left.map((scalar, i) => Number(operator(scalar, right[i] ?? right[0])) | 0);
}

export function binary(symbol: string, left: Expression, right: Expression): Expression {
  const operator = ARITHMETIC[symbol] ?? COMPARISONS[symbol] ?? DIVISIONS[symbol];
  return { text: `(${left.text} ${symbol} ${right.text})`, run: () => apply(operator, left.run(), right.run()) };
}

export function logical(symbol: '&&' | '||', left: Expression, right: Expression): Expression {
  const decisive = Number(symbol === '||');
  return {
    text: `(${left.text} ${symbol} ${right.text})`,
    run: () => (left.run()[0] === decisive ? [decisive] : right.run()),
  };
}

export const literal = (value: number): Expression => ({ text: String(value), run: () => [value] });

export const loaded = (place: Code<Place>): Expression => ({ text: place.text, run: () => place.run().read() });

export function named(variable: Variable): Code<Place> {
  return { text: variable.isPointer ? `(*${variable.name})` : variable.name, run: () => variable.place };
}

const listOf = (parts: readonly Code<unknown>[]): string => parts.map(({ text }) => text).join(', ');

export class Expressions {
  readonly language: Language;
  readonly isGlsl: boolean;
  /** What is in scope. */
  variables: Variable[] = [];
  readonly callees: Callee[] = [];
  /** How often the enclosing loops may run in all, and how many statements the function has run at most. */
  trips = 1;
  cost = 0;
  /** All that the program notes is mixed into it. */
  hash = 0;
  private isPure = false;

  constructor(
    private readonly choices: Choices,
    private readonly options: SourceOptions,
  ) {
    this.language = options.language;
    this.isGlsl = options.language === 'glsl';
  }

  value(shape: Shape, depth: number): Expression {
    const { choices } = this;
    const leaf = choices.fork(() => this.leaf(shape, depth));
    return choices.part(
      () => (depth <= 0 || choices.oneIn(5) ? leaf() : choices.part(() => this.compound(shape, depth - 1), leaf)),
      () => this.constant(shape),
    );
  }

  /** Most random comparisons always go one way, so half of these test a bit. */
  condition(depth = 2): Expression {
    if (this.choices.oneIn(2)) return this.value(BOOL, depth);
    return binary('==', this.masked(this.choices.pick([1, 2]), depth), literal(0));
  }

  masked(mask: number, depth: number): Expression {
    return binary('&', this.value(INT, depth), literal(mask));
  }

  /** Mixes an integer into the hash, and yields it. */
  noted(value: Expression): Expression {
    const run = (): number[] => {
      const [scalar] = value.run();
      this.hash = (Math.imul(this.hash, 33) + scalar) | 0;
      return [scalar];
    };
    return { text: `note(${value.text})`, run };
  }

  constant(shape: Shape): Expression {
    const { choices } = this;
    if (shape.kind !== 'scalar') return this.constructed(shape, (child) => this.constant(child));
    if (shape === INT) return literal(choices.between(-2, 9));
    const isTrue = choices.oneIn(2);
    return { text: String(isTrue), run: () => [Number(isTrue)] };
  }

  /** A variable or a part of one, and the variable that it starts from. */
  place(shape: Shape, depth: number, accepts: (variable: Variable) => boolean): [Code<Place>, Variable] | null {
    const variable = this.choices.pick(this.variables.filter((each) => accepts(each) && holds(each.shape, shape)));
    return variable === undefined ? null : [this.within(named(variable), variable.shape, shape, depth), variable];
  }

  /** `a = b`, `a op= b` or `a++`, without brackets. */
  assignment(shape: Shape, depth: number): Expression | null {
    const { choices, isGlsl } = this;
    const [target] = this.place(shape, depth, ({ isWritable }) => isWritable) ?? [];
    if (target === undefined) return null;
    const isNumber = shape === INT || shape.kind === 'vector';
    // Tint takes `++` on no part of a swizzle.
    const mayStep = isGlsl ? isNumber : shape === INT && !/\.[xyzw]{2}/.test(target.text);
    if (mayStep && choices.oneIn(3)) return this.increment(target);
    const symbol = isNumber && !choices.oneIn(3) ? choices.pick(Object.keys(ARITHMETIC)) : '';
    const value = this.value(['+', '-', '*'].includes(symbol) && choices.oneIn(3) ? INT : shape, depth);
    const run = (): number[] => {
      const place = target.run();
      // WGSL reads the old value before it evaluates the right side, and GLSL after.
      const [early, right] = [place.read(), value.run()];
      return place.write(symbol === '' ? right : apply(ARITHMETIC[symbol], isGlsl ? place.read() : early, right));
    };
    return { text: `${target.text} ${symbol}= ${value.text}`, run };
  }

  /** A call of a function with this result, or of any function. */
  call(result: Shape | undefined, depth: number): Expression | null {
    const fits = (each: Callee): boolean =>
      (result === undefined || each.result === result) && each.cost * this.trips <= MAX_CALL_COST;
    const callee = this.choices.pick(this.callees.filter(fits));
    const args = callee === undefined || this.isPure ? null : this.arguments(callee, depth);
    if (args === null) return null;
    this.cost += callee.cost * this.trips;
    const run = (): number[] => {
      const given = args.map((arg) => {
        const place = arg.run();
        return { place, copy: new Place(place.read()) };
      });
      for (const [i, { role, variable }] of callee.parameters.entries()) {
        variable.place = role === 'pointer' ? given[i].place : given[i].copy;
      }
      const value = callee.run();
      for (const [i, { role }] of callee.parameters.entries()) {
        if (role === 'out' || role === 'inout') given[i].place.write(given[i].copy.read());
      }
      return value;
    };
    return { text: `${callee.name}(${listOf(args)})`, run };
  }

  /** What `&` may be applied to. */
  pointee(shape: Shape, depth: number, accepts: (variable: Variable) => boolean): [Code<Place>, Variable] | null {
    const fits = (each: Variable): boolean => each.isWritable && accepts(each) && holdsWhole(each.shape, shape);
    const variable = this.choices.pick(this.variables.filter(fits));
    if (variable === undefined) return null;
    return [this.within(named(variable), variable.shape, shape, depth, false), variable.root ?? variable];
  }

  private arguments({ parameters }: Callee, depth: number): Code<Place>[] | null {
    // WGSL lets no two pointers of one call into the same variable.
    const taken = new Set<Variable>();
    const argument = ({ role, variable: { shape } }: Callee['parameters'][number]): Code<Place> | undefined => {
      if (role === 'in') return temporary(this.value(shape, depth));
      if (role !== 'pointer') return this.place(shape, depth, ({ isWritable }) => isWritable)?.[0];
      const isFree = (each: Variable): boolean => each.space === 'function' && !taken.has(each.root ?? each);
      const [place, root] = this.pointee(shape, depth, isFree) ?? [];
      taken.add(root!);
      return place && { text: `&${place.text}`, run: place.run };
    };
    const args = parameters.map((parameter, i) =>
      i > 0 && this.options.plainArguments ? this.pure(() => argument(parameter)) : argument(parameter),
    );
    return args.includes(undefined) ? null : (args as Code<Place>[]);
  }

  private pure<Result>(build: () => Result): Result {
    const { isPure } = this;
    this.isPure = true;
    const result = build();
    this.isPure = isPure;
    return result;
  }

  private increment(target: Code<Place>): Expression {
    const { choices } = this;
    const [symbol, step] = choices.pick([['++', 1] as const, ['--', -1] as const]);
    const isPrefix = this.isGlsl && choices.oneIn(2);
    const run = (): number[] => {
      const place = target.run();
      const old = place.read();
      const stepped = place.write(apply(ARITHMETIC['+'], old, [step]));
      return isPrefix ? stepped : old;
    };
    return { text: isPrefix ? symbol + target.text : target.text + symbol, run };
  }

  /** Steps by members, indices and swizzles from one shape to another. */
  private within(base: Code<Place>, outer: Shape, shape: Shape, depth: number, maySwizzle = true): Code<Place> {
    const { choices } = this;
    const { kind, children } = outer;
    const isLast = outer === shape;
    if (kind === 'vector' && maySwizzle && choices.oneIn(3)) {
      const narrowed = shape !== QUAD && choices.oneIn(2) ? PAIR : outer;
      // The languages leave open when the vector is read, if its index writes to it.
      return this.pure(() => this.within(this.swizzled(base, outer, narrowed), narrowed, shape, depth));
    }
    if (isLast) return base;
    if (outer === QUAD && shape === PAIR) return this.swizzled(base, outer, shape);
    const leads = (child: Shape): boolean =>
      maySwizzle ? holds(child, shape) || (child === QUAD && shape === PAIR) : holdsWhole(child, shape);
    const known = choices.pick([...children.keys()].filter((i) => leads(children[i])));
    const isIndirect = kind !== 'struct' && depth > 0 && choices.oneIn(2);
    const index = isIndirect ? this.masked(children.length - 1, depth - 1) : literal(known);
    const isComponent = kind === 'vector' && !isIndirect && choices.oneIn(2);
    const step = kind === 'struct' ? `.m${known}` : isComponent ? `.${'xyzw'[known]}` : `[${index.text}]`;
    const run = (): Place => {
      const place = base.run();
      const first = children.slice(0, index.run()[0]).reduce((total, { size }) => total + size, 0);
      return place.part(Array.from({ length: children[known].size }, (_, i) => first + i));
    };
    return this.within({ text: base.text + step, run }, children[known], shape, depth, maySwizzle);
  }

  /** No component stands twice, so that it can be assigned to. */
  private swizzled(base: Code<Place>, outer: Shape, { size }: Shape): Code<Place> {
    const left = [...outer.children.keys()];
    const components = Array.from({ length: size }, () => left.splice(this.choices.below(left.length), 1)[0]);
    return {
      text: `${base.text}.${components.map((i) => 'xyzw'[i]).join('')}`,
      run: () => base.run().part(components),
    };
  }

  private leaf(shape: Shape, depth: number): Expression {
    const [place] = this.choices.oneIn(5) ? [] : (this.place(shape, depth, () => true) ?? []);
    return place === undefined ? this.constant(shape) : loaded(place);
  }

  private constructed(shape: Shape, make: (child: Shape) => Expression): Expression {
    const children =
      shape === QUAD ? this.choices.pick([shape.children, [INT, PAIR, INT], [PAIR, PAIR]]) : shape.children;
    const parts = children.map(make);
    return { text: `${shape[this.language]}(${listOf(parts)})`, run: () => parts.flatMap((part) => part.run()) };
  }

  private compound(shape: Shape, depth: number): Expression {
    const { choices, isGlsl } = this;
    const same = (): Expression => this.value(shape, depth);
    const onGlsl = Number(isGlsl);
    const writes = this.isPure ? 0 : onGlsl;
    const isNumber = shape === INT || shape.kind === 'vector';
    const bracketed = (inner: Expression | null): Expression =>
      inner === null ? same() : { text: `(${inner.text})`, run: inner.run };
    const sequence = (): Expression => {
      const [first, second] = [bracketed(this.assignment(INT, depth)), same()];
      return { text: `(${first.text}, ${second.text})`, run: () => first.run() && second.run() };
    };
    return choices.weighted([
      [isNumber ? 6 : 0, () => binary(choices.pick(Object.keys(ARITHMETIC)), same(), same())],
      [shape === INT ? 5 : 0, () => this.integer(depth)],
      [shape === BOOL ? 14 : 0, () => this.boolean(depth)],
      [shape.kind === 'scalar' ? 0 : 3, () => this.constructed(shape, (child) => this.value(child, depth - 1))],
      [4, () => this.call(shape, depth) ?? same()],
      [4 * writes, () => bracketed(this.assignment(shape, depth))],
      [writes, sequence],
      [2 * onGlsl, () => conditional(this.condition(depth), same(), same())],
      [!isGlsl && (isNumber || shape === BOOL) ? 1 : 0, () => select(same(), same(), this.condition(depth))],
      [1, () => this.partOfResult(shape, depth) ?? same()],
    ]);
  }

  /** An index or a member of something that is no variable. */
  private partOfResult(shape: Shape, depth: number): Expression | null {
    const outer = this.choices.pick(SHAPES.filter((each) => each !== shape && holds(each, shape)));
    if (outer === undefined) return null;
    const whole = this.call(outer, depth) ?? this.constructed(outer, (child) => this.value(child, depth - 1));
    return loaded(this.within(temporary(whole), outer, shape, depth));
  }

  private integer(depth: number): Expression {
    const { choices, isGlsl } = this;
    const same = (): Expression => this.value(INT, depth);
    const extreme = (name: 'min' | 'max', [left, right] = [same(), same()]): Expression => ({
      text: `${name}(${left.text}, ${right.text})`,
      run: () => apply(Math[name], left.run(), right.run()),
    });
    const divided = (symbol: string): Expression =>
      isGlsl
        ? binary(symbol, this.masked(255, depth), binary('+', this.masked(7, depth), literal(1)))
        : binary(symbol, same(), this.noted(binary('-', this.masked(3, depth), literal(1))));
    return choices.weighted([
      [this.isPure ? 0 : 4, () => this.noted(same())],
      [1, () => extreme(choices.pick(['min', 'max']))],
      [1, () => divided(choices.pick(Object.keys(DIVISIONS)))],
      [1, () => this.converted(INT, this.value(BOOL, depth))],
    ]);
  }

  /** Between a bool and 0 or 1. */
  converted(shape: Shape, value: Expression): Expression {
    return { text: `${shape[this.language]}(${value.text})`, run: value.run };
  }

  private boolean(depth: number): Expression {
    const { choices } = this;
    const negated = ({ text, run } = this.condition(depth)): Expression => ({
      text: `(!${text})`,
      run: () => [1 - run()[0]],
    });
    const equal = (shape: Shape, [left, right] = [this.value(shape, depth), this.value(shape, depth)]): Expression => ({
      text: `(${left.text} == ${right.text})`,
      run: () => [Number(!apply(COMPARISONS['=='], left.run(), right.run()).includes(0))],
    });
    return choices.weighted([
      [4, () => binary(choices.pick(Object.keys(COMPARISONS)), this.value(INT, depth), this.value(INT, depth))],
      [6, () => logical(choices.pick(['&&', '||']), this.condition(depth), this.condition(depth))],
      [1, () => negated()],
      [1, () => equal(this.isGlsl ? choices.pick(SHAPES) : BOOL)],
    ]);
  }
}

function temporary({ text, run }: Expression): Code<Place> {
  return { text, run: () => new Place([...run()]) };
}

function conditional(test: Expression, first: Expression, second: Expression): Expression {
  return { text: `(${test.text} ? ${first.text} : ${second.text})`, run: () => (test.run()[0] ? first : second).run() };
}

/** It evaluates all three. */
function select(...operands: [ifFalse: Expression, ifTrue: Expression, test: Expression]): Expression {
  const run = (): number[] => {
    const [ifFalse, ifTrue, [test]] = operands.map((operand) => operand.run());
    return test ? ifTrue : ifFalse;
  };
  return { text: `select(${listOf(operands)})`, run };
}
