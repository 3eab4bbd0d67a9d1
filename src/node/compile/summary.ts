/** What a batch says when it is done. */
import { resolve } from 'node:path';
import { stageOfFile } from '../../formats/detect.ts';
import { Exit } from '../report.ts';
import type { Outcome } from './job.ts';
import type { Job } from './plan.ts';

export interface Finished extends Outcome {
  job: Job;
}

/** Without the headers: the files of a folder that name no stage, do not compile alone, and are included by another. */
export function withoutHeaders(shown: readonly Finished[], all: readonly Finished[]): Finished[] {
  const includes = all.flatMap(({ job, dependencies }) => [...dependencies].filter((path) => path !== job.inputs[0]));
  const included = new Set(includes.map((path) => resolve(path)));
  const isHeader = ({ isFound, inputs: [path] }: Job): boolean =>
    isFound === true && stageOfFile(path) === undefined && included.has(resolve(path));
  return shown.filter(({ job, status }) => status === Exit.Done || !isHeader(job));
}

function nameOf({ inputs, variant }: Job): string {
  return [...inputs, ...Object.entries(variant).map(([macro, value]) => `-D${macro}=${value}`)].join(' ');
}

function identicalVariants(finished: readonly Finished[]): string[][] {
  const groups = new Map<string, string[]>();
  for (const { job, written } of finished) {
    for (const { path, digest } of written) {
      if (digest === undefined) continue;
      const key = `${digest} ${job.inputs[0]}`;
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)!.push(path);
    }
  }
  return [...groups.values()].filter((paths) => paths.length > 1);
}

/** Prints each diagnostic once, however many shaders share it, and then the failures by name. */
export function printSummary(finished: readonly Finished[], milliseconds: number): void {
  const failed = finished.filter(({ status }) => status !== Exit.Done);
  const lines = [
    ...new Set(finished.flatMap(({ messages }) => messages)),
    ...identicalVariants(finished).map((paths) => `identical: ${paths.join(' ')}`),
    ...failed.map(({ job }) => `failed: ${nameOf(job)}`),
    `${finished.length - failed.length} compiled, ${failed.length} failed in ${(milliseconds / 1000).toFixed(2)} s`,
  ];
  console.error(lines.join('\n'));
}

/** Usage is at fault only if it stopped every job; otherwise it is one file that cannot be told apart. */
export function statusOf(finished: readonly Finished[]): Exit {
  const statuses = new Set(finished.map(({ status }) => status));
  if (statuses.has(Exit.Bug)) return Exit.Bug;
  return statuses.size > 1 ? Exit.BadInput : ([...statuses][0] ?? Exit.Done);
}
