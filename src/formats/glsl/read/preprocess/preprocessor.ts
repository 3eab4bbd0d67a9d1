/** The directives. They are obeyed as the parser pulls tokens, so no preprocessed text is ever made. */
import { codePointOf, type Span, UsageError } from '../../../../ir/diagnostics.ts';
import type { ReadOptions } from '../../../format.ts';
import { type SourceFile, sourceText } from '../../../source/source-set.ts';
import { didYouMean } from '../../../source/suggest.ts';
import { type Dialect, feature, VULKAN } from '../dialect.ts';
import { extensionsOf, isExtensionOf } from '../extensions.ts';
import type { GlslReporter } from '../reporter.ts';
import { readCondition } from './condition.ts';
import { classify, DIRECTIVES } from './keywords.ts';
import { Expander, Macro } from './macros.ts';
import type { Origins } from './origins.ts';
import { Input, Scanner } from './scanner.ts';
import { Tok, type Token } from './tokens.ts';
import type { Word } from './words.ts';

const MAX_INCLUDE_DEPTH = 200;
const MAX_INCLUDED_CHARACTERS = 16 << 20;
const NAMED_LINES = feature(
  '140 310es GOOGLE_cpp_style_line_directive GOOGLE_include_directive ARB_shading_language_include',
);
const STAGE_MACROS: Record<string, string> = {
  tess_control: 'TESSELLATION_CONTROL',
  tess_eval: 'TESSELLATION_EVALUATION',
};
const BEHAVIOURS = ['require', 'enable', 'warn', 'disable'];

const opensConditional = (name: string): boolean => name === 'if' || name === 'ifdef' || name === 'ifndef';
const continuesConditional = (name: string): boolean => name === 'else' || name === 'elif' || name === 'endif';

export interface PreprocessorOptions extends Pick<ReadOptions, 'defines' | 'include'> {
  /** In the versions that Vulkan takes, predefines glslang's macros and lets precision qualifiers count in desktop GLSL. */
  vulkan?: boolean;
}

interface Conditional {
  span: Span;
  /** One of its groups has been read. */
  isTaken: boolean;
  hasElse: boolean;
}

interface OpenFile {
  name: string;
  input: Input;
  conditionals: Conditional[];
}

export class Preprocessor {
  readonly scanner: Scanner;
  readonly expander: Expander;
  readonly token: Token;
  /** Set by `#pragma STDGL invariant(all)`. */
  invariantAll: Span = 0;
  /** Undefined names count as 0 in conditions, even in GLSL ES. */
  isLenient = false;
  /** How many braces are open before the token being read. The parser counts them. */
  braces = 0;
  private readonly files: OpenFile[] = [];
  private readonly includedOnce = new Set<string>();
  private includedCharacters = 0;
  private sourceNumber = 0;

  constructor(
    readonly dialect: Dialect,
    readonly origins: Origins,
    readonly reporter: GlslReporter,
    readonly options: PreprocessorOptions,
  ) {
    this.scanner = new Scanner(NO_INPUT, this);
    this.expander = new Expander(this.scanner, this);
    this.token = this.scanner.token;
  }

  /** Starts on a file, from the offset `at`. The files that are open go on after it. */
  open({ name, text, start }: SourceFile, at = 0): void {
    const input = new Input(text, start);
    input.at = at;
    this.files.push({ name, input, conditionals: [] });
    this.scanner.input = input;
  }

  /** Makes the macros of the `defines` option the next thing to be read. */
  openDefines(): void {
    const lines = Object.entries(this.options.defines ?? {}).map(([name, value]) => {
      if (!/^[A-Za-z_]\w*(\([\w\s,]*\))?$/.test(name)) throw new UsageError(`'${name}' cannot be the name of a macro`);
      const text = typeof value === 'boolean' ? Number(value) : value;
      return `#define ${name} ${String(text).replace(/[\r\n]+/g, ' ')} \n`;
    });
    if (lines.length > 0) this.open(this.origins.addFile('<defines>', lines.join('')));
  }

  get isForVulkan(): boolean {
    return this.options.vulkan === true && this.dialect.has(VULKAN);
  }

  introduce(word: Word): void {
    classify(word, this.dialect);
    const compute = word.mayBePredefined ? this.predefined(word.text) : null;
    if (compute === null) return;
    word.macro = new Macro(word.text, 0, -1, []);
    word.macro.compute = compute;
  }

