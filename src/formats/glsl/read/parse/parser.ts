/** The state that all parts of the parser share: the current token, the scopes, and where errors go. */
import type { Span } from '../../../../ir/diagnostics.ts';
import type { Value } from '../../../../ir/instr.ts';
import type { Layout, LayoutRule } from '../../../../ir/layout.ts';
import type { Module } from '../../../../ir/module.ts';
import type { Type } from '../../../../ir/types.ts';
import type { Note } from '../../../source/reporter.ts';
import type { Dialect, Feature } from '../dialect.ts';
import { whyNoKeyword } from '../preprocess/keywords.ts';
import type { Expander } from '../preprocess/macros.ts';
import type { Preprocessor } from '../preprocess/preprocessor.ts';
import { punctuation, Tok, type Token } from '../preprocess/tokens.ts';
import type { Word } from '../preprocess/words.ts';
import type { GlslReporter } from '../reporter.ts';
import { type Definition, type LayoutIds, type Node, type Signature, Unit } from '../tree.ts';
import { DefaultPrecisions } from './precision.ts';
import type { Subroutine, SubroutineType } from './subroutines.ts';

/** How deep expressions, statements and types may nest, all told. */
const MAX_NESTING = 600;

export class Parser {
  readonly token: Token;
  readonly dialect: Dialect;
  readonly reporter: GlslReporter;
  readonly unit: Unit;
  previousSpan: Span = 0;
  /** How many are open before the current token. Recovery from an error skips to where they close. */
  parentheses = 0;
  nesting = 0;
  /** A constructor that was read while looking for a declaration, and begins the next expression. */
  pending: Node | null = null;

  /** The function whose body is being read, and where in it. */
  fn: Signature | null = null;
  loops = 0;
  switches = 0;
  branches = 0;
  /** How many of those branches have a condition that is constant and false. */
  deadBranches = 0;
  hasReturned = false;
  interlockCalls = 0;
  /** Whether a function was called before the end of its body, as one must be in any cycle. */
  mayRecurse = false;
  hasLocalPrototypes = false;
  /** Spares most shaders the checks that such memory needs. */
  hasWriteOnlyMemory = false;

  /** How many scopes are open. Globals are in the first. */
  depth = 1;
  precisions: DefaultPrecisions;
  /** The members of each struct and block, as they were declared. */
  readonly members = new Map<Type, Definition[]>();
  /** For a buffer reference, its block as the shader sees it. */
  readonly referents = new Map<Type, Type>();
  /** How far apart two blocks behind a buffer reference lie. */
  readonly referenceSizes = new Map<Type, number>();
  readonly layouts = new Map<LayoutRule, Layout>();
  /** The sizes of arrays that depend on specialisation constants, by how they were written. */
  readonly specializedSizes = new Map<string, Value>();
  /** By binding, where the next atomic counter goes. */
  readonly counterOffsets = new Map<number, number>();
  /** What `layout(...) uniform;` and its kin have set for the declarations after them, by storage qualifier. */
  readonly defaultLayouts = new Map<number, LayoutIds>();
  readonly subroutineTypes = new Map<Word, SubroutineType>();
  readonly subroutines: Subroutine[] = [];
  /** Each block's storage qualifier and name. */
  readonly blockNames = new Set<string>();
  /** Declarations between these two places may be replaced by the shader's own. */
  preludeStart: Span = 0;
  preludeEnd: Span = 0;

  private readonly expander: Expander;
  private readonly declared: Definition[] = [];

  constructor(
    readonly preprocessor: Preprocessor,
    readonly module: Module,
  ) {
    this.token = preprocessor.token;
    this.dialect = preprocessor.dialect;
    this.reporter = preprocessor.reporter;
    this.expander = preprocessor.expander;
    this.unit = new Unit(this.dialect, preprocessor.options);
    this.precisions = DefaultPrecisions.initial(this.dialect, preprocessor.isForVulkan);
  }

  get isAtTopOfMain(): boolean {
    return this.fn?.name === 'main' && this.loops + this.switches + this.branches === 0 && !this.hasReturned;
  }

  // Tokens

