import type { Settings } from '../settings.ts';
import type { Output } from '../worker/compiling.ts';

/** What a tab shows. Only the open one is kept up to date. */
export interface View {
  show(settings: Settings, output: Output, isStale: () => boolean): void | Promise<void>;
  /** Marks what comes from these lines of the source. */
  mark?(sourceLines: readonly number[], reveals: boolean): void;
}
