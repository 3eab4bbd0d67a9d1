/** Writes TGSI text. The `tgsi` profile does the lowering; what is left is a back end on the legacy view. */
import type { Module } from '../../../ir/module.ts';
import { MAX_REGISTERS, type Program } from '../program.ts';
import { allocate } from './allocate.ts';
import { Emitter } from './emit.ts';
import { packImmediates } from './immediates.ts';
import { join } from './join.ts';
import { prepare, type TgsiOptions } from './prepare.ts';
import { printProgram } from './print.ts';
import { prune } from './prune.ts';

/** Optimises and lowers a module of one entry point in place, and returns its text. */
export function writeTgsi(module: Module, options: TgsiOptions = {}): string {
  const { stage } = module.entry;
  prepare(module, options);
  const program: Program = { stage, properties: new Map(), declarations: [], immediates: [], instructions: [] };
  const code = new Emitter(module, program).emit();
  prune(code);
  if (options.optimize !== false) join(code);
  allocate(code, program);
  packImmediates(code, program);
  program.instructions = code.steps;
  const full = program.declarations.find(({ last }) => last >= MAX_REGISTERS)?.file;
  if (full !== undefined || program.immediates.length > MAX_REGISTERS) {
    throw module.error(`TGSI has ${MAX_REGISTERS} registers in ${full ?? 'IMM'}, too few for this shader`);
  }
  return printProgram(program);
}
