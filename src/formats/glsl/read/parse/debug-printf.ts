/** `debugPrintfEXT("x = %f", x)`, the one call that takes a string. */
import type { Span } from '../../../../ir/diagnostics.ts';
import * as Op from '../../../../ir/ops.ts';
import { VOID } from '../../../../ir/types.ts';
import { builtinSignature, impure } from '../builtins/define.ts';
import { feature } from '../dialect.ts';
import { Tok } from '../preprocess/tokens.ts';
import { Is, type Node, Passing } from '../tree.ts';
import { callOf } from './calls.ts';
import { parseAssignment } from './expressions.ts';
import type { Parser } from './parser.ts';

export const DEBUG_PRINTF = 'debugPrintfEXT';

const EXTENSION = feature('EXT_debug_printf');
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };

/** Reads from the opening parenthesis on. */
export function parseDebugPrintf(p: Parser, span: Span): Node {
  p.require(EXTENSION, span, `'${DEBUG_PRINTF}'`);
  p.advance();
  if (!p.at(Tok.String)) p.failExpecting('a string');
  const format = p.token.text.slice(1, -1).replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] ?? letter);
  const args: Node[] = [];
  for (p.advance(); p.accept(Tok.Comma); ) args.push(parseAssignment(p));
  p.expect(Tok.RightParen);
  const parameters = args.map(({ type, span }) => {
    if (type.columns !== 1) p.fail(span, 'only scalars and vectors can be printed');
    return { type, passing: Passing.In, is: Is.Plain };
  });
  const print = impure('', (site) => site.b.intrinsic(Op.debug_printf, VOID, site.args, { format }));
  return callOf(p, builtinSignature(DEBUG_PRINTF, VOID, parameters, print), span, args);
}
