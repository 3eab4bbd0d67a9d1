/** What `nir compile` does. One file takes the short way, which loads nothing of batches. */
import type { Exit } from '../report.ts';
import { writeDepfile } from './depfile.ts';
import { runJob } from './job.ts';
import type { CompileFlags } from './options.ts';
import { planJobs, settleOutput } from './plan.ts';

export async function compileInputs(paths: readonly string[], given: CompileFlags): Promise<Exit> {
  const flags = settleOutput(given);
  if (flags.watch) return (await import('./build.ts')).watch(paths, flags);
  const jobs = await planJobs(paths, flags);
  if (jobs.length > 1 || jobs[0].isFound) return (await import('./build.ts')).buildOnce(jobs, flags);
  const outcome = await runJob(jobs[0], flags);
  for (const message of outcome.messages) console.error(message);
  writeDepfile([outcome], flags);
  return outcome.status;
}
