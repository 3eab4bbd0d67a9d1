/** Macros and their expansion, which follows C's rules. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { MAX_TOKENS } from '../../../../ir/limits.ts';
import type { Reporter } from '../../../source/reporter.ts';
import type { Origins } from './origins.ts';
import type { Scanner } from './scanner.ts';
import { Tok, Token } from './tokens.ts';

const MAX_ARGUMENT_NESTING = 256;

export class Macro {
  /** Its expansion is being read, so its name does not expand. */
  isActive = false;
  /** For a predefined macro: the number that it stands for at a place. */
  compute: ((span: Span) => number) | null = null;
  readonly pastes: boolean;

  constructor(
    readonly name: string,
    readonly span: Span,
    /** -1 if it takes no parentheses. */
    readonly parameterCount: number,
    readonly body: Token[],
  ) {
    this.pastes = body.some(({ kind }) => kind === Tok.Paste);
  }
}

/** Tokens that are read before the text goes on. */
class Pending {
  index = 0;

  constructor(
    readonly tokens: Token[],
    readonly macro: Macro | null,
    /** The span of the first token, which the others follow; 0 if they have their own. */
    readonly start: Span,
    /** An argument being expanded by itself: nothing is read past its end. */
    readonly isClosed: boolean,
    readonly outer: Pending | null,
  ) {}
}

export interface ExpanderHost {
  readonly origins: Origins;
  readonly reporter: Reporter;
  /** Obeys the directive, or ends the file, that the scanner stands at. False if the whole input has ended. */
  intervene(): boolean;
}

export class Expander {
  private readonly token: Token;
  private pending: Pending | null = null;
  private argumentNesting = 0;

  constructor(
    private readonly scanner: Scanner,
    private readonly host: ExpanderHost,
  ) {
    this.token = scanner.token;
  }

  /** Moves to the next token, with macros expanded. */
  next(): void {
    const { token } = this;
    do this.nextUnexpanded();
    while (token.word !== null && token.word.macro !== null && !token.isFinal && this.expand(token.word.macro));
  }

  nextUnexpanded(): void {
    if (this.pending !== null && this.nextPending()) return;
    do this.scanner.scan();
    while (this.token.kind <= Tok.Directive && this.host.intervene());
  }

  /** The kind of the token after the current one. */
  peek(): Tok {
    const current = this.scanner.capture();
    this.next();
    const { kind } = this.token;
    // It has been expanded already.
    this.token.isFinal = true;
    this.putBack(current);
    return kind;
  }

  /** Makes `earlier` the current token again, with the one that is current now to follow it. */
  private putBack(earlier: Token): void {
    if (this.token.kind > Tok.Newline) {
      this.pending = new Pending([this.scanner.capture()], null, 0, false, this.pending);
    }
    this.token.copy(earlier);
  }

  /** Forgets what is left of the expansions in a directive. */
  dropPending(): void {
    for (; this.pending !== null; this.pending = this.pending.outer) {
      if (this.pending.macro !== null) this.pending.macro.isActive = false;
    }
  }

  private nextPending(): boolean {
    const { token } = this;
    for (let { pending } = this; pending !== null; pending = this.pending = pending.outer) {
      if (pending.index < pending.tokens.length) {
        token.copy(pending.tokens[pending.index]);
        if (pending.start !== 0) token.span = pending.start + pending.index;
        if (token.word?.macro?.isActive) token.isFinal = true;
        pending.index++;
        return true;
      }
      if (pending.isClosed) {
        token.kind = Tok.End;
        token.word = null;
        return true;
      }
      if (pending.macro !== null) pending.macro.isActive = false;
    }
    return false;
  }

  /** Starts on the expansion of the current token. False if the token is what the reader should see. */
  private expand(macro: Macro): boolean {
    const { span } = this.token;
    if (macro.compute !== null) {
      this.scanner.scanText(String(macro.compute(span)), span);
      return false;
    }
    const args = macro.parameterCount < 0 ? NO_ARGUMENTS : this.readArguments(macro);
    if (args === null) return false;
    const start = this.host.origins.addExpansion(macro, span);
    const isVerbatim = args.length === 0 && !macro.pastes;
    const tokens = isVerbatim ? macro.body : this.substitute(macro, args, start);
    this.scanner.count(tokens.length + 1, span);
    macro.isActive = true;
    this.pending = new Pending(tokens, macro, isVerbatim ? start : 0, false, this.pending);
    return true;
  }

