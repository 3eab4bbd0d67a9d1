/** What the values and the control flow of one function depend on, by the rules of WGSL's uniformity analysis. */
import type { Span } from '../../../../ir/diagnostics.ts';
import type { Note } from '../../../source/reporter.ts';
import { TEXTURE_LOAD } from '../builtins/textures.ts';
import { isShortCircuit } from '../syntax/parse-expressions.ts';
import { Token } from '../syntax/tokens.ts';
import {
  Behaviour,
  chainStart,
  type Declaration,
  Expr,
  type Expression,
  Phase,
  type Statement,
  Stmt,
} from '../syntax/tree.ts';
import { Severity } from './checker.ts';
import { ioItems } from './interface.ts';

/** The invocations that must agree. Derivatives and barriers are judged as `workgroup`. */
export type Scope = 'workgroup' | 'subgroup';

/** A value or a point of control flow. It is uniform if it has no cause, and its sources and its input are. */
export class FlowNode {
  /** Why it may differ between invocations. */
  cause: Note | null = null;
  /** Which input of the function it is, or -1: 0 is control flow, then come each argument and what it points at. */
  input = -1;

  constructor(readonly sources: FlowNode[]) {}
}

/** What a node depends on, as a caller sees it. */
export interface Inputs {
  readonly indices: number[];
  cause: Note | null;
}

/** The need of a built-in call for something uniform. */
export interface Demand extends Note {
  readonly severity: Severity;
}

export interface Summary {
  /** The inputs that must be uniform. */
  readonly demands: ReadonlyMap<number, Demand>;
  readonly result: Inputs;
  /** For each parameter that points into function memory: what is there afterwards. */
  readonly written: readonly (Inputs | null)[];
}

/** The current value of each local variable in scope, by its slot. Null where control cannot get. */
type State = FlowNode[] | null;

/** The states in which a loop or a switch is left, or a loop's body ended. */
interface Exits {
  state: State;
}

const UNIFORM_BUILTINS = ['workgroup_id', 'workgroup_index', 'num_workgroups', 'num_subgroups'];

function join(a: State, b: State): State {
  if (a === null || b === null) return a ?? b?.slice() ?? null;
  a.length = Math.min(a.length, b.length);
  for (let slot = 0; slot < a.length; slot++) if (a[slot] !== b[slot]) a[slot] = new FlowNode([a[slot], b[slot]]);
  return a;
}

function caused(span: Span, message: string): FlowNode {
  const node = new FlowNode([]);
  node.cause = { span, message };
  return node;
}

function input(index: number): FlowNode {
  const node = new FlowNode([]);
  node.input = index;
  return node;
}

export class FlowGraph {
  readonly requirements: { node: FlowNode; span: Span; demand: Demand }[] = [];
  readonly result = new FlowNode([]);
  readonly written: (FlowNode | null)[];
  hasOtherScope = false;
  private control = input(0);
  private state: State = [];
  /** The values of parameters and `let`s. For a pointer, that is its address. */
  private readonly values = new Map<Declaration, FlowNode>();
  private breaks: Exits = { state: null };
  private continues: Exits = { state: null };

  constructor(
    private readonly fn: Declaration,
    private readonly scope: Scope,
    private readonly summaries: ReadonlyMap<Declaration, Summary>,
  ) {
    this.written = fn.children.map((parameter, i) => {
      this.values.set(parameter, fn.stage === null ? input(1 + 2 * i) : this.stageInput(parameter));
      if (parameter.type!.kind !== 'pointer' || parameter.space !== 'function') return null;
      parameter.number = this.state!.push(input(2 + 2 * i)) - 1;
      return new FlowNode([]);
    });
    this.statement(fn.body!);
    if (this.state !== null) this.leave();
  }

  private stageInput(parameter: Declaration): FlowNode {
    const isUniform = ({ builtin }: Declaration): boolean =>
      UNIFORM_BUILTINS.includes(builtin) ||
      (builtin === 'subgroup_size' && this.fn.stage === 'compute') ||
      (builtin === 'subgroup_id' && this.scope === 'subgroup');
    if (ioItems(parameter).every(isUniform)) return new FlowNode([]);
    return caused(parameter.span, `the input '${parameter.name}' may differ between invocations`);
  }

  private leave(): void {
    this.written.forEach((node, i) => {
      node?.sources.push(this.state![this.fn.children[i].number]);
    });
    this.state = null;
  }

  // Statements

