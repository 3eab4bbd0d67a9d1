/** How reading goes on after an error. */
import { VOID } from '../../../../ir/types.ts';
import { Tok } from '../preprocess/tokens.ts';
import { Kind, Node } from '../tree.ts';
import type { Parser } from './parser.ts';

/** Parses one declaration or statement into `list`, or skips it after an error. */
export function parseRecovering(p: Parser, list: Node[], parse: (p: Parser) => Node | null): void {
  const { depth, nesting, loops, switches, branches, fn } = p;
  // A '}' here closes nothing, whatever count an earlier error has left. Skipping must not stop at it.
  const braces = p.at(Tok.RightBrace) ? 0 : p.preprocessor.braces;
  try {
    const node = parse(p);
    if (node !== null) list.push(node);
  } catch (thrown) {
    p.reporter.absorb(thrown);
    Object.assign(p, { nesting, loops, switches, branches, fn, pending: null });
    p.closeScopes(depth);
    skipStatement(p, braces);
  }
}

function skipStatement(p: Parser, braces: number): void {
  const { preprocessor } = p;
  while (!p.at(Tok.End) && !(p.at(Tok.RightBrace) && preprocessor.braces === braces && braces > 0)) {
    const { kind } = p.token;
    p.skip();
    if (preprocessor.braces > braces || (kind !== Tok.Semicolon && kind !== Tok.RightBrace) || p.at(Tok.Else)) continue;
    // The names after the body of a struct or a block belong to its declaration.
    if (kind === Tok.Semicolon || !p.at(Tok.Name) || p.token.word!.definition !== null) break;
  }
  preprocessor.braces = braces;
  if (p.at(Tok.End)) p.reporter.throwIfFailed();
}

/** `(`, what `parse` reads, and `)`. After an error in between, the statement that follows is still checked. */
export function parseHeader(p: Parser, parse: (p: Parser) => Node): Node {
  const { parentheses, nesting } = p;
  p.expect(Tok.LeftParen);
  try {
    const node = parse(p);
    p.expect(Tok.RightParen);
    return node;
  } catch (thrown) {
    p.reporter.absorb(thrown);
    Object.assign(p, { nesting, pending: null });
    while (p.parentheses > parentheses && !p.at(Tok.End) && !p.at(Tok.LeftBrace) && !p.at(Tok.RightBrace)) p.skip();
    return new Node(Kind.Loop, VOID, p.token.span);
  }
}
