/** The worker: it answers each message with the result of one job. */
import { CompileError } from '../../src/ir/diagnostics.ts';
import { messageOf } from '../dom.ts';
import { compileOutput, costOf, spirvAsText } from './compiling.ts';
import { flowOf } from './flow.ts';
import { passesOf } from './passes.ts';
import { CpuPicture, programFor } from './picture.ts';

const picture = new CpuPicture();

const jobs = {
  compileOutput,
  costOf,
  spirvAsText,
  flowOf,
  passesOf,
  programFor,
  loadPicture: picture.load.bind(picture),
  drawPicture: picture.draw.bind(picture),
};

export type Jobs = typeof jobs;

export type Reply = { result: unknown } | { error: string };

function answer(job: keyof Jobs, args: unknown[]): Reply {
  try {
    return { result: Reflect.apply(jobs[job], null, args) };
  } catch (error) {
    return { error: error instanceof CompileError ? error.diagnostics[0].message : messageOf(error) };
  }
}

addEventListener('message', ({ data: { job, args } }) => postMessage(answer(job, args)));
postMessage('ready');