  fatal(span: Span, message: string): never {
    return this.reporter.fatal(span, message);
  }

  failExpecting(what: string): never {
    const { token } = this;
    const text = this.scanner.spelling(token);
    let found = `'${text}'`;
    if (token.kind <= Tok.Newline) found = `the end of the ${token.kind === Tok.End ? 'file' : 'line'}`;
    // Text that was pasted from a page has spaces and dashes that only look right.
    else if (/^[^ -~]/.test(text)) found = `the character ${codePointOf(text)}`;
    return this.reporter.fail(token.span, `expected ${what}, not ${found}`);
  }

  intervene(): boolean {
    if (this.token.kind === Tok.Directive) {
      this.directive();
      return true;
    }
    const unclosed = this.files.at(-1)?.conditionals.pop();
    if (unclosed !== undefined) this.fatal(unclosed.span, 'this conditional has no #endif');
    if (this.files.length === 1) return false;
    this.files.pop();
    this.scanner.input = this.files[this.files.length - 1].input;
    return true;
  }

  private predefined(name: string): ((span: Span) => number) | null {
    const { dialect } = this;
    const one = (isDefined: boolean): (() => number) | null => (isDefined ? () => 1 : null);
    switch (name) {
      case '__LINE__':
        return (span) => this.origins.locate(span).line;
      case '__FILE__':
        return () => this.sourceNumber;
      case '__VERSION__':
        return () => dialect.version;
      case 'VULKAN':
        return this.isForVulkan ? () => 100 : null;
      case 'GL_ES':
        return one(dialect.es);
      case 'GL_FRAGMENT_PRECISION_HIGH':
        return one(dialect.since(130, 100));
      case 'GL_core_profile':
        return one(dialect.since(150));
      case 'GL_compatibility_profile':
        return one(dialect.since(150) && dialect.isCompatibility);
      case `GL_${STAGE_MACROS[dialect.stage] ?? dialect.stage.toUpperCase()}_SHADER`:
        return one(this.isForVulkan && !dialect.es);
      default:
        return one(name.startsWith('GL_') && dialect.supports(name.slice(3)));
    }
  }

  private get conditionals(): Conditional[] {
    return this.files[this.files.length - 1].conditionals;
  }

  private directive(): void {
    const { scanner, token } = this;
    const { span } = token;
    scanner.inDirective = true;
    scanner.scan();
    try {
      if (token.word !== null) this.obey(token.word.text, span);
      else if (token.kind !== Tok.Newline) this.failExpecting('a directive');
    } catch (thrown) {
      this.reporter.absorb(thrown);
      scanner.skipLine();
    }
    this.expander.dropPending();
    scanner.inDirective = false;
  }

  private obey(name: string, span: Span): void {
    const { reporter, token } = this;
    const opens = opensConditional(name);
    if (opens || continuesConditional(name)) {
      if (opens) this.conditionals.push({ span, isTaken: false, hasElse: false });
      if (!this.entersGroup(name, span)) this.skipGroups();
    } else if (name === 'define') this.define();
    else if (name === 'undef') {
      this.readMacroName(true).macro = null;
      this.endLine();
    } else if (name === 'include') this.include(span);
    else if (name === 'extension') this.extension();
    else if (name === 'pragma') this.pragma(span);
    else if (name === 'line') this.line();
    else if (name === 'error') reporter.error(span, `#error${this.scanner.skipLine().trimEnd()}`);
    else if (name === 'version') reporter.fatal(span, '#version must come before everything else');
    else reporter.fail(token.span, `there is no directive '#${name}'${didYouMean(name, DIRECTIVES)}`);
  }

  private endLine(): void {
    this.scanner.scan();
    if (this.token.kind !== Tok.Newline) this.failExpecting('the end of the line');
  }

  private readMacroName(toChange: boolean): Word {
    this.scanner.scan();
    const word = this.token.word ?? this.failExpecting('the name of a macro');
    const { text, macro } = word;
    if (toChange && (text.startsWith('GL_') || text === 'defined' || (macro?.compute && text !== 'VULKAN'))) {
      this.reporter.fail(this.token.span, `the macro name '${text}' is reserved`);
    }
    return word;
  }

