/** PNG files as textures, and pixels as PNG files. */
import { convertIndexedToRgb, decode, encode } from 'fast-png';
import { errorAt } from '../ir/diagnostics.ts';
import { MAX_IMAGE_SIZE } from '../run/limits.ts';
import { readInput, writeOutput } from './files.ts';

/** Four bytes a pixel. */
export interface Picture {
  width: number;
  height: number;
  data: Uint8Array | Uint8ClampedArray;
}

/** For each of red, green, blue and alpha, which channel of a pixel holds it, by how many channels there are. */
const SOURCE_CHANNELS = [[], [0, 0, 0], [0, 0, 0, 1], [0, 1, 2], [0, 1, 2, 3]];

/** Asks the header, since a small file can unpack to any size. */
function isTooLarge(bytes: Buffer): boolean {
  if (bytes.length < 24 || bytes.toString('latin1', 12, 16) !== 'IHDR') return false;
  return Math.max(bytes.readUInt32BE(16), bytes.readUInt32BE(20)) > MAX_IMAGE_SIZE;
}

function decoded(file: string): ReturnType<typeof decode> {
  const bytes = readInput(file);
  const failure = (reason: string): Error =>
    errorAt({ file, line: 0, column: 0 }, `cannot read it as a PNG: ${reason}`);
  if (isTooLarge(bytes)) throw failure(`a picture is at most ${MAX_IMAGE_SIZE} pixels a side`);
  try {
    return decode(bytes);
  } catch (error) {
    throw failure((error as Error).message);
  }
}

export function readPng(file: string): Picture {
  const png = decoded(file);
  const { width, height, palette } = png;
  const samples = palette === undefined ? png.data : convertIndexedToRgb(png);
  const [channels, depth] = palette === undefined ? [png.channels, png.depth] : [palette[0].length, 8];
  const largest = 2 ** depth - 1;
  const sampleAt = (x: number, y: number, channel: number): number => {
    if (depth >= 8) return samples[(y * width + x) * channels + channel];
    // Narrow greys are packed from the top of each byte, and each row starts a new one.
    const byte = samples[y * Math.ceil((width * depth) / 8) + ((x * depth) >> 3)];
    return (byte >> (8 - depth - ((x * depth) & 7))) & largest;
  };
  const data = new Uint8ClampedArray(4 * width * height).fill(255);
  for (let pixel = 0; pixel < width * height; pixel++) {
    SOURCE_CHANNELS[channels].forEach((source, channel) => {
      data[4 * pixel + channel] = (255 * sampleAt(pixel % width, Math.floor(pixel / width), source)) / largest;
    });
  }
  return { width, height, data };
}

export function writePng(file: string, picture: Picture): void {
  writeOutput(file, encode({ width: picture.width, height: picture.height, data: picture.data }));
}

export function upsideDown({ width, height, data }: Picture): Picture {
  const flipped = new Uint8ClampedArray(data.length);
  for (let y = 0; y < height; y++) {
    flipped.set(data.subarray(4 * width * y, 4 * width * (y + 1)), 4 * width * (height - 1 - y));
  }
  return { width, height, data: flipped };
}
