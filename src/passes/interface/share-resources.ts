/**
 * Gives the stages of one pipeline the same block of loose uniforms, and the same binding for each resource.
 * A stage that has no loose uniform gets no block.
 */
import { type Module, Variable } from '../../ir/module.ts';
import { applyBindings, type BindingOptions, bindResources, interfaceName, isResource } from './assign-bindings.ts';
import { gatherUniforms, isLooseUniform } from './gather-uniforms.ts';

/** The variables that pass the test, each with those of other stages that stand for the same thing. */
export function sameInStages(modules: Module[], test: (variable: Variable) => boolean): Variable[][] {
  const groups = new Map<string, Variable[]>();
  for (const variable of modules.flatMap(({ variables }) => variables.filter(test))) {
    const key = `${variable.mode === 'ubo' || variable.mode === 'ssbo' ? variable.mode : ''} ${interfaceName(variable)}`;
    groups.set(key, [...(groups.get(key) ?? []), variable]);
  }
  return [...groups.values()];
}

export function shareResources(modules: Module[], options: BindingOptions = {}): void {
  const uniforms = sameInStages(modules, isLooseUniform);
  for (const module of modules) {
    const own = new Set(module.variables.filter(isLooseUniform));
    if (own.size === 0) continue;
    const all = uniforms.map((declarations) => {
      const { name, type, qualifiers } = declarations[0];
      return (
        declarations.find((variable) => own.has(variable)) ??
        new Variable(module, name, type, 'uniform', { ...qualifiers })
      );
    });
    module.variables = [...all, ...module.variables.filter((variable) => !own.has(variable))];
    gatherUniforms(module);
    applyBindings(module, options);
  }
  bindResources(sameInStages(modules, isResource));
}
