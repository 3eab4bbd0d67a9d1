/** The worker's side of threads.ts. */
import { readNir } from '../formats/nir/read.ts';
import { engineNamed } from './engines.ts';
import { Heap } from './heap.ts';
import { TaskRunner, taskCount } from './jobs.ts';
import { type Message, work } from './threads.ts';

/** For a worker's script: `parentPort.on('message', createJobHandler())`. */
export function createJobHandler(): (message: unknown) => void {
  let last: { id: string; heap: Heap; runner: TaskRunner } | undefined;
  return (message) => {
    const { shader, job, counters } = message as Message;
    if (last?.id !== shader.id) {
      const { id, memory, text, engine, ...context } = shader;
      const heap = new Heap(memory);
      const bound = engineNamed(engine)
        .compile(readNir(text))
        .bind({ heap, ...context });
      last = { id, heap, runner: new TaskRunner(heap, bound) };
    }
    const { heap, runner } = last;
    work(heap, counters, taskCount(job), (task) => runner.run(job, task));
  };
}
