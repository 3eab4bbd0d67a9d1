/** The body of one random function. Every loop counts, so every program ends. */
import {
  Builder,
  childCount,
  encode,
  type Func,
  fullMask,
  isValueType,
  Op,
  type Opcode,
  type Place,
  type Type,
  U32,
  type Value,
  type Variable,
  VOID,
} from '../../src/ir/index.ts';
import type { Choices } from './choices.ts';
import { MAX_TRIPS, randomCounter } from './counters.ts';
import { Expressions, type Root, type Special } from './expressions.ts';
import { SmallExpressions, TerseExpressions } from './plain-expressions.ts';
import { isAlike, type Palette } from './types.ts';

/** What the functions of one program share. */
export interface Surroundings {
  readonly choices: Choices;
  readonly palette: Palette;
  readonly globals: readonly Root[];
  /** All that the program observes is mixed into it. */
  readonly hash: Variable;
  readonly specials: readonly Special[];
  /** Writes the hash out, before the invocation ends. */
  publish(b: Builder): void;
  /** The jumps that end the invocation. */
  readonly endings: readonly Opcode[];
  /** How much this program favours one kind of statement. Skewed programs find what balanced ones do not. */
  bias(kind: number): number;
  /** The finished functions, each with the most statements that one call of it runs. */
  readonly costs: Map<Func, number>;
}

/** Where the cursor stands. */
interface Context {
  readonly depth: number;
  /** How often the enclosing loops may run in all. */
  readonly trips: number;
  readonly canBreak: boolean;
  readonly canContinue: boolean;
  readonly canReturn: boolean;
}

const MAX_CALL_COST = 300;

export function rootOf(variable: Variable, isWritable = true): Root {
  return { type: variable.type, mode: variable.mode, isWritable, place: () => variable };
}

const roleOf = (param: Value): string | undefined => param.variable!.qualifiers.parameter;

/** Not every language can point at a component of a vector. */
function isComponent(place: Place): boolean {
  return 'op' in place && place.op === Op.deref_array && place.src(0).type.columns === 1;
}

export function forEachLeaf(b: Builder, place: Place, visit: (leaf: Place) => unknown): void {
  if (isValueType(place.type)) visit(place);
  else for (let i = 0; i < childCount(place.type); i++) forEachLeaf(b, b.child(place, i), visit);
}

export class Body {
  readonly b: Builder;
  readonly expressions: Expressions;
  private readonly choices: Choices;
  private context: Context = { depth: 0, trips: 1, canBreak: false, canContinue: false, canReturn: true };
  private cost = 0;

  constructor(
    private readonly program: Surroundings,
    private readonly fn: Func,
  ) {
    this.b = new Builder(fn);
    this.choices = program.choices;
    const { choices, palette, globals, specials } = program;
    const Kind = !palette.features.bits
      ? SmallExpressions
      : palette.features.arithmetic
        ? Expressions
        : TerseExpressions;
    this.expressions = new Kind(choices, palette, this.b, [...globals], specials);
    for (const param of fn.params) {
      if (param.op === Op.param) this.expressions.known.push([param.type, param]);
      // Twice, so that parameters meet each other often.
      else if (roleOf(param) !== 'result') {
        const root = rootOf(param.variable!, roleOf(param) === 'inout');
        this.expressions.roots.push(root, root);
      }
    }
  }

  build(statements: number, depth: number): void {
    const { choices, b, expressions, fn } = this;
    const { palette } = this.program;
    const locals = choices
      .several(2, 5, () => palette.any())
      .map((type, i) => fn.addLocal(`v${i}`, type, palette.precisionFor(type)));
    for (const local of locals) {
      choices.part(() => this.fill(local));
      expressions.roots.push(rootOf(local), rootOf(local));
    }
    this.context = { ...this.context, depth };
    for (let i = 0; i < statements; i++) this.statement();
    for (const local of locals) choices.part(() => choices.oneIn(4) || this.observeAll(local));
    const ending = choices.oneIn(20) ? choices.pick(this.program.endings) : Op.jump_return;
    this.leave(ending, ending === Op.jump_return && choices.oneIn(2));
    this.program.costs.set(b.fn, this.cost);
  }

