/** Whatever is done to a shader, compiling it gives output, or a `CompileError` with a place. */
import { CompileError, type CompileResult, compile, type FormatName } from '../../src/index.ts';
import { type Module, validate } from '../../src/ir/index.ts';
import type { Mutant } from './mutants.ts';

/** The readers that refuse all that their language does, so that what they take must give valid output. */
const STRICT: readonly FormatName[] = ['glsl', 'wgsl'];

export type Outcome = { kind: 'compiled' | 'refused' } | { kind: 'fault'; report: string };

const fault = (report: string): Outcome => ({ kind: 'fault', report });

function readBack({ options }: Mutant, { code, reflection }: CompileResult): Outcome {
  try {
    const stage = reflection.entryPoints[0]?.stage;
    compile(code, { from: options.to, to: 'nir', stage, optimize: false });
    return { kind: 'compiled' };
  } catch (error) {
    return fault(`the output is refused: ${(error as Error).stack}`);
  }
}

export function outcomeOf(mutant: Mutant): Outcome {
  const { code, options } = mutant;
  let isRead = false;
  const afterPass = (pass: string, module: Module): void => {
    isRead = true;
    // The reader of NIR text has run the validator itself.
    if (pass === 'read' && options.from !== 'nir') validate(module);
  };
  try {
    const result = compile(code, { ...options, afterPass });
    JSON.stringify(result.reflection);
    return STRICT.includes(options.from) ? readBack(mutant, result) : { kind: 'compiled' };
  } catch (error) {
    if (!(error instanceof CompileError)) return fault((error as Error).stack!);
    const [{ line, word, message }] = error.diagnostics;
    // A writer may refuse a shader as a whole, such as for its stage. And what is missing stands nowhere.
    const isOfTheWhole = isRead || message === "the shader has no function 'main'";
    const isPlaced = isOfTheWhole || line > 0 || word !== undefined;
    return isPlaced ? { kind: 'refused' } : fault(`an error has no place: ${error.stack}`);
  }
}
