/** The grammar of statements. */
import type { ControlHints } from '../../../../ir/control-flow.ts';
import { BOOL, VOID } from '../../../../ir/types.ts';
import { feature, PACK_420 } from '../dialect.ts';
import { foldInteger } from '../fold.ts';
import { Tok } from '../preprocess/tokens.ts';
import { gathering, Kind, Node, reference } from '../tree.ts';
import { aType, equalTypes } from '../types.ts';
import { parseDeclaration, parseDefaultPrecision } from './declarations.ts';
import { parseArguments, parseExpression } from './expressions.ts';
import { lookUp } from './names.ts';
import { checkCondition, convertedFor } from './operators.ts';
import type { Parser } from './parser.ts';
import { parseHeader, parseRecovering } from './recovery.ts';
import { parseSwitch } from './switch.ts';

const ATTRIBUTES = feature('EXT_control_flow_attributes');
const HINTS = new Map([
  ['unroll', 'Unroll'],
  ['dont_unroll', 'DontUnroll'],
  ['loop', 'DontUnroll'],
  ['flatten', 'Flatten'],
  ['dont_flatten', 'DontFlatten'],
  ['branch', 'DontFlatten'],
]);

/** Statements in braces, in the current scope. */
export function parseBlock(p: Parser): Node {
  const block = new Node(Kind.Sequence, VOID, p.token.span);
  p.expect(Tok.LeftBrace);
  block.list = [];
  while (!p.accept(Tok.RightBrace)) {
    if (p.at(Tok.End)) p.reporter.fatal(block.span, "this '{' is never closed");
    parseRecovering(p, block.list, parseStatement);
  }
  return block;
}

/** Null for one that does nothing. */
export function parseStatement(p: Parser): Node | null {
  const { kind, span } = p.token;
  switch (kind) {
    case Tok.LeftBrace:
      return parseScoped(p);
    case Tok.If:
      return parseIf(p);
    case Tok.For:
    case Tok.While:
      return parseLoop(p);
    case Tok.Do:
      return parseDoLoop(p);
    case Tok.Switch:
      return parseSwitch(p);
    case Tok.Return:
      return parseReturn(p);
    case Tok.Break:
      return parseJump(p, Kind.Break, p.loops + p.switches > 0, 'in a loop or a switch');
    case Tok.Continue:
      return parseJump(p, Kind.Continue, p.loops > 0, 'in a loop');
    case Tok.Discard:
    case Tok.Demote:
      return parseJump(
        p,
        kind === Tok.Demote ? Kind.Demote : Kind.Discard,
        p.dialect.stage === 'fragment',
        'in a fragment shader',
      );
    case Tok.Case:
    case Tok.Default:
      return p.fail(span, 'a label can stand only directly in a switch');
    case Tok.Precision:
      return parseDefaultPrecision(p);
    case Tok.LeftBracket:
      return parseAttributed(p);
    default: {
      const node = p.at(Tok.Semicolon) ? null : parseSimple(p);
      p.expect(Tok.Semicolon);
      return node;
    }
  }
}

/** A declaration or an expression, without its semicolon. */
function parseSimple(p: Parser): Node | null {
  if (startsDeclaration(p)) {
    const declaration = parseDeclaration(p);
    if (p.pending === null) return declaration;
  }
  return parseExpression(p);
}

/** Two names in a row are a declaration too, if only one whose type is unknown. */
function startsDeclaration(p: Parser): boolean {
  const { kind, word } = p.token;
  if (kind !== Tok.Name) return kind === Tok.TypeName || kind === Tok.Qualifier || kind === Tok.Struct;
  const definition = lookUp(p, word!);
  return definition === null ? p.isBeforeName() : definition.kind === 'type';
}

/** A statement in a scope of its own. */
function parseScoped(p: Parser, opensScope = true): Node {
  const { depth, token } = p;
  const { span } = token;
  p.enter();
  if (opensScope) p.openScope();
  const node = p.at(Tok.LeftBrace) ? parseBlock(p) : (parseStatement(p) ?? new Node(Kind.Sequence, VOID, span));
  p.closeScopes(depth);
  p.nesting--;
  return node;
}

const parseCondition = (p: Parser): Node => checkCondition(p, parseExpression(p));

