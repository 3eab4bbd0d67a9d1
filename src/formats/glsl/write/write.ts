/** Writes a module as GLSL. */

import { settleValueTypes } from '../../../analysis/value-types.ts';
import type { Qualifiers } from '../../../ir/attributes.ts';
import { Flag, type Instr } from '../../../ir/instr.ts';
import type { Func, Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { childType, isValueType, type Type, withoutArrays } from '../../../ir/types.ts';
import { calleesFirst } from '../../../ir/walk.ts';
import type { BindingOptions } from '../../../passes/interface/assign-bindings.ts';
import type { WriteOptions } from '../../format.ts';
import { matchTypes, type TypeRules } from '../../source/lowering.ts';
import { isWritten } from '../../source/rebuild/effects.ts';
import { rebuildFunction } from '../../source/rebuild/function.ts';
import { Printer } from '../../source/rebuild/printer.ts';
import { ARRAY_VALUES } from '../read/dialect.ts';
import { contains } from '../read/types.ts';
import { Counters } from './counted-loops.ts';
import { Declarations } from './declarations.ts';
import { GlslDialect } from './dialect.ts';
import { Globals } from './globals.ts';
import { isSizedLater } from './initializers.ts';
import { requireStage } from './modes.ts';
import { GlslNames, isBuiltinFunction } from './names.ts';
import { keepPrecision } from './precision.ts';
import { prepare } from './prepare.ts';
import { GlslPrinter } from './printer.ts';
import { Survey } from './survey.ts';
import { Target } from './target.ts';
import { packCoordinate } from './textures.ts';
import { declaredType } from './types.ts';

/** Structs and arrays can be assigned or passed only between equal types, and built-ins and blocks only in parts. */
function typeRules({ types, target }: GlslDialect): TypeRules {
  const typeOf = (deref: Instr): Type => {
    if (deref.op === Op.deref_array) return childType(typeOf(deref.src(0)));
    const parent = deref.op === Op.deref_member ? deref.src(0).type : null;
    return parent?.kind === 'struct' ? declaredType(parent.members[deref.imm]) : deref.type;
  };
  const isWhole = ({ type, variable, mode }: Instr): boolean => {
    const inner = withoutArrays(type);
    const isBuiltin = variable?.qualifiers.builtin !== undefined || variable?.name.startsWith('gl_');
    return isValueType(type) || !(isBuiltin || (inner.kind === 'struct' && inner.block && mode !== 'function_temp'));
  };
  const canPass = (from: Instr, to: Instr): boolean => isWhole(from) && types.areSame(typeOf(from), typeOf(to));
  const canAssign = (to: Instr, from: Instr): boolean =>
    isWhole(to) &&
    canPass(from, to) &&
    !(target.vulkan && isSizedLater(to.type)) &&
    (target.has(ARRAY_VALUES) || !contains(to.type, ({ kind }) => kind === 'array'));
  return { canAssign, canPass };
}

class Writer {
  private readonly glsl: GlslDialect;
  private readonly functions: Func[];
  private readonly survey: Survey;

  constructor(
    private readonly module: Module,
    private readonly target: Target,
    private readonly options: WriteOptions,
  ) {
    this.functions = calleesFirst(module);
    this.survey = new Survey(module, this.functions);
    const isCalled = (name: string): boolean => this.survey.mayCall(name, target);
    const names = new GlslNames(target, isCalled, options.minify === true);
    this.glsl = new GlslDialect(target, names, options.minify === true);
  }

  write(): { code: string; map?: string } {
    const { glsl, module, target, functions, survey } = this;
    const { defaults } = glsl.types;
    for (const kind of ['float', 'int'] as const) {
      defaults.set(kind, target.es && !survey.high[kind] && target.stage === 'fragment' ? 'mediump' : 'highp');
    }
    settleValueTypes(module.specializations);
    const globals = new Globals(glsl);
    globals.nameInterface();
    this.nameFunctions();
    globals.namePrivate();
    const rules = typeRules(glsl);
    for (const instr of survey.copies) matchTypes(instr, rules);

    const repairs = survey.textures.map(packCoordinate);
    const out = new GlslPrinter(glsl, this.options.sourceMap);
    for (const fn of functions) {
      fn.invalidate('controlFlow');
      this.writeFunction(out, fn);
    }
    for (const repair of repairs) repair?.();
    // Declaring things may turn on more extensions and default precisions.
    const declared = new Declarations(glsl, globals).print();
    const prologue = new Printer(glsl.module, glsl.minify);
    prologue.text = target.directives(glsl.minify);
    this.printPrecisions(prologue);
    if (declared !== '') prologue.gap();
    prologue.text += declared;
    glsl.printHelpers(prologue);
    return out.finish(prologue.text);
  }

  private nameFunctions(): void {
    const { names, types, functionNames } = this.glsl;
    for (const fn of this.functions) {
      const wanted = isBuiltinFunction(fn.name) ? `${fn.name}_` : fn.name || 'helper';
      functionNames.set(fn, fn === this.module.entry.fn ? 'main' : names.global(wanted));
      for (const { type } of [...fn.params, ...fn.locals]) types.register(type, false);
    }
  }

  private writeFunction(out: GlslPrinter, fn: Func): void {
    const { glsl, target } = this;
    const { types } = glsl;
    if (target.version === 100) {
      glsl.counters = new Counters();
      glsl.counters.prepare(fn, target);
    }
    if (target.hasPrecision && (this.survey.hasLowPrecision || (target.es && target.stage === 'fragment'))) {
      keepPrecision(fn, glsl.raised);
    }
    const { params, returnType, body } = rebuildFunction(fn, glsl);
    const list = params.map(({ param, name }) => {
      if (param.op === Op.param) return types.declare(param.type, name, param.has(Flag.Relaxed) ? 'mediump' : 'highp');
      const { parameter, precision } = param.variable!.qualifiers;
      const direction = !isWritten(param) ? '' : parameter === 'out' ? 'out ' : 'inout ';
      return direction + types.declare(param.type, name, precision);
    });
    const result = types.precision(returnType, fn.relaxed ? 'mediump' : 'highp') + types.name(returnType);
    out.gap();
    out.block(`${result} ${glsl.functionName(fn)}(${list.join(', ')})`, body);
  }

  /** The `precision` statements that differ from the language's own defaults. */
  private printPrecisions(out: Printer): void {
    const { target, glsl } = this;
    if (!target.es) return;
    const builtIn = (type: string): Qualifiers['precision'] => {
      if (/^sampler(2D|Cube|ExternalOES)$/.test(type)) return 'lowp';
      if (type !== 'float' && type !== 'int') return undefined;
      return target.stage !== 'fragment' ? 'highp' : type === 'int' ? 'mediump' : undefined;
    };
    for (const [type, precision] of glsl.types.defaults) {
      if (precision !== builtIn(type)) out.line(`precision ${precision} ${type};`);
    }
  }
}

/** Lowers the module in place to what the version can say. It must have one entry point. */
export function writeGlsl(module: Module, options: WriteOptions & BindingOptions = {}): { code: string; map?: string } {
  const target = new Target(module, options.glslVersion);
  requireStage(target);
  prepare(module, target, options);
  return new Writer(module, target, options).write();
}
