/** All the parts of the compiler, for the library. The command line loads only those that it needs. */
import type { Parts } from './compile.ts';
import type { FormatName, Reader, Writer } from './formats/format.ts';
import glslReader from './formats/glsl/reader.ts';
import glslWriter from './formats/glsl/writer.ts';
import nirReader from './formats/nir/reader.ts';
import nirWriter from './formats/nir/writer.ts';
import spirvReader from './formats/spirv/reader.ts';
import spirvWriter from './formats/spirv/writer.ts';
import tgsiReader from './formats/tgsi/reader.ts';
import tgsiWriter from './formats/tgsi/writer.ts';
import wgslReader from './formats/wgsl/reader.ts';
import wgslWriter from './formats/wgsl/writer.ts';
import { UsageError } from './ir/diagnostics.ts';
import { lower } from './lowering.ts';

const FORMATS = new Map<FormatName, { reader: Reader; writer: Writer }>([
  ['glsl', { reader: glslReader, writer: glslWriter }],
  ['nir', { reader: nirReader, writer: nirWriter }],
  ['wgsl', { reader: wgslReader, writer: wgslWriter }],
  ['spirv', { reader: spirvReader, writer: spirvWriter }],
  ['tgsi', { reader: tgsiReader, writer: tgsiWriter }],
]);

export function partsFor(from: FormatName, to: FormatName = 'spirv'): Parts {
  const unknown = [from, to].find((name) => !FORMATS.has(name));
  if (unknown !== undefined) {
    throw new UsageError(`there is no format '${unknown}'; there are ${[...FORMATS.keys()].join(', ')}`);
  }
  return { reader: FORMATS.get(from)!.reader, writer: FORMATS.get(to)!.writer, lower };
}