  private define(): void {
    const { scanner, token, reporter } = this;
    const word = this.readMacroName(true);
    const { span } = token;
    scanner.scan();
    const parameters = token.kind === Tok.LeftParen && !token.isSpaced ? this.readParameters() : null;
    const body: Token[] = [];
    for (; token.kind !== Tok.Newline; scanner.scan()) {
      const copy = scanner.capture();
      if (parameters !== null && copy.word !== null) copy.parameter = parameters.indexOf(copy.word);
      if (copy.kind === Tok.Hash && !this.dialect.has(VULKAN)) {
        reporter.tolerate(copy.span, `the macros of ${this.dialect.name} have no operator '#'`);
      }
      body.push(copy);
    }
    const macro = new Macro(word.text, span, parameters?.length ?? -1, body);
    if (macro.pastes && (body[0].kind === Tok.Paste || body[body.length - 1].kind === Tok.Paste)) {
      reporter.fail(span, "'##' needs a token on each side");
    }
    const old = word.macro;
    word.macro = macro;
    if (old === null || old.compute !== null || this.describe(old) === this.describe(macro)) return;
    const notes = [{ span: old.span, message: 'it was first defined here' }];
    reporter.error(span, `the macro '${word.text}' is already defined as something else`, notes);
  }

  private describe({ parameterCount, body }: Macro): string {
    const parts = body.map((token) => (token.parameter < 0 ? this.scanner.spelling(token) : `$${token.parameter}`));
    return `${parameterCount} ${parts.join(' ')}`;
  }

  private readParameters(): Word[] {
    const { scanner, token } = this;
    const parameters: Word[] = [];
    for (scanner.scan(); token.kind !== Tok.RightParen; scanner.scan()) {
      if (parameters.length > 0) {
        if (token.kind !== Tok.Comma) this.failExpecting("',' or ')'");
        scanner.scan();
      }
      const word = token.word ?? this.failExpecting('the name of a parameter');
      if (parameters.includes(word)) this.reporter.fail(token.span, `the parameter '${word.text}' appears twice`);
      parameters.push(word);
    }
    scanner.scan();
    return parameters;
  }

  /** Obeys a directive of the innermost conditional, and says whether the text after it is to be read. */
  private entersGroup(name: string, span: Span): boolean {
    const conditional = this.conditionals.at(-1) ?? this.reporter.fail(span, `#${name} has no #if`);
    if (conditional.hasElse && name !== 'endif') this.fatal(span, `#${name} comes after #else`);
    if (name === 'endif') this.conditionals.pop();
    else if (name === 'else') conditional.hasElse = true;
    else if (conditional.isTaken) return false;
    let holds = name === 'endif' || (name === 'else' && !conditional.isTaken);
    try {
      if (name === 'if' || name === 'elif') {
        this.expander.next();
        holds = readCondition(this) !== 0n;
        if (this.token.kind !== Tok.Newline) this.failExpecting('an operator');
      } else {
        if (name === 'ifdef' || name === 'ifndef') {
          holds = (this.readMacroName(false).macro !== null) === (name === 'ifdef');
        }
        this.endLine();
      }
    } catch (thrown) {
      this.reporter.absorb(thrown);
      this.scanner.skipLine();
    }
    this.expander.dropPending();
    conditional.isTaken ||= holds;
    return holds;
  }

  /** Passes over the groups of the innermost conditional until one is to be read, or it ends. */
  private skipGroups(): void {
    const { scanner, token } = this;
    let depth = 0;
    while (scanner.skipToDirective()) {
      scanner.scan();
      const name = token.word?.text ?? '';
      if (opensConditional(name)) depth++;
      else if (depth > 0) depth -= name === 'endif' ? 1 : 0;
      else if (continuesConditional(name) && this.entersGroup(name, token.span)) return;
    }
  }

