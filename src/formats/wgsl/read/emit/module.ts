/** Makes the IR of a checked program: its whole interface, and of the rest what the entry points reach. */
import { Builder } from '../../../../ir/builder.ts';
import type { Module } from '../../../../ir/module.ts';
import { VOID } from '../../../../ir/types.ts';
import type { Declaration } from '../syntax/tree.ts';
import { EntryEmitter } from './entry-points.ts';
import { accessQualifiers, Globals, modeOf } from './globals.ts';
import { BodyEmitter } from './statements.ts';
import { isBuffer } from './types.ts';

/**
 * @param declarations As they stand in the source.
 * @param order The same, each after those that it uses.
 */
export function emitModule(
  module: Module,
  declarations: readonly Declaration[],
  order: readonly Declaration[],
  library: boolean,
): void {
  const globals = new Globals(module);
  const entries = declarations.filter(({ stage }) => stage !== null);
  // A library of functions has no entry point, and keeps them all.
  const roots = entries.length > 0 && !library ? entries : declarations.filter(({ kind }) => kind === 'function');
  const reached = new Set(roots);
  for (const fn of reached) for (const callee of fn.facts!.callees) reached.add(callee);
  const isUsed = (variable: Declaration): boolean => roots.some(({ facts }) => facts!.touches.has(variable));
  const variables = declarations.filter(
    (variable) =>
      variable.kind === 'var' && ((variable.space !== 'private' && variable.space !== 'workgroup') || isUsed(variable)),
  );

  for (const override of order) if (override.kind === 'override') globals.declareOverride(override);
  for (const variable of variables) globals.declareVariable(variable);
  for (const fn of order) if (fn.stage === null && reached.has(fn)) emitFunction(globals, fn);
  for (const entry of entries) new EntryEmitter(globals, entry).emit(variables);
}

function emitFunction(globals: Globals, declaration: Declaration): void {
  const { types } = globals;
  const result = declaration.type!;
  const fn = globals.module.addFunction(declaration.name, result.numeric ?? VOID);
  for (const parameter of declaration.children) {
    const { name, space } = parameter;
    const type = parameter.type!;
    if (type.numeric !== null) parameter.ir = fn.addParam(name, type.numeric);
    else if (type.isAggregate) parameter.ir = fn.addDerefParam(name, types.of(type), 'function_temp', 'in').deref;
    else {
      const isPointer = type.kind === 'pointer';
      const stored = isPointer ? types.of(type.element, isBuffer(space)) : types.of(type);
      const variable = fn.addDerefParam(
        name,
        stored,
        modeOf(space, type),
        isPointer && type.access !== 'read' ? 'inout' : 'in',
      );
      Object.assign(variable.qualifiers, accessQualifiers(parameter));
      parameter.ir = variable.deref;
    }
  }
  if (result.isAggregate) fn.addDerefParam('result', types.of(result), 'function_temp', 'result');
  globals.functions.set(declaration, fn);
  new BodyEmitter(globals, new Builder(fn)).body(declaration);
}