/** A chain of `else if` is read in a loop, since it may be thousands long. */
function parseIf(p: Parser): Node {
  const first = new Node(Kind.If, VOID, p.token.span);
  p.branches++;
  for (let node = first; ; node = node.c) {
    p.advance();
    node.a = parseHeader(p, parseCondition);
    const dead = Number(node.a.type === BOOL && node.a.isKnown && foldInteger(node.a) === 0);
    p.deadBranches += dead;
    node.b = parseScoped(p);
    p.deadBranches -= dead;
    if (!p.accept(Tok.Else)) break;
    if (p.at(Tok.If)) node.c = new Node(Kind.If, VOID, p.token.span);
    else {
      node.c = parseScoped(p);
      break;
    }
  }
  p.branches--;
  return first;
}

/** The condition of a loop may declare a variable. */
function parseLoopCondition(p: Parser): Node {
  const { span } = p.token;
  const node = parseSimple(p) ?? p.fail(span, 'expected a condition');
  if (node.kind !== Kind.Declare || node.a === null) return checkCondition(p, node);
  return gathering(Kind.Sequence, BOOL, span, [node, checkCondition(p, reference(node.definition, span))]);
}

function parseLoop(p: Parser): Node {
  const { depth, token } = p;
  const loop = new Node(Kind.Loop, VOID, token.span);
  const isFor = p.at(Tok.For);
  let start: Node | null = null;
  p.advance();
  p.openScope();
  parseHeader(p, () => {
    if (isFor) {
      if (!p.at(Tok.Semicolon)) start = parseSimple(p);
      p.expect(Tok.Semicolon);
    }
    if (!isFor || !p.at(Tok.Semicolon)) loop.a = parseLoopCondition(p);
    if (isFor) {
      p.expect(Tok.Semicolon);
      if (!p.at(Tok.RightParen)) loop.c = parseExpression(p);
    }
    return loop;
  });
  p.loops++;
  loop.b = parseScoped(p, p.at(Tok.LeftBrace) && !p.dialect.since(130, 300));
  p.loops--;
  p.closeScopes(depth);
  return start === null ? loop : gathering(Kind.Sequence, VOID, loop.span, [start, loop]);
}

function parseDoLoop(p: Parser): Node {
  const loop = new Node(Kind.DoLoop, VOID, p.token.span);
  p.advance();
  p.loops++;
  loop.b = parseScoped(p);
  p.loops--;
  if (!p.accept(Tok.While)) p.failExpecting("'while'");
  loop.a = parseHeader(p, parseCondition);
  p.expect(Tok.Semicolon);
  return loop;
}

function parseReturn(p: Parser): Node {
  const node = new Node(Kind.Return, VOID, p.token.span);
  const { name, returnType } = p.fn!;
  p.advance();
  if (!p.at(Tok.Semicolon)) {
    const value = parseExpression(p);
    if (returnType === VOID) p.fail(value.span, `'${name}' returns nothing`);
    node.a = convertedFor(p, value, returnType, `the result of '${name}'`);
    if (!equalTypes(value.type, returnType) && !p.dialect.has(PACK_420)) {
      p.tolerate(value.span, `converting a result ${p.dialect.whyNot(PACK_420)}`);
    }
  } else if (returnType !== VOID) p.error(node.span, `'${name}' must return ${aType(returnType)}`);
  p.hasReturned = true;
  p.expect(Tok.Semicolon);
  return node;
}

function parseJump(p: Parser, kind: Kind, isAllowed: boolean, where: string): Node {
  const { span, word } = p.token;
  if (!isAllowed) p.error(span, `'${word!.text}' can stand only ${where}`);
  p.advance();
  p.expect(Tok.Semicolon);
  return new Node(kind, VOID, span);
}

/** `[[unroll]] for (...)`. The extension has attributes that a compiler does not know ignored. */
function parseAttributed(p: Parser): Node | null {
  const hints: ControlHints = {};
  p.require(ATTRIBUTES, p.token.span, 'an attribute');
  p.advance();
  p.expect(Tok.LeftBracket);
  do {
    const hint = HINTS.get(p.expectName().text);
    if (hint !== undefined) hints[hint] = true;
    if (p.at(Tok.LeftParen)) parseArguments(p);
  } while (p.accept(Tok.Comma));
  p.expect(Tok.RightBracket);
  p.expect(Tok.RightBracket);
  const isFor = p.at(Tok.For);
  const statement = parseScoped(p);
  const construct = isFor && statement.kind === Kind.Sequence ? statement.list[1] : statement;
  if (construct.kind >= Kind.If && construct.kind <= Kind.Switch) construct.data = hints;
  return statement;
}
