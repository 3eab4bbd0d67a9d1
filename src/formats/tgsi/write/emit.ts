/** Walks a function in the legacy form, and emits TGSI instructions for what does not fold. */
import type { CfList, Construct, If } from '../../../ir/control-flow.ts';
import { Flag, type Instr } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { formatType } from '../../../ir/print.ts';
import { VOID } from '../../../ir/types.ts';
import { someInstr } from '../../../ir/walk.ts';
import type { Operand, Program } from '../program.ts';
import { Arithmetic } from './arithmetic.ts';
import { Code, Layout, negated } from './code.ts';
import { Interface } from './interface.ts';
import { Memory } from './memory.ts';
import { Resources } from './resources.ts';
import { Textures } from './textures.ts';
import { Values, wordCount } from './values.ts';

const WITHOUT_OPERANDS = new Map<Opcode, string>([
  [Op.jump_break, 'BRK'],
  [Op.jump_continue, 'CONT'],
  [Op.jump_return, 'RET'],
  [Op.jump_halt, 'RET'],
  [Op.jump_terminate, 'KILL'],
  [Op.demote, 'DEMOTE'],
]);

/** Whether it does nothing but discard if its condition holds. */
function isKill(construct: Construct): boolean {
  if (construct.kind !== 'if' || !construct.elseList.isEmpty) return false;
  return construct.thenList.isOneBlock && construct.thenList.first.first?.op === Op.jump_terminate;
}

export class Emitter {
  readonly code = new Code();
  private readonly values: Values;
  private readonly arithmetic: Arithmetic;
  private readonly variables: Interface;
  private readonly resources: Resources;
  private readonly memory: Memory;
  private readonly textures: Textures;
  private demotes: boolean | null = null;

  constructor(
    private readonly module: Module,
    private readonly program: Program,
  ) {
    this.values = new Values(this.code, module.entry.fn);
    this.arithmetic = new Arithmetic(this.values, (user) => user.op === Op.branch && isKill(user.construct));
    this.variables = new Interface(module, this.values, program);
    this.resources = new Resources(module, this.values);
    this.memory = new Memory(this.values, this.resources);
    this.textures = new Textures(module, this.values, this.resources);
  }

  /** Fills in the program's properties, and the declarations of all but its temporaries. */
  emit(): Code {
    this.list(this.module.entry.fn.body);
    if (this.code.steps.at(-1)?.opcode === 'RET') this.code.steps.pop();
    this.code.effect('END');
    this.variables.finish();
    this.resources.finish(this.program);
    return this.code;
  }

  private list(list: CfList): void {
    const { code } = this;
    for (let block = list.first; ; block = block.next.next) {
      for (let instr = block.first; instr !== null; instr = instr.next) {
        if (this.values.view.isFolded(instr)) continue;
        code.precise = instr.has(Flag.Exact) && instr.op.inputs[0]?.base === 'float';
        this.instr(instr);
      }
      code.precise = false;
      if (block.next === null) return;
      if (block.next.kind === 'if') this.branch(block.next);
      else if (block.next.kind === 'loop' && block.next.continueList === null) {
        code.effect('BGNLOOP');
        this.list(block.next.body);
        code.effect('ENDLOOP');
      } else throw this.module.error('TGSI output needs switches and continue lists lowered first');
    }
  }

  private branch(node: If): void {
    const { code, values, arithmetic } = this;
    const use = node.test.use(0);
    if (isKill(node)) {
      const isSet = (): Operand =>
        arithmetic.floatCondition(use) ?? code.scalar('AND', values.plain(use), code.immediate(0x3f800000));
      code.effect('KILL_IF', arithmetic.comparedWithZero(use, Op.flt) ?? negated(isSet()));
      return;
    }
    // An inverted condition costs nothing if the arms trade places.
    const inverse = use.def.op === Op.inot && !node.elseList.isEmpty ? values.producerOf(use) : null;
    const condition = inverse?.use(0) ?? use;
    const [first, second] = inverse === null ? node.lists : node.lists.toReversed();
    const float = arithmetic.comparedWithZero(condition, Op.fneu);
    if (float !== null) code.effect('IF', float);
    else code.effect('UIF', arithmetic.comparedWithZero(condition, Op.ine) ?? values.plain(condition));
    this.list(first);
    if (!second.isEmpty) {
      code.effect('ELSE');
      this.list(second);
    }
    code.effect('ENDIF');
  }

  private instr(instr: Instr): void {
    const { code, values, module } = this;
    const { op, type } = instr;
    if (op.kind === 'deref') {
      if (op === Op.deref_array && !instr.src(1).isConstant) values.keep(instr, instr.use(1));
      return;
    }
    if (type !== VOID && (type.bits < 32 || wordCount(type) > 4 || type.columns > 1)) {
      throw module.error(`TGSI has no register for a value of ${formatType(type)}`, instr);
    }
    if (op.kind === 'texture') this.textures.emit(instr);
    else if (op === Op.decl_reg) values.declare(instr);
    else if (WITHOUT_OPERANDS.has(op)) code.effect(WITHOUT_OPERANDS.get(op)!);
    else if (op === Op.emit_vertex || op === Op.end_primitive) {
      code.effect(op === Op.emit_vertex ? 'EMIT' : 'ENDPRIM', code.immediate(instr.attrs.stream ?? 0));
    } else if (op === Op.shader_clock) {
      const time = code.temporary(0b11);
      code.emit('CLOCK', Layout.Effect, time);
      values.define(instr, time);
    } else if (op === Op.is_helper_invocation) {
      this.demotes ??= someInstr(module.entry.fn.body, (other) => other.op === Op.demote);
      if (this.demotes) values.emit(instr, 'READ_HELPER', Layout.Placed);
      else values.define(instr, this.variables.systemValue('HelperInvocation', instr));
    } else if (!this.compute(instr)) throw module.error(`TGSI has no instruction for ${op.name}`, instr);
  }

  private compute(instr: Instr): boolean {
    if (instr.op.kind === 'intrinsic' && (this.variables.emit(instr) || this.memory.emit(instr))) return true;
    return instr.arity > 0 && this.arithmetic.emit(instr);
  }
}
