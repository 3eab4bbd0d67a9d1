/** What GLSL adds to diagnostics: the way through macros and includes, and the faults that compilers let pass. */
import type { Span } from '../../../ir/diagnostics.ts';
import { type Note, Reporter } from '../../source/reporter.ts';
import type { Origins } from './preprocess/origins.ts';

export class GlslReporter extends Reporter {
  constructor(
    private readonly origins: Origins,
    private readonly isStrict: boolean,
  ) {
    super(origins);
  }

  override error(span: Span, message: string, notes: readonly Note[] = []): void {
    super.error(span, message, [...this.origins.trail(span), ...notes]);
  }

  /** For what the specification forbids, but browsers or glslang take, so that shaders in use have it. */
  tolerate(span: Span, message: string): void {
    if (this.isStrict) this.error(span, message);
    else this.warn(span, message);
  }
}
