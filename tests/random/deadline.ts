import { createContext, Script } from 'node:vm';

const context = createContext();
const script = new Script('action()');

/** Far more than any one input needs, even on a busy machine. */
const LIMIT_MS = Number(process.env.LIMIT_MS ?? 20_000);

/** Throws if `action` hangs, which nothing but a script's timeout can interrupt. */
export function withDeadline<Result>(action: () => Result): Result {
  context.action = action;
  return script.runInContext(context, { timeout: LIMIT_MS, displayErrors: false });
}