  /** Null, with the macro's name as the current token again, if no parenthesis follows. */
  private readArguments(macro: Macro): Token[][] | null {
    const { scanner, token } = this;
    const { reporter } = this.host;
    const name = scanner.capture();
    this.nextUnexpanded();
    if (token.kind !== Tok.LeftParen) {
      this.putBack(name);
      return null;
    }
    const args: Token[][] = [[]];
    for (let depth = 0; ; ) {
      this.nextUnexpanded();
      const kind: Tok = this.token.kind;
      if (kind <= Tok.Newline) reporter.fatal(name.span, `the arguments of the macro '${macro.name}' never end`);
      // Each level of nested calls copies its arguments.
      if (this.argumentNesting > 0) scanner.count(1, name.span);
      if (kind === Tok.LeftParen) depth++;
      else if (kind === Tok.RightParen && depth-- === 0) break;
      if (kind === Tok.Comma && depth === 0) args.push([]);
      else args[args.length - 1].push(scanner.capture());
    }
    const given = macro.parameterCount === 0 && args[0].length === 0 ? args.length - 1 : args.length;
    if (given === macro.parameterCount) return args;
    const message = `the macro '${macro.name}' takes ${macro.parameterCount} arguments, not ${given}`;
    return reporter.fatal(name.span, message, [{ span: macro.span, message: 'it is defined here' }]);
  }

  private substitute({ body }: Macro, args: Token[][], start: Span): Token[] {
    const expanded = args.map((): Token[] | null => null);
    const result: Token[] = [];
    /** Whether the operands so far of a chain of pastes gave any token. */
    let hasLeft = false;
    for (let i = 0; i < body.length; i++) {
      const { kind, parameter } = body[i];
      if (kind === Tok.Paste) continue;
      const pastesLeft = i > 0 && body[i - 1].kind === Tok.Paste;
      const first = result.length;
      if (kind === Tok.Hash && body[i + 1]?.parameter >= 0) {
        result.push(this.quoted(args[body[++i].parameter], start + i));
      } else if (parameter < 0) {
        result.push(new Token().copy(body[i]));
        result[first].span = start + i;
      } else {
        const isPasted = pastesLeft || (i + 1 < body.length && body[i + 1].kind === Tok.Paste);
        if (!isPasted) expanded[parameter] ??= this.expandAlone(args[parameter]);
        for (const token of isPasted ? args[parameter] : expanded[parameter]!) result.push(token);
        if (result.length > MAX_TOKENS) this.scanner.count(result.length, start);
      }
      const gaveTokens = result.length > first;
      if (pastesLeft && hasLeft && gaveTokens) {
        result.splice(first - 1, 2, this.paste(result[first - 1], result[first]));
      }
      hasLeft = gaveTokens || (pastesLeft && hasLeft);
    }
    return result;
  }

  /** `#x`, which glslang has for the sake of `debugPrintfEXT`. */
  private quoted(tokens: Token[], span: Span): Token {
    const text = tokens.map((token) => (token.isSpaced ? ' ' : '') + this.scanner.spelling(token)).join('');
    this.scanner.count(text.length, span);
    return Object.assign(new Token(), { kind: Tok.String, span, text: `"${text.trim()}"` });
  }

  private paste(left: Token, right: Token): Token {
    const { scanner } = this;
    const [first, second] = [scanner.spelling(left), scanner.spelling(right)];
    scanner.count(first.length + second.length, left.span);
    if (scanner.scanText(first + second, left.span)) return scanner.capture();
    return this.host.reporter.fatal(left.span, `pasting '${first}' and '${second}' does not give one token`);
  }

  private expandAlone(tokens: Token[]): Token[] {
    if (!tokens.some(({ word }) => word !== null && word.macro !== null)) return tokens;
    if (++this.argumentNesting > MAX_ARGUMENT_NESTING) {
      this.host.reporter.fatal(tokens[0].span, `macro calls nest more than ${MAX_ARGUMENT_NESTING} deep`);
    }
    const outer = this.pending;
    const result: Token[] = [];
    this.pending = new Pending(tokens, null, 0, true, outer);
    for (this.next(); this.token.kind !== Tok.End; this.next()) result.push(this.scanner.capture());
    this.pending = outer;
    this.argumentNesting--;
    return result;
  }
}

const NO_ARGUMENTS: Token[][] = [];
