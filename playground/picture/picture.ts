/** The live picture: its clock, its pointer, and the engine that draws it. It has a worker of its own. */
import { Compiler, coalesce } from '../compiler.ts';
import { byId, element, messageOf } from '../dom.ts';
import type { Settings } from '../settings.ts';
import { openCpu } from './cpu.ts';
import type { Engine } from './engine.ts';
import { openWebGl } from './webgl.ts';
import { openWebGpu } from './webgpu.ts';

const OPENERS = { webgl: openWebGl, webgpu: openWebGpu, cpu: openCpu };
const SIZE = { width: 640, height: 360 };

interface Surface {
  canvas: HTMLCanvasElement;
  engine: Promise<Engine>;
}

export class Picture {
  private readonly frame = byId('picture');
  private readonly compiler = new Compiler('picture');
  private readonly surfaces = new Map<string, Surface>();
  private readonly redraw = coalesce(() => this.step());
  /** The shader that waits to be loaded, and the one that is. */
  private wanted: Settings | null = null;
  private loaded: { engine: Engine; isBottomUp: boolean } | null = null;
  private key = '';
  private isPlaying = false;
  private time = 0;
  private count = 0;
  private lastTick: number | null = null;
  /** From the top left, as fractions. Null until the first drag. */
  private pointer: [number, number] | null = null;

  constructor() {
    byId('play').onclick = () => this.play(!this.isPlaying);
    byId('rewind').onclick = () => {
      [this.time, this.count] = [0, 0];
      this.redraw();
    };
    this.frame.onpointerdown = this.frame.onpointermove = ({ buttons, clientX, clientY }) => {
      if (buttons === 0) return;
      const { left, top, width, height } = this.frame.getBoundingClientRect();
      this.pointer = [(clientX - left) / width, (clientY - top) / height];
      if (!this.isPlaying) this.redraw();
    };
    this.play(!matchMedia('(prefers-reduced-motion)').matches);
  }

  show(settings: Settings): void {
    const { source, extension, entry, optimize, fastMath, engine } = settings;
    const key = JSON.stringify([source, extension, entry, optimize, fastMath, engine]);
    if (key === this.key) return;
    this.key = key;
    this.wanted = settings;
    this.frame.ariaBusy = 'true';
    this.redraw();
  }

  private play(isPlaying: boolean): void {
    this.isPlaying = isPlaying;
    this.lastTick = null;
    byId('play').ariaPressed = String(isPlaying);
    this.redraw();
  }

  private async step(): Promise<void> {
    const { wanted } = this;
    this.wanted = null;
    try {
      if (wanted !== null) await this.load(wanted);
      await this.draw();
      if (wanted !== null) byId('picture-note').textContent = '';
    } catch (error) {
      this.loaded = null;
      byId('picture-note').textContent = messageOf(error);
    }
    this.frame.ariaBusy = String(this.wanted !== null);
    if (this.isPlaying && this.loaded !== null) this.redraw();
  }

  private async load(settings: Settings): Promise<void> {
    let surface = this.surfaces.get(settings.engine);
    if (surface === undefined) {
      const canvas = Object.assign(element('canvas'), SIZE);
      surface = { canvas, engine: OPENERS[settings.engine](canvas, this.compiler) };
      this.surfaces.set(settings.engine, surface);
    }
    const engine = await surface.engine;
    this.loaded = { engine, isBottomUp: await engine.load(settings) };
    this.lastTick = null;
    byId('canvas').replaceChildren(surface.canvas);
  }

  private async draw(): Promise<void> {
    if (this.loaded === null) return;
    const { engine, isBottomUp } = this.loaded;
    const now = await new Promise(requestAnimationFrame);
    if (this.isPlaying) {
      this.time += (now - (this.lastTick ?? now)) / 1000;
      this.count++;
      this.lastTick = now;
    }
    const { width, height } = SIZE;
    const [x, y] = this.pointer ?? [0, isBottomUp ? 1 : 0];
    const mouse: [number, number] = [x * width, (isBottomUp ? 1 - y : y) * height];
    try {
      await engine.draw({ width, height, time: this.time, count: this.count, mouse });
    } catch (error) {
      // The browser may have taken the GPU away, so the next shader gets a new canvas.
      this.surfaces.clear();
      throw error;
    }
    byId('clock').textContent = `${this.time.toFixed(1)} s`;
  }
}
