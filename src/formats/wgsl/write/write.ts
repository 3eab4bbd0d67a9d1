/** Writes a module as WGSL. */
import { findUniformityFaults } from '../../../analysis/provable-uniformity.ts';
import type { Func, Module } from '../../../ir/module.ts';
import { Trait } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { calleesFirst } from '../../../ir/walk.ts';
import { FUNCTIONS } from '../../../passes/webgpu/functions.ts';
import type { ReadOptions, WriteOptions } from '../../format.ts';
import { matchTypes } from '../../source/lowering.ts';
import { Names } from '../../source/rebuild/names.ts';
import { Printer } from '../../source/rebuild/printer.ts';
import { Wgsl } from './dialect.ts';
import { Functions } from './functions.ts';
import { Globals } from './globals.ts';
import { typeRules } from './parameters.ts';
import { prepare } from './prepare.ts';
import { WgslPrinter } from './printer.ts';
import { isReserved } from './words.ts';

export type WgslOptions = Pick<WriteOptions, 'minify' | 'sourceMap'> & Pick<ReadOptions, 'bindings'>;

/** The checks that must be turned off, because the source could do what WGSL cannot prove safe. */
function failingChecks(module: Module): string[] {
  const checks = new Set<string>();
  for (const { op } of findUniformityFaults(module).faults) {
    if (op.kind === 'texture' || FUNCTIONS.has(op)) checks.add('derivative_uniformity');
    else if (op !== Op.barrier && op !== Op.workgroup_uniform_load) checks.add('subgroup_uniformity');
  }
  return [...checks].sort();
}

/** Names first what the host knows by name, so that nothing else takes those names. */
function nameEverything(wgsl: Wgsl, globals: Globals, functions: Func[]): void {
  const { module, names } = wgsl;
  const interfaceName = (wanted: string): string => {
    const name = names.kept(wanted);
    if (name === wanted || module.origin.language !== 'wgsl') return name;
    wgsl.hidden.add(wanted);
    return wanted;
  };
  for (const entry of module.entryPoints) {
    entry.name = interfaceName(entry.name);
    wgsl.functionNames.set(entry.fn, entry.name);
  }
  globals.nameInterface(interfaceName);
  globals.nameInternals();
  for (const fn of functions) {
    if (!wgsl.functionNames.has(fn)) wgsl.functionNames.set(fn, names.global(fn.name));
    for (const { type } of fn.params) if (type.kind === 'struct' || type.kind === 'array') wgsl.typeName(type);
    for (const { type, deref } of fn.locals) {
      if (type.kind !== 'numeric' && deref.firstUse !== null) wgsl.typeName(type);
    }
  }
}

/** Lowers the module in place, so that reflecting it afterwards describes the output. */
export function writeWgsl(module: Module, options: WgslOptions = {}): { code: string; map?: string } {
  const { minify = false, sourceMap } = options;
  const gathered = prepare(module, options);
  const order = calleesFirst(module, module.entryPoints.length > 0 ? undefined : module.functions);
  const checks = gathered.some(({ op }) => op.has(Trait.Convergent)) ? failingChecks(module) : [];
  const wgsl = new Wgsl(module, new Names(isReserved, minify), minify);
  const printer = new WgslPrinter(wgsl, sourceMap);
  const globals = new Globals(wgsl);
  nameEverything(wgsl, globals, order);
  const functions = new Functions(wgsl, printer);
  const rules = typeRules((type) => wgsl.typeName(type));
  for (const instr of gathered) if (instr.op === Op.call || instr.op === Op.copy_deref) matchTypes(instr, rules);

  for (const struct of wgsl.types.structs) printer.struct(struct);
  globals.print(printer);
  const entryPoints = new Map(module.entryPoints.map((entry) => [entry.fn, entry]));
  for (const fn of order) {
    const entry = entryPoints.get(fn);
    if (entry === undefined) functions.function(fn);
    else functions.entryPoint(entry);
  }
  wgsl.printHelpers(printer);

  const directives = new Printer(module, minify);
  for (const extension of [...wgsl.extensions].sort()) directives.line(`enable ${extension};`);
  for (const check of checks) directives.line(`diagnostic(off, ${check});`);
  return printer.finish(directives.text);
}
