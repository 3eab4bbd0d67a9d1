import type { Settings } from '../settings.ts';
import type { Frame } from './inputs.ts';

/** One way to draw the picture, on a canvas of its own. */
export interface Engine {
  /** Resolves to whether the source counts rows from the bottom. */
  load(settings: Settings): Promise<boolean>;
  draw(frame: Frame): Promise<void>;
}

/** Where a shader counts rows against the API's direction, the canvas is mirrored and the shader left alone. */
export function mirror(canvas: HTMLCanvasElement, isMirrored: boolean): void {
  canvas.classList.toggle('mirrored', isMirrored);
}
