/**
 * System values that hardware gives in another form, or not at all. Each becomes a temporary, which the entry point
 * fills first from what the hardware does give. Run these before `lowerIo`.
 */
import { Builder } from '../../ir/builder.ts';
import { startOf } from '../../ir/cursor.ts';
import type { Value } from '../../ir/instr.ts';
import type { Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { arrayType, BOOL, I32, type Type, U32, withBits } from '../../ir/types.ts';
import { rewriteInstrs } from '../pass.ts';

function findSystemValue({ entry }: Module, builtin: string): Variable | undefined {
  return entry.interface.find(({ mode, qualifiers }) => mode === 'system_value' && qualifiers.builtin === builtin);
}

/** The variable for a system value, which is declared with `type` if the shader has none yet. */
export function systemValue(module: Module, builtin: string, type: Type): Variable {
  let variable = findSystemValue(module, builtin);
  if (variable === undefined) {
    variable = module.addVariable(builtin, type, 'system_value', { builtin });
    module.entry.interface.push(variable);
  }
  return variable;
}

/** Turns a system value, if the shader reads it, into a temporary that holds what `compute` builds. */
export function substitute(module: Module, builtin: string, compute: (b: Builder, type: Type) => Value): boolean {
  const { entry } = module;
  const variable = findSystemValue(module, builtin);
  if (variable === undefined || variable.deref.firstUse === null) return false;
  entry.interface = entry.interface.filter((other) => other !== variable);
  variable.mode = 'shader_temp';
  variable.qualifiers = {};
  const b = new Builder(entry.fn).at(startOf(entry.fn.start));
  b.store(variable, compute(b, variable.type));
  entry.fn.invalidate('controlFlow');
  return true;
}

/**
 * Inverts the w of the fragment coordinate. For hardware whose fragment coordinate holds the clip w, not its
 * reciprocal. That is the built-in FragCoordClipW.
 */
export function lowerFragCoordW(module: Module): boolean {
  return substitute(module, 'FragCoord', (b, type) => {
    const position = b.load(systemValue(module, 'FragCoordClipW', type));
    return b.vec([b.swizzle(position, 'xyz'), b.frcp(b.channel(position, 3))]);
  });
}

/**
 * Finds helper invocations by their sample mask. An invocation is a helper if it covers no sample, or once it is
 * demoted.
 */
export function lowerHelperInvocation(module: Module): boolean {
  const flag = (): Variable => systemValue(module, 'HelperInvocation', BOOL);
  rewriteInstrs(module, (b, { op }) => op === Op.is_helper_invocation && b.load(flag()));
  const variable = findSystemValue(module, 'HelperInvocation');
  const isRead = substitute(module, 'HelperInvocation', (b) => {
    const mask = systemValue(module, 'SampleMask', arrayType(I32, 1));
    return b.ieq(b.load(mask.type.kind === 'array' ? b.element(mask, 0) : mask), 0);
  });
  if (!isRead) return false;
  rewriteInstrs(module, (b, { op }) => {
    if (op === Op.demote) b.store(variable!, b.bool(true));
    return op === Op.demote;
  });
  return true;
}

const MAX_SAMPLES = 16;

/** Reads the position from the driver's uniform `nir_sample_positions`: two 16-bit 256ths of a pixel a sample. */
export function lowerSamplePosition(module: Module): boolean {
  return substitute(module, 'SamplePosition', (b) => {
    const table = module.addVariable('nir_sample_positions', arrayType(U32, MAX_SAMPLES), 'uniform');
    const word = b.load(b.element(table, b.load(systemValue(module, 'SampleId', I32))));
    return b.fmul(b.convert(Op.u2f, b.vec([b.iand(word, 0xffff), b.ushr(word, 16)])), 1 / 256);
  });
}

const IS_INDEXED = 'nir_draw_is_indexed';

/** OpenGL's base vertex from Vulkan's: 0 unless the driver's uniform `nir_draw_is_indexed` is set. */
export function lowerBaseVertex(module: Module): boolean {
  if (module.variables.some(({ name }) => name === IS_INDEXED)) return false;
  return substitute(module, 'BaseVertex', (b, type) => {
    const isIndexed = b.ine(b.load(module.addVariable(IS_INDEXED, U32, 'uniform')), 0);
    return b.bcsel(isIndexed, b.load(systemValue(module, 'BaseVertex', type)), 0);
  });
}

/** OpenGL's instance id, which starts at 0, from Vulkan's instance index. */
export function lowerBaseInstance(module: Module): boolean {
  return substitute(module, 'InstanceId', (b, type) =>
    b.isub(b.load(systemValue(module, 'InstanceIndex', type)), b.load(systemValue(module, 'BaseInstance', type))),
  );
}

const COMPUTE_IDS = ['GlobalInvocationId', 'LocalInvocationId', 'LocalInvocationIndex', 'WorkgroupId', 'NumWorkgroups'];

/** Loads 64-bit compute ids as 32 bits, and extends them with zeros. */
export function lower64bitSystemValues(module: Module): boolean {
  const wide = COMPUTE_IDS.filter((builtin) => findSystemValue(module, builtin)?.type.bits === 64);
  const narrow = (builtin: string): boolean =>
    substitute(module, builtin, (b, type) =>
      b.convert(Op.u2u, b.load(systemValue(module, builtin, withBits(type, 32))), 64),
    );
  return wide.map(narrow).includes(true);
}
