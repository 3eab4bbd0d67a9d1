/**
 * Before 4.10 and ES 3.10, GLSL matches the stages of a program by name. Where the source matched an output and an
 * input by location and named them differently, both are named after that location.
 *
 *     layout(location = 1) out vec3 outColor;     →     out vec3 varying1;
 *     layout(location = 1) in vec3 inColor;             in vec3 varying1;
 */
import type { Module, Variable } from '../../ir/module.ts';

function placedVaryings({ entry }: Module, mode: Variable['mode']): Map<string, Variable> {
  const varyings = new Map<string, Variable>();
  for (const variable of entry.interface) {
    const { location, component, assigned } = variable.qualifiers;
    if (variable.mode !== mode || location === undefined || assigned?.includes('location')) continue;
    varyings.set(`varying${location}${component ? `_${component}` : ''}`, variable);
  }
  return varyings;
}

/** @param stages In pipeline order. */
export function matchVaryingNames(stages: Module[]): void {
  for (let i = 1; i < stages.length; i++) {
    const outputs = placedVaryings(stages[i - 1], 'shader_out');
    for (const [name, input] of placedVaryings(stages[i], 'shader_in')) {
      const output = outputs.get(name);
      if (output !== undefined && output.name !== input.name) output.name = input.name = name;
    }
  }
}
