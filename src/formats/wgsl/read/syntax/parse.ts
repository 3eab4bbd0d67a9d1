/** The parser's top layer: directives and module-scope declarations. */
import type { Reporter } from '../../../source/reporter.ts';
import type { SourceFile } from '../../../source/source-set.ts';
import { Lexer } from './lexer.ts';
import { StatementParser } from './parse-statements.ts';
import { SPELLINGS, Token, type Word } from './tokens.ts';
import { type Attribute, Declaration, type DeclarationKind, type Program } from './tree.ts';

const isDirective = (token: Token): boolean =>
  token === Token.Enable || token === Token.Requires || token === Token.Diagnostic;

class Parser extends StatementParser {
  program(): Program {
    const directives: Attribute[] = [];
    const declarations: Declaration[] = [];
    while (isDirective(this.token)) directives.push(this.directive());
    while (this.token !== Token.End) {
      if (this.accept(Token.Semicolon)) continue;
      this.mentions = [];
      const attributes = this.attributes();
      const declaration = this.declaration();
      declaration.attributes = attributes;
      declaration.mentions = this.mentions;
      declarations.push(declaration);
    }
    return { directives, declarations };
  }

  private directive(): Attribute {
    const { token, span } = this;
    this.advance();
    if (token !== Token.Diagnostic) return { name: SPELLINGS[token], span, args: this.bareNames(Token.Semicolon) };
    this.expect(Token.OpenParen);
    const args = this.bareNames(Token.CloseParen);
    this.expect(Token.Semicolon);
    return { name: 'diagnostic', span, args };
  }

  private declaration(): Declaration {
    switch (this.token) {
      case Token.Fn:
        return this.functionDeclaration();
      case Token.Struct:
        return this.struct();
      case Token.Var:
        return this.terminated(this.valueDeclaration('var'));
      case Token.Const:
        return this.terminated(this.valueDeclaration('const'));
      case Token.Override:
        return this.terminated(this.valueDeclaration('override'));
      case Token.ConstAssert:
        return this.terminated(this.assertion());
      case Token.Alias: {
        const alias = this.named('alias');
        this.expect(Token.Assign);
        alias.typeName = this.name();
        return this.terminated(alias);
      }
      default:
        if (isDirective(this.token)) this.reporter.fatal(this.span, 'directives must come before all declarations');
        if (this.token === Token.Let) this.reporter.fatal(this.span, "outside a function, use 'const' and not 'let'");
        return this.unexpected('a declaration');
    }
  }

  private terminated(declaration: Declaration): Declaration {
    this.expect(Token.Semicolon);
    return declaration;
  }

  /** Reads a keyword and a name, and declares that. */
  private named(kind: DeclarationKind): Declaration {
    this.advance();
    const { span } = this;
    const word = this.identifier();
    const declaration = new Declaration(kind, word.text, span);
    this.declare(word, declaration);
    return declaration;
  }

  /** Members or parameters, up to and with the closing bracket. */
  private typedNames(kind: DeclarationKind, close: Token): [Word, Declaration][] {
    const items: [Word, Declaration][] = [];
    while (this.token !== close) {
      const attributes = this.attributes();
      const { span } = this;
      const word = this.identifier();
      const declaration = new Declaration(kind, word.text, span);
      declaration.attributes = attributes;
      this.expect(Token.Colon);
      declaration.typeName = this.name();
      items.push([word, declaration]);
      if (!this.accept(Token.Comma)) break;
    }
    this.expect(close);
    return items;
  }

  private struct(): Declaration {
    const struct = this.named('struct');
    this.expect(Token.OpenBrace);
    if (this.token === Token.CloseBrace) this.unexpected('a member');
    struct.children = this.typedNames('member', Token.CloseBrace).map(([, member]) => member);
    return struct;
  }

  private functionDeclaration(): Declaration {
    const fn = this.named('function');
    this.expect(Token.OpenParen);
    const parameters = this.typedNames('parameter', Token.CloseParen);
    fn.children = parameters.map(([, parameter]) => parameter);
    if (this.accept(Token.Arrow)) {
      const attributes = this.attributes();
      fn.result = new Declaration('result', fn.name, this.span);
      fn.result.attributes = attributes;
      fn.result.typeName = this.name();
    }
    const scope = this.openScope();
    for (const [word, parameter] of parameters) this.declare(word, parameter);
    fn.body = this.braces(this.attributes());
    this.closeScope(scope);
    return fn;
  }
}

export function parse(file: SourceFile, reporter: Reporter): Program {
  return new Parser(new Lexer(file, reporter), reporter).program();
}
