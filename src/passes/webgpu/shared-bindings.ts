/**
 * OpenGL counts the bindings of uniform blocks, storage blocks, textures, images and counters apart, and Vulkan lets resources
 * alias. WGSL does neither, so of the resources that share a binding all but the first move up, with a warning.
 *
 *     layout(binding = 0) uniform Frame { … };          →    @binding(0) var<uniform> frame: Frame;
 *     layout(binding = 0) uniform sampler2D albedo;          @binding(100) var albedo: texture_2d<f32>;
 */
import { resourcesOf } from '../../analysis/resource-use.ts';
import type { VariableMode } from '../../ir/attributes.ts';
import { UsageError } from '../../ir/diagnostics.ts';
import type { EntryPoint, Module, Variable } from '../../ir/module.ts';
import { interfaceName, isResource } from '../interface/assign-bindings.ts';

const KINDS: VariableMode[] = ['ubo', 'ssbo', 'uniform', 'image'];
const STEP = 100;

/** A lower kind keeps its binding, so that stages agree whatever the order of their declarations. */
function kindOf({ mode, qualifiers }: Variable): number {
  return qualifiers.standsFor === 'atomic_uint' ? KINDS.length : KINDS.indexOf(mode);
}

/** A real group's number is small, so this is a small integer too. */
const slotOf = ({ qualifiers: { set = 0, binding = 0 } }: Variable): number => set * 2 ** 20 + binding;

/** @param resources Each is one resource, as the stages of a program declare it. */
export function separateInStages(stages: Module[], resources: Variable[][], mayMove = true): boolean {
  const holders = new Map<number, Variable>();
  for (const declarations of resources.toSorted(([a], [b]) => kindOf(a) - kindOf(b))) {
    const [resource] = declarations;
    const holder = holders.get(slotOf(resource));
    if (holder === undefined) {
      holders.set(slotOf(resource), resource);
      continue;
    }
    const { mode, deref, qualifiers } = resource;
    const module = stages.find(({ variables }) => variables.includes(resource))!;
    const name = interfaceName(resource);
    const clash = `'${interfaceName(holder)}' and '${name}' share binding ${qualifiers.binding} of group ${qualifiers.set ?? 0}`;
    if (!mayMove) throw new UsageError(`with these bindings, ${clash}`);
    // WebGPU refuses to bind memory twice if it can be written.
    const isWritable = (mode === 'ssbo' || mode === 'image') && !(qualifiers.readonly && holder.qualifiers.readonly);
    if (isWritable && kindOf(resource) === kindOf(holder)) {
      throw module.error(`WGSL has no aliases of writable memory, and ${clash}`, deref);
    }
    const isAtSameSlot = (other: Variable): boolean =>
      !declarations.includes(other) && slotOf(other) === slotOf(resource);
    let binding = qualifiers.binding!;
    while (stages.some(({ variables }) => variables.some(isAtSameSlot))) {
      binding += STEP;
      for (const moved of declarations) moved.qualifiers = { standsFor: name, ...moved.qualifiers, binding };
    }
    module.warn(`${clash}, so '${name}' moves to binding ${binding}`, deref);
  }
  return holders.size < resources.length;
}

/** Moves resources that share a binding apart. Without `mayMove` it only checks, for bindings that the caller chose. */
export function separateBindings(module: Module, { mayMove = true }: { mayMove?: boolean } = {}): boolean {
  const all = module.variables.filter(isResource);
  if (new Set(all.map(slotOf)).size === all.length) return false;
  const separate = (entry: EntryPoint): boolean =>
    separateInStages(
      [module],
      resourcesOf(entry)
        .filter(isResource)
        .map((resource) => [resource]),
      mayMove,
    );
  return module.entryPoints.filter(separate).length > 0;
}