  fill(place: Place): void {
    forEachLeaf(this.b, place, (leaf) => this.b.store(leaf, this.expressions.value(leaf.type, 0)));
  }

  private observe(value: Value, type: Type): void {
    const { b, expressions, program } = this;
    b.store(program.hash, expressions.mixed([b.load(program.hash), expressions.digest(value, type)]));
  }

  /** A value whose only use may be far from where it is made, and under other conditions. */
  private observeEarlier(): void {
    const [type, value] = this.choices.pick(this.expressions.known) ?? [];
    if (type !== undefined) this.observe(value!, type);
  }

  observeAll(place: Place): void {
    forEachLeaf(this.b, place, (leaf) => this.choices.part(() => this.observe(this.b.load(leaf), leaf.type)));
  }

  private statement(): void {
    const { choices, expressions, context } = this;
    const flows = this.program.palette.features.arithmetic ? 1 : 3;
    const nests = context.depth > 0 ? flows : 0;
    const type = this.program.palette.value();
    this.cost += context.trips;
    const kinds: [number, () => unknown][] = [
      [8 * flows, () => this.assign(type)],
      [3, () => this.observe(expressions.value(type, 2), type)],
      [2, () => this.copy()],
      [1, () => this.swap(type)],
      [1, () => this.update(type)],
      [1, () => this.atomic()],
      [1, () => this.definedOnOnePath(type)],
      [1, () => this.guarded()],
      [context.canContinue ? 2 : 1, () => this.clamped()],
      [3, () => this.call()],
      [4, () => this.observe(expressions.special(), U32)],
      [1, () => this.observeEarlier()],
      [
        (context.canBreak ? 6 : 2) * flows,
        () => this.b.if(expressions.condition(), () => expressions.scoped(() => this.jump())),
      ],
      [context.canBreak && choices.oneIn(4) ? nests : 0, () => this.deadBranch()],
      [6 * nests, () => this.branch()],
      [4 * nests, () => this.loop()],
      [2 * nests, () => this.switch()],
      [context.trips === 1 && choices.oneIn(30) ? 1 : 0, () => expressions.scoped(() => this.longChain())],
    ];
    choices.part(() => choices.weighted(kinds.map(([weight, build], i) => [weight * this.program.bias(i), build])));
  }

  /** A list of statements, which ends in a jump once in `jumpOdds` times. */
  private block(changes: Partial<Context>, jumpOdds: number): void {
    const { choices, context } = this;
    this.context = { ...context, depth: context.depth - 1, ...changes };
    this.expressions.scoped(() => {
      choices.several(choices.oneIn(8) ? 0 : 1, this.program.palette.features.arithmetic ? 3 : 2, () =>
        this.statement(),
      );
      if (choices.oneIn(jumpOdds)) choices.part(() => this.jump());
    });
    this.context = context;
  }

  private target(type: Type): Place | null {
    return this.expressions.place(type, 2, ({ isWritable }) => isWritable);
  }

  private assign(type: Type): void {
    const { choices, b } = this;
    const value = this.expressions.value(type, choices.between(1, 3));
    const all = fullMask(type.components);
    const mask = type.columns === 1 && choices.oneIn(3) ? choices.between(1, all) : all;
    const place = this.target(type);
    if (place !== null) b.store(place, value, mask);
  }

  private copy(): void {
    const type = this.choices.pick(this.program.palette.aggregates);
    const [destination, origin] = [this.target(type), this.expressions.place(type, 2)];
    if (destination === null || origin === null) return;
    const { b } = this;
    if (this.choices.oneIn(4)) this.copyByWayOfLocal(destination, origin, type);
    else if (type.kind !== 'array' || !this.choices.oneIn(4)) b.copy(destination, origin);
    else b.emit(Op.copy_deref, VOID, b.wildcard(destination), b.wildcard(origin));
  }

