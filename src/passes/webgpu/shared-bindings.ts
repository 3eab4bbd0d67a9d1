/**
 * OpenGL counts the bindings of uniform blocks, storage blocks, textures and images apart, and Vulkan lets resources
 * alias. WGSL does neither, so of the resources that share a binding all but the first move up, with a warning.
 *
 *     layout(binding = 0) uniform Frame { … };          →    @binding(0) var<uniform> frame: Frame;
 *     layout(binding = 0) uniform sampler2D albedo;          @binding(100) var albedo: texture_2d<f32>;
 */
import { resourcesOf } from '../../analysis/resource-use.ts';
import type { VariableMode } from '../../ir/attributes.ts';
import type { Module, Variable } from '../../ir/module.ts';
import { interfaceName, isResource } from '../interface/assign-bindings.ts';

/** An earlier kind keeps its binding, so that stages agree whatever the order of their declarations. */
const KINDS: VariableMode[] = ['ubo', 'ssbo', 'uniform', 'image'];
const STEP = 100;

const placeOf = ({ qualifiers }: Variable, binding = qualifiers.binding): string =>
  `binding ${binding} of group ${qualifiers.set ?? 0}`;

const rankOf = ([{ mode }]: Variable[]): number => KINDS.indexOf(mode);

/** @param resources Each is one resource, as the stages of a program declare it. */
export function separateInStages(stages: Module[], resources: Variable[][]): boolean {
  const taken = new Set(stages.flatMap(({ variables }) => variables.map((variable) => placeOf(variable))));
  const holders = new Map<string, Variable>();
  for (const declarations of resources.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const [resource] = declarations;
    const { mode, deref } = resource;
    const holder = holders.get(placeOf(resource));
    if (holder === undefined) {
      holders.set(placeOf(resource), resource);
      continue;
    }
    const module = stages.find(({ variables }) => variables.includes(resource))!;
    const name = interfaceName(resource);
    const clash = `'${interfaceName(holder)}' and '${name}' share ${placeOf(resource)}`;
    // WebGPU refuses to bind memory twice if it can be written.
    const isWritable =
      (mode === 'ssbo' || mode === 'image') && !(resource.qualifiers.readonly && holder.qualifiers.readonly);
    if (mode === holder.mode && isWritable)
      throw module.error(`WGSL has no aliases of writable memory, and ${clash}`, deref);
    let binding = resource.qualifiers.binding!;
    while (taken.has(placeOf(resource, binding))) binding += STEP;
    taken.add(placeOf(resource, binding));
    module.warn(`${clash}, so '${name}' moves to binding ${binding}`, deref);
    for (const moved of declarations) moved.qualifiers = { standsFor: name, ...moved.qualifiers, binding };
  }
  return holders.size < resources.length;
}

export function separateBindings(module: Module): boolean {
  const separate = (resources: Variable[]): boolean =>
    separateInStages(
      [module],
      resources.map((resource) => [resource]),
    );
  return module.entryPoints.filter((entry) => separate(resourcesOf(entry).filter(isResource))).length > 0;
}
