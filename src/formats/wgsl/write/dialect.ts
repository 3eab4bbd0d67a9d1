/** The operations of the IR as WGSL's expressions. */
import { Semantics, type Stage } from '../../../ir/attributes.ts';
import type { Span } from '../../../ir/diagnostics.ts';
import type { Deref, Instr, Value } from '../../../ir/instr.ts';
import type { Func, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { type BaseType, type StructType, type Type, VOID, withBase } from '../../../ir/types.ts';
import { stepsOf } from '../../../passes/lower/derefs.ts';
import {
  ATOMIC_FUNCTIONS,
  BIT_COUNTS,
  FUNCTIONS,
  MEMORY_FUNCTIONS,
  SUBGROUP_FUNCTIONS,
} from '../../../passes/webgpu/functions.ts';
import { Expr } from '../../source/rebuild/syntax.ts';
import { isPointer } from './parameters.ts';
import { Spelling } from './spelling.ts';
import { textureCall } from './textures.ts';
import { isBare, Types } from './types.ts';

const BARRIERS: [Semantics, string][] = [
  [Semantics.BufferMemory, 'storageBarrier()'],
  [Semantics.ImageMemory, 'textureBarrier()'],
  [Semantics.SharedMemory, 'workgroupBarrier()'],
];

export class Wgsl extends Spelling {
  readonly types = new Types(this);
  readonly extensions = new Set<string>();
  /** What the text of the current function has named so far. */
  mentioned = new Set<Variable | Func>();
  /** Names of the interface that must stay, although they hide a built-in function. */
  readonly hidden = new Set<string>();
  /** Where to report what cannot be written. */
  span: Span = 0;

  refuse(lack: string): never {
    throw this.module.error(`WGSL has no ${lack}`, this);
  }

  typeName(type: Type): string {
    return this.types.name(type);
  }

  memberName(struct: StructType, index: number): string {
    return this.types.memberName(struct, index);
  }

  override functionName(fn: Func): string {
    this.mentioned.add(fn);
    return super.functionName(fn);
  }

  override global(value: Value): Expr {
    if (value.op === Op.deref_var) {
      const variable = value.variable!;
      if (!this.globals.has(value)) throw this.module.error(`no entry point declares '${variable.name}'`, value);
      this.mentioned.add(variable);
    }
    const expr = this.globals.get(value) ?? this.operation(value);
    return expr.type === value.type || value.op === Op.deref_var ? expr : this.cast(expr, value.type);
  }

  /** `avoidConstantErrors` puts a move between an override and what must not be computed with the pipeline. */
  override needsName(value: Instr): boolean {
    return value.op === Op.mov && value.src(0).floats && value.src(0).block !== null;
  }

  override reference(name: Expr, param: Deref): Expr {
    return isPointer(param) ? this.unary('*', name) : name;
  }

  override argument(call: Instr, index: number): Expr {
    const arg = this.source(call, index);
    return isPointer(call.callee.params[index]) ? this.addressOf(arg) : arg;
  }

  override path(deref: Deref): Expr {
    if (deref.op === Op.deref_cast) this.refuse('buffer references');
    const parent = deref.src(0);
    if (parent.op !== Op.deref_var || !isBare(parent.variable!)) return super.path(deref);
    return new Expr(this.value(parent).text, deref.type);
  }

  override discardResult(expr: Expr, { op }: Instr): string {
    return op === Op.load_deref || op === Op.workgroup_uniform_load ? `_ = ${expr.text}` : expr.text;
  }

  builtin(name: string, args: readonly Expr[], type: Type): Expr {
    if (this.hidden.size > 0 && this.hidden.has(name)) {
      throw this.module.error(`the output needs the built-in function '${name}': rename what has that name`, this);
    }
    return this.call(name, args, type);
  }

  select(instr: Instr): Expr {
    const condition = this.isSplat(instr.use(0)) ? this.firstChannel(instr, 0) : this.source(instr, 0);
    const [whenTrue, whenFalse] = [this.source(instr, 1), this.source(instr, 2)];
    const args =
      condition.operator === '!' ? [whenTrue, whenFalse, condition.right!] : [whenFalse, whenTrue, condition];
    return this.builtin('select', args, instr.type);
  }

  override operation(instr: Instr): Expr {
    const { op, type } = instr;
    if (op.kind === 'deref' || op === Op.load_deref || op === Op.mov) return super.operation(instr);
    if (instr.span !== 0) this.span = instr.span;
    const name = FUNCTIONS.get(op);
    if (name !== undefined) return this.builtin(name, this.argumentsOf(instr), type);
    if (op.kind === 'texture') return textureCall(this, instr);
    return (op.kind === 'intrinsic' ? this.intrinsic(instr) : this.arithmeticOfItsOwn(instr)) ?? super.operation(instr);
  }

  private hasStage(wanted: Stage): boolean {
    return this.module.entryPoints.some(({ stage }) => stage === wanted);
  }

  private addressOf(place: Expr): Expr {
    return place.operator === '*' ? place.right! : this.unary('&', place);
  }

  private argumentsOf(instr: Instr): Expr[] {
    const { op } = instr;
    const args = this.sources(instr);
    if (op === Op.flrp && instr.type.components > 1 && this.isSplat(instr.use(2))) {
      args[2] = this.firstChannel(instr, 2);
    }
    return args;
  }

  private arithmeticOfItsOwn(instr: Instr): Expr | null {
    const { op, type } = instr;
    switch (op) {
      case Op.frem:
        return this.arithmetic('%', instr);
      case Op.idiv_total:
      case Op.udiv_total:
        return this.arithmetic('/', instr);
      case Op.ineg:
        return type.base === 'uint' ? this.binary('-', this.number(0, type), this.source(instr, 0), type) : null;
      case Op.frexp_sig:
      case Op.frexp_exp:
        return this.postfix(
          this.builtin('frexp', this.sources(instr), VOID),
          op === Op.frexp_sig ? '.fract' : '.exp',
          type,
        );
      case Op.bitcast: {
        const result = type.bits === 16 ? withBase(type, 'float') : type;
        const arg = this.source(instr, 0, instr.src(0).type.bits === 16 ? 'float' : undefined);
        return this.call(`bitcast<${this.typeName(result)}>`, [arg], result);
      }
    }
    const count = BIT_COUNTS.get(op);
    if (count === undefined) return null;
    const arg = this.source(instr, 0);
    return this.builtin(count, [arg], arg.type);
  }

  private intrinsic(instr: Instr): Expr {
    const { op, type, attrs } = instr;
    if (op === Op.demote) return new Expr('discard', VOID);
    if (op === Op.barrier) {
      if (!this.hasStage('compute')) this.refuse('barriers outside compute shaders');
      const calls = BARRIERS.filter(([memory]) => (attrs.semantics ?? 0) & memory).map(([, call]) => call);
      return new Expr(calls.join(`; `) || 'workgroupBarrier()', VOID);
    }
    if (op === Op.deref_atomic && attrs.atomic === 'cmpxchg') return this.compareExchange(instr);
    const onMemory = op === Op.deref_atomic ? this.atomicFunction(instr) : MEMORY_FUNCTIONS.get(op);
    if (onMemory !== undefined) {
      const [place, ...rest] = this.sources(instr);
      return this.builtin(onMemory, [this.addressOf(place), ...rest], type);
    }
    const collective = SUBGROUP_FUNCTIONS.get(op) ?? this.refuse(`operation for ${op.name}`);
    if (!this.hasStage('compute') && !this.hasStage('fragment')) this.refuse('subgroups in a vertex shader');
    this.extensions.add('subgroups');
    if (op === Op.quad_broadcast && !instr.src(1).isConstant) this.refuse('quad broadcast from a varying invocation');
    if (op === Op.ballot && type.components !== 4) this.refuse('64-bit ballots');
    return this.builtin(collective + this.reductionName(instr), this.sources(instr), type);
  }

  private reductionName({ op, attrs: { reduction, clusterSize } }: Instr): string {
    if (reduction === undefined) return '';
    if (clusterSize) this.refuse('clustered reductions');
    const name = reduction[1].toUpperCase() + reduction.slice(2);
    return op === Op.reduce || name === 'Add' || name === 'Mul' ? name : this.refuse(`scan by ${reduction}`);
  }

  private atomicFunction({ attrs: { atomic }, type }: Instr): string {
    const base: BaseType = atomic![0] === 'u' ? 'uint' : 'int';
    if (/m(in|ax)/.test(atomic!) && type.base !== base) this.refuse(`atomic ${atomic} on ${this.typeName(type)}`);
    return ATOMIC_FUNCTIONS[atomic!] ?? this.refuse(`atomic ${atomic}`);
  }

  /**
   * WGSL's compare-and-exchange may fail for no reason, so a helper tries until it succeeds or the values differ. It is
   * given the indices of the place, since not every browser takes a pointer to it.
   */
  private compareExchange(instr: Instr): Expr {
    const place = instr.src(0);
    const variable = this.value(place.root).text;
    // The helper's own names must not hide the variable.
    const own = (name: string): string => (name === variable ? `${name}_` : name);
    const args: Expr[] = [];
    const params: string[] = [];
    const pass = (arg: Expr, wanted: string): string => {
      args.push(arg);
      params.push(`${own(wanted)}: ${this.typeName(arg.type)}`);
      return own(wanted);
    };
    const steps = stepsOf(place).slice(isBare(place.variable!) ? 1 : 0);
    const path = steps.map((step) => {
      const parent = step.src(0).type;
      return parent.kind === 'struct'
        ? `.${this.memberName(parent, step.imm)}`
        : `[${pass(this.index(step), `index${args.length}`)}]`;
    });
    const [expected, value, result] = [
      pass(this.source(instr, 2), 'expected'),
      pass(this.source(instr, 1), 'value'),
      own('result'),
    ];
    const attempt = `atomicCompareExchangeWeak(&${variable}${path.join('')}, ${expected}, ${value})`;
    const definition = `fn $(${params.join(', ')}) -> ${this.typeName(instr.type)} {
  var ${result} = ${attempt};
  while !${result}.exchanged && ${result}.old_value == ${expected} {
    ${result} = ${attempt};
  }
  return ${result}.old_value;
}`;
    return this.call(this.helper('compareExchange', definition), args, instr.type);
  }
}