  /** `x op= y`, with something else between the load and the store. */
  private update(type: Type): void {
    const { choices, b } = this;
    const place = this.target(type);
    if (place === null) return;
    const old = b.load(place);
    if (choices.oneIn(2)) choices.part(() => (choices.oneIn(2) ? this.call() : this.assign(type)));
    const onIntegers = this.program.palette.features.bits ? choices.pick([Op.iadd, Op.isub]) : Op.imax;
    const op = type.base === 'float' ? Op.fmin : type.base === 'bool' ? Op.ixor : onIntegers;
    b.store(place, type.columns > 1 ? old : b.alu(op, old, this.expressions.value(type, 1)));
  }

  private atomic(): void {
    const { choices, b, expressions } = this;
    const place = expressions.place(
      U32,
      1,
      ({ mode, isWritable }) => isWritable && ['ssbo', 'global', 'shared'].includes(mode),
    );
    if (place === null || !('op' in place) || place.op === Op.deref_var || isComponent(place)) return;
    if (choices.oneIn(5)) {
      const attributes = { scope: 'Device' } as const;
      if (choices.oneIn(2)) this.observe(b.intrinsic(Op.deref_atomic_load, place.type, [place], attributes), U32);
      else b.intrinsic(Op.deref_atomic_store, VOID, [place, expressions.value(U32, 1)], attributes);
      return;
    }
    const extremes = place.type.base === 'int' ? (['imin', 'imax'] as const) : (['umin', 'umax'] as const);
    // WGSL has no minimum on memory of the other sign: behind a parameter, or in a packed buffer that it reads as words.
    const { extensions, vulkan } = this.program.palette.features;
    const keepsSign = vulkan || (!extensions && place.root.variable?.qualifiers.parameter === undefined);
    const signed = keepsSign ? extremes : [];
    const atomic = choices.pick(['iadd', 'isub', 'ixor', 'iand', 'ior', 'xchg', 'cmpxchg', ...signed] as const);
    const data = Array.from({ length: atomic === 'cmpxchg' ? 2 : 1 }, () => expressions.value(U32, 1));
    const old = b.intrinsic(Op.deref_atomic, place.type, [place, ...data], { atomic, scope: 'Device' });
    if (choices.oneIn(2)) this.observe(old, U32);
  }

  /** A variable that is undefined on the paths that never read it. */
  private definedOnOnePath(type: Type): void {
    const { b, expressions } = this;
    const variable = this.fn.addLocal('maybe', type);
    const condition = expressions.condition();
    b.if(condition, () => expressions.scoped(() => b.store(variable, expressions.value(type, 2))));
    if (this.choices.oneIn(2)) this.choices.part(() => this.assign(type));
    b.if(condition, () => this.observe(b.load(variable), type));
  }

  private swap(type: Type): void {
    const { b } = this;
    const [first, second] = [this.target(type), this.target(type)];
    if (first === null || second === null) return;
    const saved = b.load(first);
    b.copy(first, second);
    b.store(second, saved);
  }

  private call(): void {
    const { choices, b, expressions, context } = this;
    const [callee, cost] = choices.pick([...this.program.costs]) ?? [];
    if (callee === undefined || cost * context.trips > MAX_CALL_COST) return;
    const args = callee.params.map((param) => {
      if (param.op === Op.param) return expressions.value(param.type, 1);
      if (roleOf(param) !== 'inout') return this.temporary(param.type, roleOf(param) === 'in');
      const accepts = ({ mode, isWritable }: Root): boolean => isWritable && mode === param.mode;
      const place = expressions.place(param.type, 1, accepts);
      return place === null || isComponent(place) ? null : place;
    });
    if (args.includes(null)) return;
    this.cost += cost * context.trips;
    const result = b.call(callee, args as Place[]);
    const last = callee.params.at(-1);
    if (last?.op === Op.deref_var && roleOf(last) === 'result') this.handOn(args.at(-1)!);
    if (callee.returnType === VOID) return;
    expressions.known.push([callee.returnType, result]);
    if (!choices.oneIn(3)) choices.part(() => this.observe(result, callee.returnType));
  }

  /** Copies a temporary somewhere, as glslang does with every result and argument, or else looks at it. */
  private handOn(temporary: Place): void {
    const destination = this.choices.oneIn(3) ? null : this.target(temporary.type);
    if (destination === null) this.observeAll(temporary);
    else this.b.copy(destination, temporary);
  }

