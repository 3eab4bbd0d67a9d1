import type { Compiler } from '../compiler.ts';
import type { Engine } from './engine.ts';

export async function openCpu(canvas: HTMLCanvasElement, compiler: Compiler): Promise<Engine> {
  const context = canvas.getContext('2d')!;
  return {
    load: (settings) => compiler.run('loadPicture', settings, canvas.width, canvas.height),
    draw: async (frame) => context.putImageData(await compiler.run('drawPicture', frame), 0, 0),
  };
}