  private statement(statement: Statement): void {
    const { value } = statement;
    switch (statement.kind) {
      case Stmt.Block: {
        const outerCount = this.state!.length;
        this.sequence(statement);
        if (this.state !== null) this.state.length = outerCount;
        break;
      }
      case Stmt.Declare:
        this.declare(statement.declaration);
        break;
      case Stmt.Assign:
      case Stmt.Update:
      case Stmt.Increment:
        this.assign(statement);
        break;
      case Stmt.Phony:
      case Stmt.Call:
        this.valueOf(value);
        break;
      case Stmt.If:
      case Stmt.Switch:
      case Stmt.Loop:
        this.construct(statement);
        break;
      case Stmt.BreakIf:
        this.breakOn(value!);
        break;
      case Stmt.Break:
      case Stmt.Continue: {
        const exits = statement.kind === Stmt.Break ? this.breaks : this.continues;
        exits.state = join(exits.state, this.state);
        this.state = null;
        break;
      }
      case Stmt.Return:
        this.result.sources.push(this.valueOf(value));
        this.leave();
    }
  }

  private sequence({ children }: Statement): void {
    for (const child of children) if (this.state !== null) this.statement(child);
  }

  private declare(declaration: Declaration): void {
    const { kind, initializer } = declaration;
    if (kind === 'let') this.values.set(declaration, this.valueOf(initializer));
    else if (kind === 'var') declaration.number = this.state!.push(this.valueOf(initializer)) - 1;
  }

  private assign({ kind, target, value }: Statement): void {
    const node = new FlowNode([this.control]);
    const root = target.root!;
    const isLocal = root.space === 'function';
    this.addAddress(target, node);
    if (isLocal && kind !== Stmt.Assign) node.sources.push(this.state![root.number]);
    this.add(kind === Stmt.Assign ? value! : value!.right, node);
    if (!isLocal) return;
    if (!isWhole(target)) node.sources.push(this.state![root.number]);
    this.state![root.number] = node;
  }

  /** Invocations meet again after a construct that can only be left at its end. */
  private construct(statement: Statement): void {
    const { control } = this;
    const end = new FlowNode([]);
    if (statement.kind === Stmt.If) this.ifChain(statement, end);
    else {
      const { breaks } = this;
      this.breaks = { state: null };
      if (statement.kind === Stmt.Switch) this.switchStatement(statement, end);
      else this.loop(statement, end);
      this.state = this.breaks.state;
      this.breaks = breaks;
    }
    this.control = statement.behaviours === Behaviour.Next ? control : end;
  }

  /** Runs one of several blocks that start from the same state, and adds its end to `end` and `exits`. */
  private branch(block: Statement, end: FlowNode, exits: Exits): void {
    const { control, state } = this;
    this.state = state!.slice();
    this.statement(block);
    end.sources.push(this.control);
    exits.state = join(exits.state, this.state);
    this.control = control;
    this.state = state;
  }

  private ifChain(first: Statement, end: FlowNode): void {
    const exits: Exits = { state: null };
    let armsEnd = end;
    let arm: Statement | null = first;
    for (; arm?.kind === Stmt.If; arm = arm.rest) {
      this.control = this.valueOf(arm.value);
      // The rest of the chain is an if of its own, after which invocations may meet again.
      if (arm.behaviours === Behaviour.Next) armsEnd = new FlowNode([]);
      this.branch(arm.body, armsEnd, exits);
    }
    if (arm !== null) this.branch(arm, armsEnd, exits);
    this.state = arm === null ? join(exits.state, this.state) : exits.state;
  }

  private switchStatement({ value, body }: Statement, end: FlowNode): void {
    this.control = this.valueOf(value);
    for (const clause of body.children) this.branch(clause.body, end, this.breaks);
  }

  private breakOn(condition: Expression): void {
    this.control = this.valueOf(condition);
    this.breaks.state = join(this.breaks.state, this.state);
  }

  private loop({ value, body, rest }: Statement, end: FlowNode): void {
    const { continues } = this;
    const head = new FlowNode([this.control]);
    const carried = this.state!.map((node) => new FlowNode([node]));
    this.continues = { state: null };
    this.control = head;
    this.state = carried.slice();
    if (value !== null) this.breakOn(value);
    this.sequence(body);
    this.state = join(this.state, this.continues.state);
    this.continues = continues;
    if (this.state !== null && rest !== null) this.statement(rest);
    end.sources.push(this.control);
    if (this.breaks.state !== null) this.breaks.state.length = carried.length;
    if (this.state === null) return;
    head.sources.push(this.control);
    for (let slot = 0; slot < carried.length; slot++) carried[slot].sources.push(this.state[slot]);
  }

  // Expressions