  /** What a struct or an array is passed or returned in. */
  private temporary(type: Type, isFilled: boolean): Place {
    const variable = this.fn.addLocal('passed', type);
    if (isFilled) this.fillOrCopy(variable);
    return variable;
  }

  /** @param type That of the place, with no offsets or strides. */
  private fillOrCopy(place: Place, type = place.type): void {
    const origin = this.expressions.place(type, 1);
    if (origin === null) this.fill(place);
    else if (this.choices.oneIn(4)) this.copyByWayOfLocal(place, origin, type);
    else this.b.copy(place, origin);
  }

  private copyByWayOfLocal(destination: Place, origin: Place, type: Type): void {
    const { choices, b } = this;
    const local = this.fn.addLocal('loaded', type);
    b.copy(local, origin);
    if (choices.oneIn(2)) choices.part(() => this.assign(this.program.palette.value()));
    b.copy(destination, local);
  }

  /** An access that would be out of bounds but for the test before it. */
  private guarded(): void {
    const { choices, b, expressions } = this;
    const type = choices.pick(this.program.palette.aggregates);
    const array = this.target(type);
    if (array === null || type.kind !== 'array') return;
    const index = expressions.below(8, 1);
    const access = (): void => {
      const element = b.element(array, index);
      if (choices.oneIn(2)) this.observeAll(element);
      else this.fillOrCopy(element, type.element);
    };
    b.if(b.ilt(index, type.length), () => expressions.scoped(access));
  }

  /** A clamped index, as WGSL has them, behind a test that may or may not make the clamp needless. */
  private clamped(): void {
    const { choices, b, expressions } = this;
    const { word, features, aggregates } = this.program.palette;
    const type = choices.pick(aggregates);
    const array = expressions.place(type, 0);
    if (array === null || type.kind !== 'array' || !features.bits) return;
    const counter = expressions.roots.findLast((root) => !root.isWritable && isAlike(root.type, word));
    const index = counter === undefined ? b.isub(expressions.varying(), 1) : b.load(counter.place(b));
    const access = (): void => this.observeAll(b.element(array, b.umin(index, type.length - 1)));
    const sides = [index, b.uint(type.length + choices.between(-1, 1))];
    const test = b.alu(choices.pick([Op.ult, Op.uge, Op.ilt, Op.ige]), ...(choices.oneIn(2) ? sides : sides.reverse()));
    if (choices.oneIn(2)) access();
    else b.if(test, access, access);
  }

  private branch(): void {
    const { choices, b } = this;
    const [first, second] = [0, 1].map(() => choices.fork(() => this.block({}, this.context.canBreak ? 2 : 4)));
    const hasElse = choices.oneIn(2);
    choices.part(
      () => {
        const node = b.if(this.expressions.condition(), first, hasElse ? second : undefined);
        if (choices.oneIn(8)) node.hints = choices.pick([{ Flatten: true }, { DontFlatten: true }]);
      },
      () => void b.if(b.bool(true), first),
    );
  }

  /** An if that stands behind a jump. */
  private deadBranch(): void {
    const { choices, b, context } = this;
    const node = b.if(this.expressions.condition(), () => this.block({}, 2));
    new Builder(this.fn)
      .moveTo(node.prev, null)
      .jump(context.canContinue && choices.oneIn(2) ? Op.jump_continue : Op.jump_break);
  }

  /** More arms and early returns than the passes and the writers nest. */
  private longChain(): void {
    const { choices, b, expressions } = this;
    const { word } = this.program.palette;
    const arms = choices.pick([20, 52]);
    const selector = b.isub(arms, expressions.varying());
    const jumps = choices.oneIn(2);
    let onTheWay = b.zero(word);
    const nodes = Array.from({ length: arms }, (_, arm) => {
      if (choices.oneIn(8)) onTheWay = b.iadd(expressions.varying(), arm);
      const node = b.pushIf(b.ieq(selector, arm));
      this.observe(b.iadd(onTheWay, arm), word);
      if (jumps) choices.part(() => expressions.scoped(() => this.jump()));
      if (jumps) b.leave(node);
      else b.enter(node.elseList);
      return node;
    });
    if (!jumps) b.leave(nodes[0]);
  }

