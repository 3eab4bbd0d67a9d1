/** `nir compile --out-dir` and `--watch`. */
import { setTimeout } from 'node:timers/promises';
import { UsageError } from '../../ir/diagnostics.ts';
import { stampOf } from '../files.ts';
import { describeFailure, type Exit } from '../report.ts';
import { runBatch } from './batch.ts';
import { writeDepfile } from './depfile.ts';
import type { CompileFlags } from './options.ts';
import { type Job, planJobs } from './plan.ts';
import { type Finished, printSummary, statusOf, withoutHeaders } from './summary.ts';

const POLL_MS = 100;
/** A large tree is looked at less often, so that looking takes at most this share of the time. */
const POLL_SHARE = 0.05;

/** @param upToDate What earlier rounds of `--watch` built, and still holds. */
async function build(jobs: readonly Job[], flags: CompileFlags, upToDate: readonly Finished[]): Promise<Finished[]> {
  const started = Date.now();
  const finished = (await runBatch(jobs, flags)).map((outcome, i) => ({ ...outcome, job: jobs[i] }));
  const all = [...upToDate, ...finished];
  printSummary(withoutHeaders(finished, all), Date.now() - started);
  writeDepfile(all, flags);
  return all;
}

export async function buildOnce(jobs: readonly Job[], flags: CompileFlags): Promise<Exit> {
  const finished = await build(jobs, flags, []);
  return statusOf(withoutHeaders(finished, finished));
}

const keyOf = (job: Job): string => JSON.stringify(job);

function stillUpToDate(built: readonly Finished[], jobs: readonly Job[]): Finished[] {
  const wanted = new Set(jobs.map(keyOf));
  const paths = new Set(built.flatMap(({ stamps }) => [...stamps.keys()]));
  const now = new Map([...paths].map((path) => [path, stampOf(path)]));
  return built.filter(
    ({ job, stamps }) => wanted.has(keyOf(job)) && [...stamps].every(([path, stamp]) => now.get(path) === stamp),
  );
}

/** Polls, since that works alike for editors that save by renaming, for shared folders and for files yet to be made. */
export async function watch(paths: readonly string[], flags: CompileFlags): Promise<never> {
  if (paths.includes('-')) throw new UsageError('standard input cannot be watched');
  let built = await build(await planJobs(paths, flags), flags, []);
  let complaint = '';
  for (let lookingMs = 0; ; ) {
    await setTimeout(Math.max(POLL_MS, lookingMs / POLL_SHARE));
    try {
      const started = Date.now();
      const jobs = await planJobs(paths, flags);
      built = stillUpToDate(built, jobs);
      const fresh = new Set(built.map(({ job }) => keyOf(job)));
      const stale = jobs.filter((job) => !fresh.has(keyOf(job)));
      lookingMs = Date.now() - started;
      if (stale.length > 0) built = await build(stale, flags, built);
      complaint = '';
    } catch (error) {
      const { message } = describeFailure(error);
      if (message !== complaint) console.error(message);
      complaint = message;
    }
  }
}
