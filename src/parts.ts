/** All the parts of the compiler, for the library. The command line loads only those that it needs. */
import type { Parts } from './compile.ts';
import type { FormatName, Reader, Writer } from './formats/format.ts';
import glslReader from './formats/glsl/reader.ts';
import glslWriter from './formats/glsl/writer.ts';
import nir from './formats/nir/format.ts';
import spirvReader from './formats/spirv/reader.ts';
import spirvWriter from './formats/spirv/writer.ts';
import tgsi from './formats/tgsi/format.ts';
import wgslReader from './formats/wgsl/reader.ts';
import wgslWriter from './formats/wgsl/writer.ts';
import { UsageError } from './ir/diagnostics.ts';
import { lower } from './lowering.ts';

const FORMATS = new Map<FormatName, { reader: Reader; writer: Writer }>([
  ['glsl', { reader: glslReader, writer: glslWriter }],
  ['nir', { reader: nir, writer: nir }],
  ['wgsl', { reader: wgslReader, writer: wgslWriter }],
  ['spirv', { reader: spirvReader, writer: spirvWriter }],
  ['tgsi', { reader: tgsi, writer: tgsi }],
]);

export function partsFor(from: FormatName, to: FormatName = 'spirv'): Parts {
  const unknown = [from, to].find((name) => !FORMATS.has(name));
  if (unknown !== undefined)
    throw new UsageError(`there is no format '${unknown}'; there are ${[...FORMATS.keys()].join(', ')}`);
  return { reader: FORMATS.get(from)!.reader, writer: FORMATS.get(to)!.writer, lower };
}
