/** Lowers a module to what one version of GLSL can say. */

import { isUsedIn } from '../../../analysis/resource-use.ts';
import { Builder } from '../../../ir/builder.ts';
import { startOf } from '../../../ir/cursor.ts';
import type { Instr, Use } from '../../../ir/instr.ts';
import type { Func, Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { isAggregate, withoutArrays } from '../../../ir/types.ts';
import { calleesFirst } from '../../../ir/walk.ts';
import { assignBindings, type BindingOptions } from '../../../passes/interface/assign-bindings.ts';
import { assignLocations } from '../../../passes/interface/assign-locations.ts';
import { flattenResourceArrays } from '../../../passes/interface/flatten-resource-arrays.ts';
import { gatherUniforms } from '../../../passes/interface/gather-uniforms.ts';
import { lowerAtomicOrdering } from '../../../passes/lower/atomic-ordering.ts';
import { combineSamplers, needsCombining } from '../../../passes/lower/combine-samplers.ts';
import { lowerDefinedBehaviour } from '../../../passes/lower/defined-behaviour.ts';
import { lowerDemote } from '../../../passes/lower/demote.ts';
import { isIndirect, stepsOf } from '../../../passes/lower/derefs.ts';
import { lowerHalt } from '../../../passes/lower/halt.ts';
import { lowerIndirectDerefs, replaceByLadder } from '../../../passes/lower/indirect-derefs.ts';
import { lowerMissingDerivatives } from '../../../passes/lower/missing-derivatives.ts';
import { numberSpecializations } from '../../../passes/lower/number-specializations.ts';
import { mergeSharedIds } from '../../../passes/lower/shared-ids.ts';
import { splitIoBlocks } from '../../../passes/lower/split-io-blocks.ts';
import { lowerSwitch } from '../../../passes/lower/switch.ts';
import { lowerRectangles } from '../../../passes/lower/tex/rectangles.ts';
import { lowerUniformLayout } from '../../../passes/lower/uniform-layout.ts';
import { zeroSharedMemory } from '../../../passes/lower/zero-shared.ts';
import { varsToSsa } from '../../../passes/opt/vars-to-ssa.ts';
import { rewriteInstrs } from '../../../passes/pass.ts';
import { regsToSsa } from '../../../passes/registers/regs-to-ssa.ts';
import { inlineWhere, passesDerefs } from '../../source/lowering.ts';
import { summaryOf } from '../../source/rebuild/effects.ts';
import { ARRAY_VALUES, GPU_SHADER_5 } from '../read/dialect.ts';
import { contains, isOpaque } from '../read/types.ts';
import { isSizedLater, storeInitialValues } from './initializers.ts';
import { widenLineTextures } from './line-textures.ts';
import { choosesResource, lowerOperations } from './operations.ts';
import { sizesWithSharedIds } from './specializations.ts';
import type { Target } from './target.ts';
import { dropFalseWriteOnly } from './write-only.ts';

/**
 * GLSL copies arguments in and out. That is the same as passing a reference unless the function can reach the memory
 * in another way too, or it is memory that others see.
 */
function needsReferences(call: Instr): boolean {
  const { callee } = call;
  const { written } = summaryOf(callee);
  const roots = call
    .sources()
    .map(({ def }) => (def.op.kind === 'deref' && !contains(def.type, isOpaque) ? def.root : null));
  return roots.some((root, i) => {
    if (root === null) return false;
    const { mode, variable } = root;
    const isResult = callee.params[i].variable!.qualifiers.parameter === 'result';
    if (mode === 'ssbo' || mode === 'shared' || mode === 'global') return !isResult;
    if (roots.some((other, j) => other === root && j !== i && (written[i] || written[j]))) return true;
    if (mode !== 'shader_temp' && mode !== 'shader_out') return false;
    return isUsedIn(variable!, new Set(calleesFirst(callee.module, [callee])));
  });
}

function takesWhatGlslCannot({ params }: Func, target: Target, inlinesTextures: boolean): boolean {
  return params.some(({ type, op, data }) => {
    if (op !== Op.deref_var) return false;
    const inner = withoutArrays(type);
    const { mode, qualifiers } = data as Variable;
    if (isOpaque(inner)) return inlinesTextures || mode === 'image';
    const isArrayResult = qualifiers.parameter === 'result' && contains(type, ({ kind }) => kind === 'array');
    if (isArrayResult && (!target.has(ARRAY_VALUES) || (target.vulkan && isSizedLater(type)))) return true;
    return (inner.kind === 'struct' && inner.block) || mode === 'shader_in';
  });
}

/** Between GLSL 1.30 and 4.00, and in GLSL ES 3.00 and 3.10, a resource is chosen by a constant. */
function chooseResourcesByIfs(module: Module, target: Target): void {
  const hasChoice = (deref: Instr): boolean =>
    deref.uses().some(({ user }) => user.op.kind === 'deref' && (choosesResource(user) || hasChoice(user)));
  const isIndexed = ({ type, mode, deref }: Variable): boolean =>
    (mode === 'uniform' ? isAggregate(type) && contains(type, isOpaque) : type.kind === 'array') && hasChoice(deref);
  if (target.isLegacy || !module.variables.some(isIndexed) || target.has(GPU_SHADER_5)) return;
  rewriteInstrs(module, (b, instr) => {
    const isChosen = ({ def }: Use): boolean => def.op.kind === 'deref' && stepsOf(def).some(choosesResource);
    if (instr.op.kind === 'deref' || !instr.sources().some(isChosen)) return false;
    replaceByLadder(b, instr, choosesResource);
    return true;
  });
}

/** GLSL ES indexes the outputs of a fragment shader only by constants. */
function isIndexedOutput({ mode, deref }: Variable): boolean {
  const isIndexed = ({ user }: Use): boolean =>
    user.op.kind === 'deref' && (isIndirect(user) || user.uses().some(isIndexed));
  return mode === 'shader_out' && deref.uses().some(isIndexed);
}

/** Before GLSL 1.40 a vertex shader links only if it writes a position, and the optimiser drops an undefined one. */
function keepPositionWritten({ entry }: Module, target: Target): void {
  const position = entry.interface.find(({ qualifiers }) => qualifiers.builtin === 'Position');
  if (target.stage !== 'vertex' || target.since(140, 100) || position?.deref.firstUse !== null) return;
  const b = new Builder(entry.fn).at(startOf(entry.fn.start));
  b.store(position, b.zero(position.type));
}

function prepareInterfaceForVulkan(module: Module, options: BindingOptions): void {
  gatherUniforms(module);
  assignBindings(module, options);
  assignLocations(module, options);
  numberSpecializations(module);
  mergeSharedIds(module, { except: sizesWithSharedIds(module) });
  if (module.origin.language === 'spirv') return;
  flattenResourceArrays(module);
  lowerRectangles(module);
}

export function prepare(module: Module, target: Target, options: BindingOptions): void {
  regsToSsa(module, { arrays: true });
  lowerDefinedBehaviour(module, { glslVersion: String(target.version) });
  lowerHalt(module);
  lowerMissingDerivatives(module);
  lowerAtomicOrdering(module);
  zeroSharedMemory(module);
  storeInitialValues(module, target);
  if (target.vulkan) prepareInterfaceForVulkan(module, options);
  if (module.origin.language === 'wgsl') lowerUniformLayout(module);
  const combines = module.variables.some((variable) => needsCombining(variable, target.vulkan));
  const mustInline = (call: Instr): boolean =>
    takesWhatGlslCannot(call.callee, target, combines) || needsReferences(call);
  if (passesDerefs(module) && inlineWhere(module, mustInline)) varsToSsa(module);
  if (combines || !target.vulkan) combineSamplers(module, { keepSeparate: target.vulkan });
  if (target.es) widenLineTextures(module);
  if (!target.vulkan) lowerDemote(module);
  const hasBlocks = module.entry.interface.some(({ type }) =>
    contains(type, (part) => part.kind === 'struct' && part.block),
  );
  if (hasBlocks && !target.obtain('150 320es EXT_shader_io_blocks')) splitIoBlocks(module);
  lowerSwitch(module, { keepsWords: !target.isLegacy });
  // The rules about counters and about gl_InvocationID hold for values, not for variables.
  if (target.isLegacy || target.stage === 'tess_control') varsToSsa(module);
  chooseResourcesByIfs(module, target);
  if (target.es && !target.isLegacy && target.stage === 'fragment' && module.entry.interface.some(isIndexedOutput)) {
    lowerIndirectDerefs(module, { modes: ['shader_out'] });
  }
  if (target.vulkan || module.variables.some(({ mode }) => mode === 'ssbo')) dropFalseWriteOnly(module);
  keepPositionWritten(module, target);
  lowerOperations(target);
}
