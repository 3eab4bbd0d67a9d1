/** Which built-in variable of the target a variable or a member of the IR is. */
import type { Qualifiers, VariableMode } from '../../../ir/attributes.ts';
import type { Span } from '../../../ir/diagnostics.ts';
import { lazy } from '../lazy.ts';
import { type BuiltinVariable, builtinVariables, CLIP, CULL } from '../read/builtins/variables.ts';
import type { Target } from './target.ts';

const VULKAN_NAMES = /^gl_(Vertex|Instance|View)Index$/;
const OPENGL_NAMES = /^gl_(VertexID|InstanceID|ViewID_OVR)/;

const bySpirvName = lazy(() => {
  const table = new Map<string, BuiltinVariable[]>();
  for (const variable of [...builtinVariables().values()].flat()) {
    if (variable.builtin !== '') table.set(variable.builtin, [...(table.get(variable.builtin) ?? []), variable]);
  }
  return table;
});

/** What a member of gl_PerVertex needs in a geometry or a tessellation shader. */
function featureBetweenStages(builtin: string, { stage }: Target): string {
  if (builtin !== 'PointSize')
    return builtin === 'ClipDistance' ? CLIP : builtin === 'CullDistance' ? CULL : '110 100es';
  const extension = `${stage === 'geometry' ? stage : 'tessellation'}_point_size`;
  return `110 EXT_${extension} OES_${extension}`;
}

export function builtinFor(
  target: Target,
  { builtin }: Qualifiers,
  mode: VariableMode,
  at: { span: Span },
): BuiltinVariable {
  const all = bySpirvName().get(builtin!) ?? [];
  // What comes from the stage before is gl_in's, and has the name that it had there.
  const perVertex = all.find(({ isPerVertex }) => isPerVertex);
  if (perVertex !== undefined && target.stage !== 'vertex' && target.stage !== 'fragment') {
    target.require(featureBetweenStages(builtin!, target), `the built-in '${perVertex.name}'`, at);
    return perVertex;
  }
  const candidates = all.filter(
    (candidate) =>
      target.language.isForStage(candidate.feature) &&
      (candidate.mode === 'shader_out') === (mode === 'shader_out') &&
      !(target.vulkan ? OPENGL_NAMES : VULKAN_NAMES).test(candidate.name),
  );
  const chosen =
    candidates.find(({ feature }) => target.has(feature)) ?? candidates.find(({ feature }) => target.obtain(feature));
  if (chosen !== undefined) return chosen;
  if (candidates.length > 0) target.require(candidates[0].feature, `the built-in '${candidates[0].name}'`, at);
  throw target.refusal(`the built-in '${builtin}' in a ${target.stage} shader`, at);
}

/** The built-in of OpenGL that a variable is named after and SPIR-V has none for, such as `gl_ModelViewMatrix`. */
export function openglBuiltin(target: Target, name: string): BuiltinVariable | null {
  if (target.module.origin.language !== 'glsl' || !name.startsWith('gl_')) return null;
  const all = builtinVariables().get(name);
  return all?.find(({ feature }) => target.language.isForStage(feature)) ?? all?.[0] ?? null;
}
