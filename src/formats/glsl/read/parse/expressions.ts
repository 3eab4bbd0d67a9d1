/** The grammar of expressions. Each node is typed as it is made. */
import { BOOL } from '../../../../ir/types.ts';
import { precedenceOf, Tok } from '../preprocess/tokens.ts';
import { Fact, gathering, Is, Kind, literal, NO_NODES, type Node } from '../tree.ts';
import { indexed, lengthOf, named, selected } from './access.ts';
import { call, nonUniform } from './calls.ts';
import { constructed } from './constructors.ts';
import { DEBUG_PRINTF, parseDebugPrintf } from './debug-printf.ts';
import { numberLiteral } from './literals.ts';
import { typeOfName } from './names.ts';
import { assignment, binaryOperation, conditional, step, unaryOperation } from './operators.ts';
import type { Parser } from './parser.ts';
import { checkReadable } from './permissions.ts';
import { parseType } from './specifiers.ts';
import { callSubroutine } from './subroutines.ts';

export function parseExpression(p: Parser): Node {
  const first = parseAssignment(p);
  if (!p.at(Tok.Comma)) return first;
  const list = [first];
  while (p.accept(Tok.Comma)) list.push(parseAssignment(p));
  const last = list[list.length - 1];
  const sequence = gathering(Kind.Sequence, last.type, first.span, list);
  sequence.precision = last.precision;
  if (p.dialect.since(430, 300)) sequence.facts |= Fact.Varies;
  return sequence;
}

export function parseAssignment(p: Parser): Node {
  p.enter();
  let node = parseBinary(p, parseUnary(p), 0);
  const { kind, span } = p.token;
  if (kind === Tok.Question) {
    p.advance();
    const chosen = parseExpression(p);
    p.expect(Tok.Colon);
    node = conditional(p, span, node, chosen, parseAssignment(p));
  } else if (kind >= Tok.Assign && kind <= Tok.BitOrAssign) {
    p.advance();
    node = assignment(p, kind, span, node, parseAssignment(p));
  }
  p.nesting--;
  return node;
}

/** Goes on from `first` through all the operators that bind tighter than `tighterThan`. */
function parseBinary(p: Parser, first: Node, tighterThan: number): Node {
  const { token } = p;
  let left = first;
  for (let precedence = precedenceOf(token.kind); precedence > tighterThan; precedence = precedenceOf(token.kind)) {
    const { kind, span } = token;
    p.advance();
    left = binaryOperation(p, kind, span, left, parseBinary(p, parseUnary(p), precedence));
  }
  return left;
}

function parseUnary(p: Parser): Node {
  const { pending } = p;
  if (pending !== null) {
    p.pending = null;
    return parsePostfix(p, pending);
  }
  const { kind, span } = p.token;
  if (kind === Tok.Name) return parsePostfix(p, parseNamed(p));
  if (!((kind >= Tok.Not && kind <= Tok.Decrement) || kind === Tok.Plus || kind === Tok.Minus)) {
    return parsePostfix(p, parsePrimary(p));
  }
  p.enter();
  p.advance();
  const operand = parseUnary(p);
  p.nesting--;
  if (kind === Tok.Increment || kind === Tok.Decrement) return step(p, Kind.Update, kind, span, operand);
  return unaryOperation(p, kind, span, operand);
}

function parseNamed(p: Parser): Node {
  const { word, span } = p.token;
  const { definition } = word!;
  if (definition !== null && definition.kind === 'type') return parsePrimary(p);
  p.advance();
  if (!p.at(Tok.LeftParen)) return named(p, word!, span);
  return definition === null && word!.text === DEBUG_PRINTF
    ? parseDebugPrintf(p, span)
    : call(p, word!, span, parseArguments(p));
}

function parsePrimary(p: Parser): Node {
  const { token } = p;
  const { kind, span, word } = token;
  if (kind === Tok.Number) {
    const node =
      token.numberType === null ? numberLiteral(p, token.text, span) : literal(token.numberType, token.value, span);
    p.advance();
    return node;
  }
  if (kind === Tok.TypeName || (kind === Tok.Name && typeOfName(p, word!) !== null)) {
    return constructed(p, parseType(p), span, parseArguments(p));
  }
  if (p.accept(Tok.LeftParen)) {
    const inner = parseExpression(p);
    p.expect(Tok.RightParen);
    return inner;
  }
  if (p.accept(Tok.True) || p.accept(Tok.False)) return literal(BOOL, kind === Tok.True ? 1 : 0, span);
  if (kind !== Tok.Qualifier || word!.qualifier !== Is.NonUniform) p.failExpecting('an expression');
  p.advance();
  return nonUniform(p, span, parseArguments(p));
}

export function parseArguments(p: Parser): Node[] {
  p.expect(Tok.LeftParen);
  if (p.at(Tok.TypeName) && p.token.word!.type.kind === 'void') p.advance();
  if (p.accept(Tok.RightParen)) return NO_NODES;
  const args = [parseAssignment(p)];
  while (p.accept(Tok.Comma)) args.push(parseAssignment(p));
  p.expect(Tok.RightParen);
  return args;
}

function parsePostfix(p: Parser, primary: Node): Node {
  const { token, nesting } = p;
  for (let node = primary; ; p.enter()) {
    const { kind, span } = token;
    if (kind === Tok.Dot) {
      p.advance();
      const { span: nameSpan } = token;
      const word = p.expectName();
      if (!p.at(Tok.LeftParen)) node = selected(p, node, word, nameSpan);
      else if (word.text === 'length' && parseArguments(p).length === 0) node = lengthOf(p, node, nameSpan);
      else p.fail(nameSpan, "the only method is 'length()'");
    } else if (kind === Tok.LeftBracket) {
      p.advance();
      node = indexed(p, node, parseExpression(p), span);
      p.expect(Tok.RightBracket);
    } else if (kind === Tok.LeftParen && node.kind === Kind.Index) {
      node = callSubroutine(p, node, span, parseArguments(p));
    } else if (kind === Tok.Increment || kind === Tok.Decrement) {
      p.advance();
      node = step(p, Kind.PostUpdate, kind, span, node);
    } else {
      p.nesting = nesting;
      if (p.hasWriteOnlyMemory && kind !== Tok.Assign && kind !== Tok.Comma && kind !== Tok.RightParen) {
        checkReadable(p, node, kind >= Tok.TimesAssign);
      }
      return node;
    }
  }
}
