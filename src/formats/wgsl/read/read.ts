/** Reads WGSL: parses it, checks all of it, and then makes IR for what is used. */
import { Module } from '../../../ir/module.ts';
import type { ReadOptions, Source } from '../../format.ts';
import { Reporter } from '../../source/reporter.ts';
import { SourceSet, sourceText } from '../../source/source-set.ts';
import { checkProgram } from './check/program.ts';
import { emitModule } from './emit/module.ts';
import { parse } from './syntax/parse.ts';

/** Throws a `CompileError` with the errors of an invalid program. */
export function readWgsl(source: Source, { filename = '<input>', library = false }: ReadOptions = {}): Module {
  const sources = new SourceSet();
  const reporter = new Reporter(sources);
  const program = parse(sources.add(filename, sourceText(source, filename)), reporter);
  const order = checkProgram(program, reporter);
  const module = new Module();
  module.origin = { language: 'wgsl', needsGuards: true };
  module.locate = sources.locate.bind(sources);
  module.warnings = reporter.warnings;
  emitModule(module, program.declarations, order, library);
  return module;
}
