/** The switch statement and its labels. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { VOID } from '../../../../ir/types.ts';
import { Tok } from '../preprocess/tokens.ts';
import { gathering, Kind, literal, Node } from '../tree.ts';
import { aType, conversionCost, isInteger, isScalar, NO_CONVERSION } from '../types.ts';
import { constantInteger } from './constants.ts';
import { parseExpression } from './expressions.ts';
import type { Parser } from './parser.ts';
import { parseHeader, parseRecovering } from './recovery.ts';
import { parseStatement } from './statements.ts';

function parseSelector(p: Parser): Node {
  const selector = parseExpression(p);
  const { type, span } = selector;
  if (!isScalar(type) || !isInteger(type)) p.fail(span, `a switch needs an integer, not ${aType(type)}`);
  return selector;
}

export function parseSwitch(p: Parser): Node {
  const { depth, token } = p;
  const node = new Node(Kind.Switch, VOID, token.span);
  const seen = new Map<number | null, Span>();
  p.enter();
  p.advance();
  node.a = parseHeader(p, parseSelector);
  node.list = [];
  p.expect(Tok.LeftBrace);
  p.openScope();
  p.switches++;
  let current: Node | null = null;
  let endsInLabel = false;
  while (!p.at(Tok.RightBrace)) {
    if (p.at(Tok.End)) p.reporter.fatal(node.span, 'this switch is never closed');
    const isLabel = p.at(Tok.Case) || p.at(Tok.Default);
    if (isLabel && !endsInLabel) {
      current = gathering(Kind.Case, VOID, token.span, []);
      current.data = [];
      node.list.push(current);
    }
    if (current === null) p.fail(token.span, 'a switch must begin with a label');
    if (isLabel) parseRecovering(p, current.data as Node[], () => parseLabel(p, node.a, seen));
    else parseRecovering(p, current.list, parseCaseStatement);
    endsInLabel = isLabel;
  }
  // Only GLSL 4.40 and 4.50 do without this rule.
  if (endsInLabel && (!p.dialect.since(440) || p.dialect.since(460))) {
    p.error(token.span, 'the last label of a switch needs a statement');
  }
  p.switches--;
  p.closeScopes(depth);
  p.nesting--;
  p.advance();
  return node;
}

/** A variable of the switch's own scope can be named in a later case, which its initialiser does not reach. */
function parseCaseStatement(p: Parser): Node | null {
  const isBlock = p.at(Tok.LeftBrace) || p.at(Tok.For);
  const statement = parseStatement(p);
  if (statement === null || isBlock) return statement;
  for (const node of [statement, ...statement.list]) if (node.kind === Kind.Declare) node.definition.isWritten = true;
  return statement;
}

/** The label's value; for `default`, a literal of type void. */
function parseLabel(p: Parser, selector: Node, seen: Map<number | null, Span>): Node {
  const { span, kind } = p.token;
  p.advance();
  const label = kind === Tok.Default ? literal(VOID, 0, span) : parseExpression(p);
  const value = kind === Tok.Default ? null : constantInteger(p, label, 'a label');
  if (value !== null && selector.type !== VOID) {
    const cost = Math.min(
      conversionCost(p.dialect, label.type, selector.type),
      conversionCost(p.dialect, selector.type, label.type),
    );
    if (cost === NO_CONVERSION) {
      p.error(label.span, `this switch is on ${aType(selector.type)}, not ${aType(label.type)}`);
    }
  }
  const key = value !== null && label.type.bits === 32 ? value | 0 : value;
  const first = seen.get(key);
  if (first !== undefined) {
    p.error(span, 'this label appears twice', [{ span: first, message: 'it first appears here' }]);
  }
  seen.set(key, span);
  p.expect(Tok.Colon);
  return label;
}
