/** What the live picture gives a shader. All three engines get the same. */
import type { DataType, Reflection, ResourceInfo } from '../../src/reflect/reflection.ts';

export interface Frame {
  width: number;
  height: number;
  time: number;
  count: number;
  /** In pixels, as the shader counts them. */
  mouse: [x: number, y: number];
}

const PATTERN_SIZE = 256;

/** By the names of Shadertoy and its kin. */
function valueNamed(name: string, { width, height, time, count, mouse }: Frame): number[] | undefined {
  if (/^(time|iTime|u_time)$/.test(name)) return [time];
  if (/^(resolution|iResolution|u_resolution)$/.test(name)) return [width, height, 1];
  if (/^(mouse|iMouse|u_mouse)$/.test(name)) return mouse;
  return name === 'iFrame' ? [count] : undefined;
}

export function isUniformBlock({ kind, type }: ResourceInfo): boolean {
  return (kind === 'uniform-buffer' || kind === 'push-constants') && type.kind !== 'array';
}

/** The offset and the kind of each scalar of a type, in the order of an initial value. */
function scalarsOf(type: DataType, offset: number): [offset: number, scalar: string][] {
  const times = (length: number): number[] => Array.from({ length }, (_, i) => i);
  switch (type.kind) {
    case 'scalar':
      return [[offset, type.scalar]];
    case 'vector':
      return times(type.components).map((i) => [offset + 4 * i, type.scalar]);
    case 'matrix':
      return times(type.columns * type.rows).map((i) => [
        offset + Math.floor(i / type.rows) * type.stride! + 4 * (i % type.rows),
        type.scalar,
      ]);
    case 'array':
      return times(type.length!).flatMap((i) => scalarsOf(type.element, offset + i * type.stride!));
    case 'struct':
      return type.members.flatMap((member) => scalarsOf(member.type, offset + member.offset!));
    default:
      return [];
  }
}

/** WebGL rounds a block up to a whole vec4. */
export const blockSize = ({ size }: ResourceInfo): number => Math.ceil(size! / 16) * 16;

/** A block's bytes for one frame. A uniform with no known name and no initialiser is zero. */
export function uniformBytes(block: ResourceInfo, frame: Frame): DataView<ArrayBuffer> {
  const bytes = new DataView(new ArrayBuffer(blockSize(block)));
  const fill = (name: string, type: DataType, offset: number, initialValue?: (number | string)[]): void => {
    const values = valueNamed(name, frame) ?? initialValue;
    if (values !== undefined) {
      scalarsOf(type, offset).forEach(([at, scalar], i) => {
        if (scalar === 'f32') bytes.setFloat32(at, Number(values[i] ?? 0), true);
        else if (/^(i32|u32|bool)$/.test(scalar)) bytes.setInt32(at, Number(values[i] ?? 0), true);
      });
    } else if (type.kind === 'struct') {
      for (const member of type.members) fill(member.name, member.type, offset + member.offset!, member.initialValue);
    }
  };
  fill(block.name, block.type, 0);
  return bytes;
}

/** What every texture holds: a chequer whose colour tells the coordinate. */
export function testPattern(): { width: number; height: number; data: Uint8Array<ArrayBuffer> } {
  const data = new Uint8Array(4 * PATTERN_SIZE ** 2);
  for (let y = 0; y < PATTERN_SIZE; y++) {
    for (let x = 0; x < PATTERN_SIZE; x++) {
      const shade = (x ^ y) & 32 ? 1 : 0.55;
      data.set(
        [shade * (90 + 0.64 * x), shade * (80 + 0.6 * y), shade * (255 - 0.5 * x), 255],
        4 * (y * PATTERN_SIZE + x),
      );
    }
  }
  return { width: PATTERN_SIZE, height: PATTERN_SIZE, data };
}

export interface Varying {
  location: number;
  components: number;
  isFlat: boolean;
}

/** The inputs that the covering triangle must write. Each is (u, v, 0, 1), as on the CPU. */
export function varyingsOf({ entryPoints }: Reflection): Varying[] {
  return entryPoints[0].inputs.flatMap(({ name, location, type, used, interpolation }) => {
    if (location === undefined) return [];
    if ((type.kind === 'scalar' || type.kind === 'vector') && type.scalar === 'f32') {
      return [{ location, components: type.kind === 'vector' ? type.components : 1, isFlat: interpolation === 'flat' }];
    }
    if (used) throw new Error(`The picture has only float scalars and vectors to give, and '${name}' is neither.`);
    return [];
  });
}
