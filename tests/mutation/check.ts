/** Whatever is done to a shader, compiling it gives output, or a `CompileError` with a place. */
import { CompileError, type CompileResult, compile, type FormatName } from '../../src/index.ts';
import { Choices } from '../random/choices.ts';
import { withDeadline } from '../random/deadline.ts';
import type { Example } from './examples.ts';
import { mutateSpirv, mutateText } from './mutate.ts';

export const FORMATS: readonly FormatName[] = ['spirv', 'glsl', 'wgsl', 'nir', 'tgsi'];

export interface Mutant extends Example {
  readonly from: FormatName;
  readonly to: FormatName;
}

export function mutantOf(from: FormatName, examples: readonly Example[], seed: number): Mutant {
  const choices = new Choices(seed);
  let { filename, code } = choices.pick(examples);
  for (let count = choices.pick([1, 1, 1, 2, 3]); count > 0; count--) {
    code = typeof code === 'string' ? mutateText(choices, code) : mutateSpirv(choices, code);
  }
  return { filename, code, from, to: choices.pick(['spirv', 'spirv', 'glsl', 'wgsl']) };
}

/** The readers that refuse all that their language does, so that what they take must give valid output. */
const STRICT: readonly FormatName[] = ['glsl', 'wgsl'];

function faultOfOutput({ filename, to }: Mutant, { code, reflection }: CompileResult): string | null {
  try {
    compile(code, { filename, from: to, to: 'nir', stage: reflection.entryPoints[0]?.stage, optimize: false });
    return null;
  } catch (error) {
    return `the output is refused: ${(error as Error).stack}`;
  }
}

/** What went wrong, or null. */
export function faultOf(mutant: Mutant): string | null {
  const { code, ...options } = mutant;
  let isRead = false;
  const afterPass = (): void => {
    isRead = true;
  };
  try {
    const result = withDeadline(() => compile(code, { ...options, validate: true, afterPass }));
    return STRICT.includes(mutant.from) ? faultOfOutput(mutant, result) : null;
  } catch (error) {
    if (!(error instanceof CompileError)) return (error as Error).stack!;
    const [{ line, word, message }] = error.diagnostics;
    // A writer may refuse a shader as a whole, such as for its stage. And what is missing stands nowhere.
    const isOfTheWhole = isRead || message === "the shader has no function 'main'";
    return isOfTheWhole || line > 0 || word !== undefined ? null : `an error has no place: ${error.stack}`;
  }
}
