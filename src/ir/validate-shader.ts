/**
 * What a whole shader keeps to, beyond the rules of the IR: its variables fit their modes, and its entry points their
 * stages. The lowerings and writers rely on it. GLSL, WGSL and TGSI cannot say anything else, but SPIR-V and NIR text can.
 */
import type { VariableMode } from './attributes.ts';
import { MAX_LOCATIONS } from './limits.ts';
import type { EntryPoint, Module, Variable } from './module.ts';
import { holdsHandle, holdsUnsizedArray, leafCount, someLeaf, type Type, VOID, withoutArrays } from './types.ts';

const BUFFER_MODES: readonly VariableMode[] = ['ubo', 'ssbo', 'push_const'];

export function isInterface(mode: VariableMode): boolean {
  return mode === 'shader_in' || mode === 'shader_out' || mode === 'system_value';
}

const isVoid = (type: Type): boolean => type === VOID;

function faultOfVariable({ type, mode, qualifiers, initializer }: Variable): string | null {
  const inner = withoutArrays(type);
  if (someLeaf(type, isVoid)) return 'a variable cannot be void';
  if (mode === 'global') return 'global memory has no variables';
  const isBuiltin = qualifiers.builtin !== undefined;
  if (isBuiltin && !isInterface(mode)) return 'a built-in must be an input or an output';
  if (isBuiltin && inner.kind !== 'numeric') return 'a built-in must hold numbers';
  if (mode === 'system_value' && !isBuiltin) return 'a system value must be a built-in';
  if (mode === 'image' && inner.kind !== 'image') return 'a variable of the mode image must be an image';
  if (isInterface(mode) && inner.kind === 'struct' && inner.members.length === 0) return 'this struct has no members';
  if (mode === 'uniform' || mode === 'image') return null;
  if (mode !== 'shader_temp' && holdsHandle(type)) return 'only a uniform can hold an image or a sampler';
  if (BUFFER_MODES.includes(mode)) {
    if (initializer !== null) return 'a buffer has no initialiser';
    return inner.kind === 'struct' && inner.members.length > 0 ? null : 'a buffer must be a struct with members';
  }
  return holdsUnsizedArray(type) ? 'only a buffer can hold an array without a length' : null;
}

function faultOfEntryPoint({ stage, fn, workgroupSize, interface: variables }: EntryPoint): string | null {
  if (fn.params.length > 0 || fn.returnType !== VOID) return 'its function takes or returns something';
  if (!variables.every(({ mode }) => isInterface(mode))) return 'it lists what is neither an input nor an output';
  if (stage !== 'compute') return null;
  const isSize =
    workgroupSize?.length === 3 && workgroupSize.every(({ type }) => type.bits === 32 && type.components === 1);
  return isSize ? null : 'it needs a workgroup size of three 32-bit integers';
}

/** Throws a `CompileError` at the first declaration that is at fault. */
export function validateShader(module: Module): void {
  const listed = module.newMark();
  for (const entry of module.entryPoints) for (const { deref } of entry.interface) deref.mark = listed;
  const locations = new Map<VariableMode, number>();
  for (const variable of module.variables) {
    const { mode, deref } = variable;
    const fault = faultOfVariable(variable);
    if (fault !== null) throw module.error(fault, deref);
    if (isInterface(mode)) {
      const total = (locations.get(mode) ?? 0) + leafCount(deref.type);
      if (total > MAX_LOCATIONS) throw module.error(`this needs more than ${MAX_LOCATIONS} locations in all`, deref);
      locations.set(mode, total);
    }
    if (module.entryPoints.length > 0 && isInterface(mode) && deref.firstUse !== null && deref.mark !== listed) {
      throw module.error('this input or output is used, but no entry point lists it', deref);
    }
  }
  for (const entry of module.entryPoints) {
    const fault = faultOfEntryPoint(entry);
    if (fault !== null) throw module.error(`entry point '${entry.name}': ${fault}`, entry);
  }
}