  advance(): void {
    const { kind, span } = this.token;
    if (kind <= Tok.RightBrace) {
      if (kind === Tok.LeftParen) this.parentheses++;
      else if (kind === Tok.RightParen) this.parentheses--;
      else if (kind === Tok.LeftBrace) this.preprocessor.braces++;
      else if (kind === Tok.RightBrace) this.preprocessor.braces--;
    }
    this.previousSpan = span;
    this.expander.next();
  }

  at(kind: Tok): boolean {
    return this.token.kind === kind;
  }

  /** Whether a name follows the current token. */
  isBeforeName(): boolean {
    return this.expander.peek() === Tok.Name;
  }

  accept(kind: Tok): boolean {
    if (this.token.kind !== kind) return false;
    this.advance();
    return true;
  }

  expect(kind: Tok): void {
    if (!this.accept(kind)) this.failMissing(kind);
  }

  expectName(): Word {
    const { word, kind, span } = this.token;
    if (kind === Tok.Qualifier) {
      this.fail(span, `'${word!.text}' is a keyword of ${this.dialect.name}, so it cannot be a name`);
    }
    if (kind !== Tok.Name) this.failExpecting('a name');
    this.advance();
    return word!;
  }

  intern(name: string): Word {
    return this.preprocessor.scanner.intern(name);
  }

  enter(): void {
    if (++this.nesting > MAX_NESTING) this.reporter.fatal(this.token.span, `this nests more than ${MAX_NESTING} deep`);
  }

  // Errors

  error(span: Span, message: string, notes?: Note[]): void {
    this.reporter.error(span, message, notes);
  }

  fail(span: Span, message: string, notes?: Note[]): never {
    return this.reporter.fail(span, message, notes);
  }

  warn(span: Span, message: string): void {
    this.reporter.warn(span, message);
  }

  tolerate(span: Span, message: string): void {
    this.reporter.tolerate(span, message);
  }

  /** @param what Begins a sentence that goes on with `needs GLSL 1.30`. */
  require(feature: Feature, span: Span, what: string): void {
    if (!this.dialect.has(feature)) this.error(span, `${what} ${this.dialect.whyNot(feature)}`);
  }

  failExpecting(what: string): never {
    const { word, kind, span } = this.token;
    if (kind === Tok.Reserved) this.fail(span, whyNoKeyword(word!, this.dialect)!);
    return this.preprocessor.failExpecting(what);
  }

  private failMissing(kind: Tok): never {
    const { origins } = this.preprocessor;
    const expected = `'${punctuation(kind)}'`;
    if (origins.locate(this.previousSpan).line === origins.locate(this.token.span).line) this.failExpecting(expected);
    return this.fail(this.previousSpan, `expected ${expected} after this`);
  }

  /** Passes over the current token after an error. A name that is lost so may have been declared here. */
  skip(): void {
    const { word } = this.token;
    if (word !== null) word.isDoubtful = true;
    this.advance();
  }

  // Scopes

  openScope(): void {
    this.depth++;
  }

  /** Closes scopes until `depth` are left. */
  closeScopes(depth: number): void {
    const { declared } = this;
    this.depth = depth;
    while (declared.length > 0 && declared[declared.length - 1].depth > depth) {
      const definition = declared.pop()!;
      definition.word!.definition = definition.shadowed;
    }
    while (this.precisions.depth > depth) this.precisions = this.precisions.outer!;
  }

  declare(definition: Definition): void {
    const word = definition.word!;
    const old = word.definition;
    if (old !== null && old.depth === this.depth) this.replace(old, definition);
    definition.depth = this.depth;
    definition.shadowed = old;
    word.definition = definition;
    if (this.depth > 1) this.declared.push(definition);
  }

  isInPrelude({ span }: Definition): boolean {
    return span >= this.preludeStart && span < this.preludeEnd;
  }

  private replace(old: Definition, { span, name, kind }: Definition): void {
    if (this.dialect.version === 110 && [old.kind, kind].sort().join() === 'function,variable') return;
    const { globals } = this.unit;
    if (this.isInPrelude(old) && !old.isUsed) globals.splice(globals.indexOf(old), 1);
    else this.error(span, `'${name}' is already declared`, [{ span: old.span, message: 'it was first declared here' }]);
  }
}
