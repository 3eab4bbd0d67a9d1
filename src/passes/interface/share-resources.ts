/**
 * Gives the stages of one pipeline the same block of loose uniforms, and the same binding for each resource.
 * A stage that has no loose uniform gets no block.
 */
import { type Module, Variable } from '../../ir/module.ts';
import { applyBindings, type BindingOptions, bindResources, interfaceName, isResource } from './assign-bindings.ts';
import { gatherUniforms, isLooseUniform } from './gather-uniforms.ts';

/** The variables that pass the test, each with those of other stages that stand for the same thing. */
export function sameInStages(modules: Module[], test: (variable: Variable) => boolean): Variable[][] {
  const groups: Variable[][] = [];
  const byName = new Map<string, Variable[]>();
  for (const { variables } of modules) {
    for (const variable of variables) {
      if (!test(variable)) continue;
      const { mode } = variable;
      // Blocks have names of their own for each kind of storage.
      const key = mode === 'ubo' || mode === 'ssbo' ? `${mode} ${interfaceName(variable)}` : variable.name;
      let group = byName.get(key);
      if (group === undefined) {
        group = [];
        byName.set(key, group);
        groups.push(group);
      }
      group.push(variable);
    }
  }
  return groups;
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