  private include(span: Span): void {
    const { token, reporter, files } = this;
    this.expander.next();
    let path: string | undefined;
    if (token.kind === Tok.String) {
      path = token.text.slice(1, -1);
      this.endLine();
    } else if (token.kind === Tok.Less) path = /^(.*?)>/.exec(this.scanner.skipLine())?.[1];
    if (path === undefined) this.failExpecting('a file name in quotes or angle brackets');
    const found = this.options.include?.(path, files[files.length - 1].name);
    if (found === null || found === undefined) {
      this.fatal(span, `cannot find '${path}'${this.options.include ? '' : ": give the 'include' option (-I)"}`);
    }
    const { filename, source } = typeof found === 'string' ? { filename: path, source: found } : found;
    if (this.includedOnce.has(filename)) return;
    // A guard lets a file include itself once, so only the second time round is a cycle.
    const names = files.map(({ name }) => name);
    const last = names.lastIndexOf(filename);
    if (names.indexOf(filename) !== last) {
      reporter.fatal(span, `the includes form a cycle: ${[...names.slice(last), filename].join(' -> ')}`);
    }
    if (files.length > MAX_INCLUDE_DEPTH) this.fatal(span, `includes nest more than ${MAX_INCLUDE_DEPTH} deep`);
    // Each counts as some text, which bounds their number too.
    this.includedCharacters += source.length + 1024;
    if (this.includedCharacters > MAX_INCLUDED_CHARACTERS)
      this.fatal(span, `the includes come to more than ${MAX_INCLUDED_CHARACTERS >> 20} MiB`);
    this.open(this.origins.addFile(filename, sourceText(source, filename), span));
  }

  private extension(): void {
    const { scanner, token, dialect } = this;
    scanner.scan();
    const { span } = token;
    const { text: name } = token.word ?? this.failExpecting('the name of an extension');
    scanner.scan();
    if (token.kind !== Tok.Colon) this.failExpecting("':'");
    scanner.scan();
    const behaviour = token.word?.text ?? '';
    const allowed = name === 'all' ? BEHAVIOURS.slice(2) : BEHAVIOURS;
    if (!allowed.includes(behaviour)) this.failExpecting(`one of ${allowed.join(', ')}`);
    this.endLine();
    const extension = name.startsWith('GL_') ? name.slice(3) : '';
    if (name === 'all' || dialect.supports(extension)) {
      const chosen = extension ? [extension] : extensionsOf(dialect.es).filter((any) => any !== 'ARB_compatibility');
      for (const each of chosen) dialect.setExtension(each, behaviour !== 'disable');
      for (const word of scanner.words.all) classify(word, dialect);
    } else if (behaviour !== 'disable') this.refuseExtension(name, span, behaviour === 'require');
  }

  private refuseExtension(name: string, span: Span, isRequired: boolean): void {
    const { dialect, reporter } = this;
    // Many real extensions have nearly the name of another, so only a slip of the pen gets a suggestion.
    const hint = didYouMean(
      name,
      extensionsOf(dialect.es).map((extension) => `GL_${extension}`),
      1,
    );
    const message = `the extension '${name}' is not supported in ${dialect.name}${hint}`;
    if (!isRequired) reporter.warn(span, message);
    // glslang takes those of GLSL ES in desktop GLSL, and the other way round.
    else if (this.isForVulkan && isExtensionOf(!dialect.es, name.slice(3))) reporter.tolerate(span, message);
    else reporter.fatal(span, message);
  }

  /** GLSL has unknown pragmas ignored. */
  private pragma(span: Span): void {
    const text = this.scanner.skipLine().replace(/\s+|\/[/*].*/g, '');
    if (text === 'once') this.includedOnce.add(this.files[this.files.length - 1].name);
    else if (text === 'STDGLinvariant(all)') this.invariantAll = span;
    else if (this.braces > 0 && /^(debug|optimize)\(/.test(text)) {
      this.reporter.tolerate(span, 'this pragma can stand only outside functions');
    }
  }

  private line(): void {
    const { token, expander } = this;
    expander.next();
    const line = Number(readCondition(this));
    let name: string | undefined;
    if (token.kind === Tok.String) {
      name = token.text.slice(1, -1);
      if (!this.dialect.has(NAMED_LINES)) {
        this.reporter.tolerate(token.span, `a file name in #line ${this.dialect.whyNot(NAMED_LINES)}`);
      }
      expander.next();
    } else if (token.kind !== Tok.Newline) this.sourceNumber = Number(BigInt.asUintN(31, readCondition(this)));
    if (token.kind !== Tok.Newline || line < 0 || line >= 2 ** 31) this.failExpecting('a line number and a source');
    // Before GLSL 3.30 the number is that of the directive's own line.
    this.origins.markLine(token.span, this.dialect.since(330, 100) ? line : line + 1, name);
  }
}

const NO_INPUT = new Input('', 0);