  private switch(): void {
    const { choices, b, expressions } = this;
    const type = this.program.palette.integer(1);
    const node = b.pushSwitch(expressions.bounded(expressions.value(type, 1), 8));
    const count = choices.between(1, 4);
    const defaultCase = choices.below(count);
    const owners = Array.from({ length: 8 }, (_, value) => (value < count ? value : choices.below(2 * count)));
    for (let index = 0; index < count; index++) {
      const isDefault = index === defaultCase;
      const values = isDefault && choices.oneIn(2) ? [] : [...owners.keys()].filter((value) => owners[value] === index);
      const build = (): void => {
        const labels = values.map((value) => encode(value, type));
        b.pushCase(node, labels, isDefault);
        this.block({ canBreak: true }, 2);
      };
      if (isDefault) build();
      else choices.part(build);
    }
    b.leave(node);
  }

  private loop(): void {
    const { choices, b, expressions } = this;
    const trips = this.context.trips * MAX_TRIPS;
    const body = choices.fork(() => this.block({ trips, canBreak: true, canContinue: true }, 8));
    const onlyOnce = choices.fork(() => this.block({ canBreak: true, canContinue: false }, 8));
    const latch = (): void => {
      if (choices.oneIn(2)) return;
      const { depth } = this.context;
      this.block(
        {
          trips,
          depth: Math.min(depth - 1, choices.oneIn(4) ? 2 : 1),
          canBreak: true,
          canContinue: false,
          canReturn: false,
        },
        12,
      );
    };
    // What it computes may be used in the continue list, and after the loop if it comes before every exit.
    const opening = (): unknown => choices.oneIn(2) && choices.part(() => this.assign(this.program.palette.value()));
    const inTurn =
      (...steps: (() => unknown)[]) =>
      (): void => {
        for (const step of steps) if (!b.hasJumped) step();
      };
    const counted = (): unknown => {
      const { variable, test, step } = randomCounter(choices, this.program.palette, b, expressions);
      expressions.roots.push(rootOf(variable, false), rootOf(variable, false));
      const loop = choices.weighted([
        [4, () => expressions.scoped(() => b.loop(inTurn(test, opening, body), inTurn(latch, step)))],
        [2, () => b.loop(inTurn(opening, body), inTurn(latch, step, test))],
        [1, () => b.loop(body, inTurn(step, test, latch))],
        [2, () => b.loop(inTurn(opening, test, step, body))],
        [1, () => b.loop(inTurn(step, test, body))],
      ]);
      if (choices.oneIn(8)) loop.hints = choices.pick([{ Unroll: true }, { DontUnroll: true }]);
      return expressions.roots.splice(-2);
    };
    const once = (): unknown => b.loop(inTurn(onlyOnce, () => b.break()));
    if (choices.oneIn(8)) once();
    else choices.part(counted, () => b.if(b.bool(true), () => b.loop(body, () => b.break())));
  }

  private jump(): void {
    const { canBreak, canContinue, canReturn } = this.context;
    const { choices, b } = this;
    if (!canBreak && !canContinue && !canReturn) return;
    choices.weighted([
      [canBreak ? 6 : 0, () => b.break()],
      [canContinue ? 6 : 0, () => b.continue()],
      [canReturn ? 3 : 0, () => this.leave(Op.jump_return)],
      [canReturn && choices.oneIn(2) ? 1 : 0, () => this.leave(choices.pick(this.program.endings))],
    ]);
  }

  /** @param mayFall Whether a return of nothing can be left out, because the function ends here. */
  private leave(op: Opcode, mayFall = false): void {
    const { b, fn, program } = this;
    const isMain = fn === fn.module.entry.fn;
    if (op === Op.jump_halt || isMain) program.publish(b);
    const last = fn.params.at(-1);
    if (op === Op.jump_return && last?.op === Op.deref_var && roleOf(last) === 'result') this.fillOrCopy(last);
    if (op === Op.jump_return && fn.returnType !== VOID) b.return(this.expressions.value(fn.returnType, 2));
    else if (!mayFall) b.jump(op);
  }
}
