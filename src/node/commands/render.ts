import { type Command, InvalidArgumentError, Option } from 'commander';
import { addShaderFlags, type ShaderFlags } from '../flags.ts';
import { addRunFlags, parseCount, type RunFlags } from '../run-flags.ts';

export interface RenderFlags extends ShaderFlags, RunFlags {
  output: string;
  size: [number, number];
  frames: number;
  fps: number;
}

function parseSize(text: string): number[] {
  if (!/^\d+x\d+$/.test(text)) throw new InvalidArgumentError('Write WIDTHxHEIGHT, such as 640x360.');
  return text.split('x').map(Number);
}

export function addRender(program: Command): void {
  const command = program
    .command('render')
    .description('draw a fragment shader on the CPU')
    .argument('<input>', "a shader, also in Shadertoy's style; - is standard input")
    .requiredOption('-o, --output <file.png>', 'where to write; with %d in it, a file for each frame of an animation')
    .addOption(
      new Option('--size <WxH>', 'the size of the picture').argParser(parseSize).default([640, 360], '640x360'),
    )
    .option('--frames <count>', 'how many frames to draw', parseCount, 1)
    .option('--fps <count>', 'frames a second of an animation', parseCount, 60);
  addShaderFlags(addRunFlags(command)).action(async (input: string, flags: RenderFlags) => {
    await (await import('../rendering.ts')).render(input, flags);
  });
}
