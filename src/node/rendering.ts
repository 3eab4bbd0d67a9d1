/** What `nir render` does. */
import { childCount } from '../ir/types.ts';
import { setResources } from '../run/device.ts';
import type { TextureData } from '../run/host-textures.ts';
import { Framebuffer } from '../run/pipeline/framebuffer.ts';
import { coordinatesOf, RenderPipeline } from '../run/pipeline/render-pipeline.ts';
import type { ResourceTable, ResourceValue } from '../run/resource-table.ts';
import type { RenderFlags } from './commands/render.ts';
import { type Picture, writePng } from './png.ts';
import { openDevice, Progress, readEntry, resourcesOf } from './running.ts';

/** The names under which Shadertoy and its kin give a shader each thing. */
const TIME = ['time', 'iTime', 'u_time'];
const RESOLUTION = ['resolution', 'iResolution', 'u_resolution'];
const CHANNELS = [0, 1, 2, 3];
const FRAME_NUMBER = /%(\d*)d/;
const BLACK: TextureData = { width: 1, data: Uint8Array.of(0, 0, 0, 255) };

/** Sets those of the names that the shader has as a scalar or a vector, to as many of the numbers as it takes. */
function offer(table: ResourceTable, names: readonly string[], numbers: readonly number[]): void {
  for (const name of names.flatMap((plain) => [plain, ...table.names.map((block) => `${block}.${plain}`)])) {
    const type = table.typeOf(name);
    // WGSL wraps each uniform in a block.
    const inner = type?.kind === 'struct' && childCount(type) === 1 ? type.members[0].type : type;
    if (inner?.columns === 1 && inner.components <= numbers.length) table.set(name, numbers.slice(0, inner.components));
  }
}

/** Sets all but the time, and returns the time that the flags give. */
function setUp(table: ResourceTable, given: Map<string, ResourceValue>, { size, fps }: RenderFlags): number {
  offer(table, RESOLUTION, [...size, 1]);
  offer(table, ['iTimeDelta'], [1 / fps]);
  offer(table, ['iFrameRate'], [fps]);
  for (const channel of CHANNELS) {
    const texture = (given.get(`iChannel${channel}`) ?? BLACK) as TextureData;
    if (texture === BLACK) table.set(`iChannel${channel}`, BLACK);
    offer(table, [`iChannelResolution[${channel}]`], [texture.width, texture.height ?? 1, 1]);
  }
  const times = TIME.map((name) => given.get(name)).filter(Array.isArray);
  offer(table, TIME, times[0] ?? [0]);
  setResources([table], Object.fromEntries([...given].filter(([name]) => !TIME.includes(name))));
  return times[0]?.[0] ?? 0;
}

export async function render(input: string, flags: RenderFlags): Promise<void> {
  const {
    output,
    size: [width, height],
    frames,
    fps,
  } = flags;
  const progress = new Progress();
  let frame = 0;
  const device = await openDevice(flags, Math.ceil(height / 16), (done) => progress.show((frame + done) / frames));
  const framebuffer = new Framebuffer(device.heap, width, height);
  const { entry, options } = await readEntry(input, 'fragment', flags);
  const coordinates = flags.coordinates ?? coordinatesOf(entry.fn.module);
  const pipeline = new RenderPipeline(device, null, entry, coordinates, options);
  const table = pipeline.fragment.resources;
  const startTime = setUp(table, new Map(Object.entries(await resourcesOf(flags, coordinates === 'gl'))), flags);
  pipeline.prepare(framebuffer, {});

  const isAnimation = FRAME_NUMBER.test(output);
  let fastest = Infinity;
  for (; frame < frames; frame++) {
    if (isAnimation && frame > 0) {
      offer(table, TIME, [startTime + frame / fps]);
      offer(table, ['iFrame'], [frame]);
    }
    framebuffer.clear(framebuffer.colors[0], [0, 0, 0, 0]);
    const started = performance.now();
    pipeline.draw(framebuffer, {}, {});
    fastest = Math.min(fastest, performance.now() - started);
    if (!isAnimation && frame < frames - 1) continue;
    const file = output.replace(FRAME_NUMBER, (_, digits) => String(frame).padStart(Math.min(Number(digits), 9), '0'));
    writePng(file, framebuffer.read(framebuffer.colors[0], coordinates === 'gl') as Picture);
  }
  console.error(`${Number(((width * height) / fastest / 1000).toPrecision(3))} Mpixel/s`);
}
