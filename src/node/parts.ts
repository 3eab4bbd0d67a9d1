/** Loads only the parts that a command needs, since loading is most of the time that one small shader takes. */
import type { CompileOptions, Parts } from '../compile.ts';
import { inputFormat } from '../formats/detect.ts';
import type { FormatName, Reader, Source, Writer } from '../formats/format.ts';

const READERS: Record<FormatName, () => Promise<{ default: Reader }>> = {
  glsl: () => import('../formats/glsl/reader.ts'),
  nir: () => import('../formats/nir/reader.ts'),
  spirv: () => import('../formats/spirv/reader.ts'),
  tgsi: () => import('../formats/tgsi/reader.ts'),
  wgsl: () => import('../formats/wgsl/reader.ts'),
};

const WRITERS: Record<FormatName, () => Promise<{ default: Writer }>> = {
  glsl: () => import('../formats/glsl/writer.ts'),
  nir: () => import('../formats/nir/writer.ts'),
  spirv: () => import('../formats/spirv/writer.ts'),
  tgsi: () => import('../formats/tgsi/writer.ts'),
  wgsl: () => import('../formats/wgsl/writer.ts'),
};

export async function loadReader(source: Source, options: CompileOptions): Promise<Reader> {
  return (await READERS[inputFormat(source, options)]()).default;
}

export async function loadParts(source: Source, options: CompileOptions): Promise<Parts> {
  const { to = 'spirv', passes, target } = options;
  const reader = await loadReader(source, options);
  const writer = (await WRITERS[to]()).default;
  return (passes ?? target) === undefined
    ? { reader, writer }
    : { reader, writer, ...(await import('../lowering.ts')) };
}
