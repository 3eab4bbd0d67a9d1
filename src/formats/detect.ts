/** Formats and stages by file extension. */
import type { Stage } from '../ir/attributes.ts';
import { UsageError } from '../ir/diagnostics.ts';
import type { FormatName, Source } from './format.ts';

export const STAGE_BY_EXTENSION: ReadonlyMap<string, Stage> = new Map([
  ['vert', 'vertex'],
  ['tesc', 'tess_control'],
  ['tese', 'tess_eval'],
  ['geom', 'geometry'],
  ['frag', 'fragment'],
  ['comp', 'compute'],
]);

export const EXTENSION_BY_FORMAT: Readonly<Record<FormatName, string>> = {
  glsl: 'glsl',
  wgsl: 'wgsl',
  spirv: 'spv',
  tgsi: 'tgsi',
  nir: 'nir',
};

/** The last extension, and the one before it if there is one. */
function extensionsOf(filename: string): { last: string; secondLast: string } {
  const found = /(?:\.(\w+))?\.(\w+)$/.exec(filename);
  return { last: found?.[2].toLowerCase() ?? '', secondLast: found?.[1]?.toLowerCase() ?? '' };
}

export function formatOfFile(filename: string): FormatName | undefined {
  const { last } = extensionsOf(filename);
  if (STAGE_BY_EXTENSION.has(last)) return 'glsl';
  return (Object.keys(EXTENSION_BY_FORMAT) as FormatName[]).find((name) => EXTENSION_BY_FORMAT[name] === last);
}

/** From `water.frag`, and from `water.frag.glsl` too. */
export function stageOfFile(filename: string): Stage | undefined {
  const { last, secondLast } = extensionsOf(filename);
  return STAGE_BY_EXTENSION.get(last) ?? STAGE_BY_EXTENSION.get(secondLast);
}

/** Whether the bytes start with SPIR-V's magic number, in either byte order. */
export function isSpirv(source: Source): boolean {
  if (typeof source === 'string' || source.byteLength < 4) return false;
  const first = new DataView(source.buffer, source.byteOffset).getUint32(0);
  return first === 0x07230203 || first === 0x03022307;
}

export function inputFormat(
  source: Source,
  { from, filename = '' }: { from?: FormatName; filename?: string },
): FormatName {
  const format = from ?? (isSpirv(source) ? 'spirv' : formatOfFile(filename));
  if (format !== undefined) return format;
  throw new UsageError(`cannot tell the format of ${filename || 'the input'}: give it with 'from' (--from)`);
}
