/** One walk that finds what the writer must know before it names anything: built-ins in use, precisions, and copies. */
import type { Qualifiers } from '../../../ir/attributes.ts';
import { Flag, type Instr } from '../../../ir/instr.ts';
import type { Func, Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { type Type, withoutArrays } from '../../../ir/types.ts';
import { forEachInstr } from '../../../ir/walk.ts';
import { glslFunctions } from './functions.ts';
import { isBuiltinFunction } from './names.ts';
import type { Target } from './target.ts';

/** The built-in functions that `glslFunctions` does not list have names like these. */
const SPELT_CASE_BY_CASE = /^barrier|[A-Z]|pack\d/;

export class Survey {
  private readonly called = new Set<string>();
  readonly copies: Instr[] = [];
  readonly textures: Instr[] = [];

  hasLowPrecision = false;
  /** The kinds of number that something needs at high precision. */
  readonly high = { float: false, int: false };

  constructor(module: Module, functions: Func[]) {
    for (const { type, qualifiers } of module.variables) {
      if (qualifiers.builtin === undefined) this.noteType(type, qualifiers.precision);
    }
    for (const fn of functions) {
      for (const { type, qualifiers } of fn.locals) this.noteType(type, qualifiers.precision);
      for (const param of fn.params) this.noteValue(param);
      this.noteType(fn.returnType, fn.relaxed ? 'mediump' : 'highp');
      forEachInstr(fn.body, (instr) => this.noteInstr(instr));
    }
  }

  /** Whether the output may call a function of this name, so that no variable may hide it. */
  mayCall(name: string, { isLegacy }: Target): boolean {
    if (this.called.has(name)) return true;
    if (name === 'texture') return this.textures.length > 0 && !isLegacy;
    return name !== 'textureSize' && SPELT_CASE_BY_CASE.test(name) && isBuiltinFunction(name);
  }

  private noteInstr(instr: Instr): void {
    const { op, type } = instr;
    if (op.kind === 'deref') return;
    const known = glslFunctions().get(op);
    if (known !== undefined) this.called.add(known.name);
    else if (op === Op.bcsel && type.components > 1) this.called.add('mix');
    else if (op === Op.txs) this.called.add('textureSize');
    else if (op.kind === 'texture') this.textures.push(instr);
    else if (op === Op.copy_deref || op === Op.call) this.copies.push(instr);
    else if (type.bits === 1 && type.components > 1) {
      for (const name of ['not', 'equal', 'notEqual', 'lessThan', 'lessThanEqual', 'greaterThan', 'greaterThanEqual']) {
        this.called.add(name);
      }
    }
    if (op !== Op.mov && op !== Op.load_deref) this.noteValue(instr);
    else if (instr.has(Flag.Relaxed)) this.hasLowPrecision = true;
  }

  private noteValue(value: Instr): void {
    if (value.op === Op.deref_var) this.noteType(value.type, value.variable!.qualifiers.precision);
    else this.noteType(value.type, value.has(Flag.Relaxed) ? 'mediump' : 'highp');
  }

  private noteType(type: Type, precision: Qualifiers['precision'] = 'highp'): void {
    const inner = withoutArrays(type);
    if (inner.kind === 'struct') {
      for (const member of inner.members) this.noteType(member.type, member.qualifiers.precision);
    } else if (precision !== 'highp') this.hasLowPrecision = true;
    else if (inner.bits === 32) this.high[inner.base === 'float' ? 'float' : 'int'] = true;
  }
}
