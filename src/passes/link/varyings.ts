/** The varyings between two stages, matched by the components that they take. */
import { forEachScalar, type IoPart, partOfVariable } from '../../analysis/io-slots.ts';
import type { Module, Variable } from '../../ir/module.ts';
import { formatType } from '../../ir/print.ts';

/** Built-ins, and the compatibility varyings that fixed function also reads, are never linked away. */
export function varyingsIn({ entry }: Module, mode: 'shader_in' | 'shader_out'): Variable[] {
  const isPlain = ({ name, qualifiers }: Variable): boolean =>
    qualifiers.builtin === undefined && !name.startsWith('gl_');
  return entry.interface.filter((variable) => variable.mode === mode && isPlain(variable));
}

/** Makes an input or an output private to the shader. */
export function demote({ entry }: Module, variable: Variable): void {
  entry.interface = entry.interface.filter((other) => other !== variable);
  variable.mode = 'shader_temp';
  variable.qualifiers = { precision: variable.qualifiers.precision, precise: variable.qualifiers.invariant };
}

function keyOf({ location, component, qualifiers }: IoPart): string {
  return `${qualifiers.patch ? 'patch ' : ''}location ${location}, component ${component}`;
}

/** For each input that is used, the outputs that it reads. An input that no output fits is an error. */
export function matchVaryings(producer: Module, consumer: Module): Map<Variable, Variable[]> {
  const written = new Map<string, { output: Variable; scalar: IoPart }>();
  const { stage } = producer.entry;
  for (const output of varyingsIn(producer, 'shader_out')) {
    forEachScalar(partOfVariable(output, stage), (scalar) => written.set(keyOf(scalar), { output, scalar }));
  }
  const matches = new Map<Variable, Variable[]>();
  for (const input of varyingsIn(consumer, 'shader_in').filter(({ deref }) => deref.firstUse !== null)) {
    const outputs = new Set<Variable>();
    forEachScalar(partOfVariable(input, consumer.entry.stage), (scalar) => {
      const match = written.get(keyOf(scalar));
      const problem = `the input '${input.name}' reads ${formatType(scalar.type)} at ${keyOf(scalar)}`;
      if (match === undefined) throw consumer.error(`${problem}, which the ${stage} stage does not write`, input.deref);
      if (match.scalar.type !== scalar.type) {
        const other = `${formatType(match.scalar.type)} in '${match.output.name}'`;
        throw consumer.error(`${problem}, where the ${stage} stage writes ${other}`, input.deref);
      }
      outputs.add(match.output);
    });
    matches.set(input, [...outputs]);
  }
  return matches;
}