  /** Every value depends on the control flow that it is computed in. */
  private valueOf(expression: Expression | null): FlowNode {
    const node = new FlowNode([this.control]);
    if (expression !== null) this.add(expression, node);
    return node;
  }

  /** Makes `sink` depend on the value of an expression. */
  private add(node: Expression, sink: FlowNode): void {
    if (node.phase !== Phase.Runtime) return;
    this.addAddress(node, sink);
    if (node.isReference) sink.sources.push(this.contents(node));
  }

  /** As `add`, but leaves out what a reference refers to. */
  private addAddress(node: Expression, sink: FlowNode): void {
    switch (node.kind) {
      case Expr.Name: {
        const value = this.values.get(node.declaration!);
        if (value !== undefined) sink.sources.push(value);
        break;
      }
      case Expr.Binary:
        this.addChain(node, sink);
        break;
      case Expr.Construct:
        for (const arg of node.args) this.add(arg, sink);
        break;
      case Expr.Builtin:
        this.addBuiltin(node, sink);
        break;
      case Expr.Call:
        this.addCall(node, sink);
        break;
      default:
        if (node.isReference || (node.kind === Expr.Unary && node.op === Token.And)) this.addAddress(node.left, sink);
        else this.add(node.left, sink);
        if (node.kind === Expr.Index) this.add(node.right, sink);
    }
  }

  private contents({ root, span }: Expression): FlowNode {
    const { space, access, name, number } = root!;
    if (space === 'function') return this.state![number];
    return access === 'read'
      ? this.control
      : caused(span, `'${name}' is writable, so it may differ between invocations`);
  }

  private addChain(last: Expression, sink: FlowNode): void {
    const { control } = this;
    let node = chainStart(last);
    let value = this.valueOf(node.left);
    for (; ; node = node.outer!) {
      if (isShortCircuit(node.op)) {
        this.control = value;
        value = this.valueOf(node.right);
        this.control = control;
      } else this.add(node.right, value);
      if (node === last) break;
    }
    sink.sources.push(value);
  }

  private addBuiltin(call: Expression, sink: FlowNode): void {
    const { span, word } = call;
    const { collective, uniformArgument, uniformity } = call.builtin!;
    const args = call.args.map((arg) => this.valueOf(arg));
    const severity: Severity = call.op;
    const require = (node: FlowNode, message: string): void => {
      this.requirements.push({ node, span, demand: { span, message, severity } });
    };
    if (collective !== null && severity !== Severity.Off) {
      if ((collective === 'subgroup') !== (this.scope === 'subgroup')) this.hasOtherScope = true;
      else {
        require(this.control, `'${word.text}' must be called in uniform control flow`);
        if (uniformArgument >= 0) {
          require(args[uniformArgument], `argument ${uniformArgument + 1} of '${word.text}' must be uniform`);
        }
      }
    }
    const readsWritable = call.builtin === TEXTURE_LOAD && call.args[0].type.access === 'read_write';
    if ((uniformity === 'arguments' || uniformity === this.scope) && !readsWritable) sink.sources.push(...args);
    else if (uniformity !== 'always') {
      sink.sources.push(caused(span, `the result of '${word.text}' may differ between invocations`));
    }
  }

  private addCall({ args, span, declaration }: Expression, sink: FlowNode): void {
    const { demands, result, written } = this.summaries.get(declaration!)!;
    const addresses = args.map((arg) => this.valueOf(arg));
    const inputs = [this.control];
    args.forEach((arg, i) => {
      inputs.push(addresses[i], arg.type.kind === 'pointer' ? this.contents(arg) : this.control);
    });
    const resolve = ({ indices, cause }: Inputs): FlowNode => {
      const node = new FlowNode([this.control, ...indices.map((index) => inputs[index])]);
      node.cause = cause;
      return node;
    };
    for (const [index, demand] of demands) this.requirements.push({ node: inputs[index], span, demand });
    sink.sources.push(resolve(result));
    written.forEach((contents, i) => {
      if (contents === null) return;
      const node = resolve(contents);
      const slot = args[i].root!.number;
      if (!isWhole(args[i])) node.sources.push(addresses[i], this.state![slot]);
      this.state![slot] = node;
    });
  }
}

/** Whether a reference or a pointer covers all of its root. */
function isWhole(view: Expression): boolean {
  let node = view;
  while (node.kind === Expr.Unary || (node.kind === Expr.Name && node.declaration!.kind === 'let')) {
    node = node.kind === Expr.Unary ? node.left : node.declaration!.initializer!;
  }
  return node.kind === Expr.Name;
}
