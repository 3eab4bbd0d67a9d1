/** Reads NIR text, the form that `printModule` writes. */
import { STAGES, TEXTURE_SOURCES } from '../../ir/attributes.ts';
import type { Bits } from '../../ir/bits.ts';
import { Builder } from '../../ir/builder.ts';
import { breakTarget, type CfList, type Construct, enclosingLoop, incomingEdges } from '../../ir/control-flow.ts';
import type { Span } from '../../ir/diagnostics.ts';
import type { Instr, Use } from '../../ir/instr.ts';
import { MAX_ENTRY_POINTS } from '../../ir/limits.ts';
import { FORMS, type Form, Func, type Module } from '../../ir/module.ts';
import { OPCODES, type Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { FLAG_NAMES, TEXT_VERSION } from '../../ir/print.ts';
import { isRegisterStore } from '../../ir/registers.ts';
import { fullMask, maskOf, parseSwizzle, type Swizzle } from '../../ir/swizzle.ts';
import { VOID, withBase } from '../../ir/types.ts';
import { ValidationError, validate } from '../../ir/validate.ts';
import { validateShader } from '../../ir/validate-shader.ts';
import type { Source } from '../format.ts';
import { sourceText } from '../source/source-set.ts';
import { Declarations } from './declarations.ts';
import { INSTRUCTION_KINDS, ORIGIN_KINDS, VERSIONS } from './properties.ts';
import { Tokens } from './tokens.ts';

/** The opcodes that can stand on a line of their own. */
const STATEMENT_OPCODES = new Map<string, Opcode>(
  OPCODES.filter((op) => ![Op.constant, Op.undef, Op.param, Op.deref_var, Op.branch].includes(op)).map((op) => [
    op.name,
    op,
  ]),
);

/** As in SPIR-V. */
const MAX_SOURCES = 65_535;

class Reader extends Declarations {
  private readonly functions = new Map<string, Func>();
  /** Functions that are named but not yet defined, and where. */
  private readonly awaited = new Map<string, Span>();
  /** Phi sources that name a value further down. */
  private forward: { use: Use; token: string; span: Span }[] = [];
  private phis: Instr[] = [];

  read(): Module {
    const { tokens, module } = this;
    tokens.expect('nir');
    if (!tokens.accept(String(TEXT_VERSION))) throw tokens.unexpected(`format version ${TEXT_VERSION}`);
    this.origin();
    while (tokens.next !== '') {
      const keyword = tokens.oneOf(['specializations', 'struct', 'var', 'entry', 'fn'], 'a declaration');
      if (keyword === 'specializations') this.body(module.specializations);
      else if (keyword === 'struct') this.struct();
      else if (keyword === 'var') module.variables.push(this.variable());
      else if (keyword === 'entry') this.entryPoint();
      else this.func();
    }
    for (const [token, span] of [...this.undeclared, ...this.awaited]) {
      throw tokens.error(`${token} is not defined`, span);
    }
    return module;
  }

  private origin(): void {
    const { tokens, module } = this;
    const { span } = tokens;
    module.origin = tokens.properties(ORIGIN_KINDS);
    const { language, version } = module.origin;
    if (version !== undefined && VERSIONS.get(language)?.test(version) === false) {
      throw tokens.error(`${language} has no version '${version}'`, span);
    }
  }

  private functionName(): Func {
    const { span } = this.tokens;
    const token = this.tokens.take(/^@./, 'a function');
    if (!this.functions.has(token)) {
      this.functions.set(token, new Func(this.module, this.tokens.hintOf(token, span)));
      this.awaited.set(token, span);
    }
    return this.functions.get(token)!;
  }

  private entryPoint(): void {
    const { tokens } = this;
    const { span } = tokens;
    if (this.module.entryPoints.length === MAX_ENTRY_POINTS) {
      throw tokens.error(`over ${MAX_ENTRY_POINTS} entry points`);
    }
    const stage = tokens.oneOf(STAGES, 'a stage');
    const entry = this.module.addEntryPoint(tokens.word(), stage, this.functionName());
    entry.span = span;
    tokens.expect('(');
    const listed = tokens.list(')', () => {
      if (!tokens.next.startsWith('@')) throw tokens.unexpected('a variable');
      return this.value().variable!;
    });
    entry.interface = [...new Set(listed)];
    while (!tokens.atLineStart) {
      const name = tokens.word();
      const hasOperands = tokens.accept('(');
      if (name === 'size' && hasOperands) entry.workgroupSize = tokens.list(')', () => this.value());
      else entry.modes.push({ name, operands: hasOperands ? tokens.list(')', () => tokens.integer()) : [] });
    }
  }

  private func(): void {
    const { tokens } = this;
    const { span } = tokens;
    const token = tokens.next;
    const fn = this.functionName();
    if (!this.awaited.delete(token)) throw tokens.error(`${token} is defined twice`, span);
    this.module.functions.push(fn);
    this.locals = new Map();
    tokens.expect('(');
    tokens.list(')', () => this.param(fn));
    if (tokens.accept(':')) fn.returnType = this.type();
    const { relaxed, form = 'ssa' } = tokens.properties();
    if (!FORMS.includes(form as Form)) throw tokens.error(`a form is one of ${FORMS.join(', ')}`, span);
    fn.relaxed = relaxed === true;
    fn.form = form as Form;
    this.body(fn);
    this.locals = null;
  }

  private param(fn: Func): void {
    const { tokens } = this;
    const { span } = tokens;
    if (tokens.next.startsWith('@')) {
      fn.params.push(this.variable().deref);
      return;
    }
    const token = tokens.take(/^%./, 'a parameter');
    tokens.expect(':');
    const param = fn.addParam(tokens.hintOf(token, span), this.type());
    this.flags(param);
    this.define(token, param, span);
  }

  private body(fn: Func): void {
    this.list(new Builder(fn), fn.body);
    for (const { use, token, span } of this.forward) {
      const value = this.named(token);
      if (value === undefined) throw this.tokens.error(`${token} is not defined`, span);
      use.set(value, value.type.components);
    }
    for (const phi of this.phis) {
      // A construct behind a jump gave its list an end again, and so gave the phi a source that the text has already.
      for (let i = phi.arity - 1; i >= 0; i--) if (phi.use(i).label !== null) phi.removeSource(i);
      const edges = incomingEdges(phi.block!);
      for (let i = 0; i < phi.arity; i++) phi.use(i).label = edges[i] ?? null;
    }
    this.forward = [];
    this.phis = [];
  }

  private list(b: Builder, list: CfList): void {
    const { tokens } = this;
    b.enter(list);
    tokens.expect('{');
    tokens.nested(() => {
      while (!tokens.accept('}')) {
        b.span = tokens.span;
        if (b.fn !== this.module.specializations && tokens.accept('var')) b.fn.locals.push(this.variable());
        else if (['if', 'loop', 'switch'].includes(tokens.next)) b.enter({ last: this.construct(b).next });
        else this.instr(b);
      }
    });
  }

  private construct(b: Builder): Construct {
    const { tokens } = this;
    const kind = tokens.word();
    const node = kind === 'loop' ? b.pushLoop() : kind === 'if' ? b.pushIf(this.value()) : b.pushSwitch(this.value());
    if (tokens.next === '[') node.hints = tokens.properties();
    if (node.kind === 'switch') {
      tokens.expect('{');
      do {
        tokens.expect('case');
        const values: Bits[] = [];
        let isDefault = false;
        do {
          if (tokens.accept('default')) isDefault = true;
          else values.push(this.scalar(withBase(node.condition.type, 'uint')));
        } while (tokens.accept(','));
        this.list(b, node.addCase(b.fn, values, isDefault));
      } while (!tokens.accept('}'));
      return node;
    }
    this.list(b, node.lists[0]);
    if (node.kind === 'if' && tokens.accept('else')) this.list(b, node.elseList);
    if (node.kind === 'loop' && tokens.accept('continuing')) this.list(b, node.addContinueList());
    return node;
  }

  private instr(b: Builder): void {
    const { tokens } = this;
    const result = tokens.next.startsWith('%') ? tokens.take(/^%./, 'a value') : null;
    if (result !== null) tokens.expect(':');
    const type = result === null ? VOID : this.type();
    if (result !== null) tokens.expect('=');
    const op = STATEMENT_OPCODES.get(tokens.next);
    if (op === undefined) throw tokens.unexpected('an opcode');
    tokens.expect(op.name);
    const target = op === Op.jump_break ? breakTarget : op === Op.jump_continue ? enclosingLoop : null;
    if (target?.(b.block.list) === null) throw tokens.error(`there is nothing to ${op.name} here`, b.span);
    const instr = b.create(op, type);
    if (op === Op.phi) this.phis.push(instr);
    this.flags(instr);
    if (op === Op.call) instr.data = this.functionName();
    if (op === Op.call ? tokens.accept(',') : !tokens.atLineStart && !['[', '}'].includes(tokens.next)) {
      do this.source(instr);
      while (tokens.accept(','));
    }
    if ((op === Op.store_deref || isRegisterStore(instr)) && instr.arity >= 2) {
      instr.imm = fullMask(instr.src(1).type.components);
    }
    if (op.kind === 'intrinsic' || op.kind === 'texture' || op.kind === 'input') {
      const { mask, ...attrs } = tokens.properties(INSTRUCTION_KINDS);
      if (mask !== undefined) instr.imm = maskOf(this.swizzle(mask, b.span));
      if (Object.keys(attrs).length > 0) instr.attrs = attrs;
    }
    if (result === null) return;
    instr.name = tokens.hintOf(result, b.span);
    this.define(result, instr, b.span);
  }

  private flags(instr: Instr): void {
    while (this.tokens.accept('.')) instr.flags |= FLAG_NAMES[this.tokens.oneOf(Object.keys(FLAG_NAMES), 'a flag')];
  }

  private source(instr: Instr): void {
    const { tokens } = this;
    const { op } = instr;
    const { span } = tokens;
    if (instr.arity === MAX_SOURCES) throw tokens.error(`an instruction has at most ${MAX_SOURCES} sources`);
    if (instr.arity > 3) this.module.grow(1);
    if ((op === Op.deref_member || op === Op.column) && instr.arity === 1) {
      instr.imm = tokens.integer();
      return;
    }
    if (op === Op.phi && tokens.next.startsWith('%') && this.named(tokens.next) === undefined) {
      instr.addSource(this.module.undef(instr.type));
      this.forward.push({ use: instr.use(instr.arity - 1), token: tokens.take(/./, 'a value'), span });
      return;
    }
    const label = op.kind === 'texture' ? tokens.oneOf(TEXTURE_SOURCES, 'the role of a source') : null;
    if (label !== null) tokens.expect(':');
    const value = this.value();
    instr.addSource(value, tokens.accept('.') ? this.swizzle(tokens.word(), span) : value.type.components, label);
  }

  private swizzle(letters: string, span: Span): Swizzle {
    const swizzle = parseSwizzle(letters);
    if (swizzle <= 0) throw this.tokens.error(`'${letters}' is not a swizzle`, span);
    return swizzle;
  }
}

/** Takes a part of a shader too, which is enough to try a pass on. */
export function readNir(source: Source, { filename = '<input>' }: { filename?: string } = {}): Module {
  const module = new Reader(new Tokens(sourceText(source, filename), filename)).read();
  try {
    validate(module);
  } catch (error) {
    // Here a broken rule is the input's fault.
    throw error instanceof ValidationError
      ? module.error(`broken rule: ${error.rule}`, error.instr ?? undefined)
      : error;
  }
  return module;
}

/** Takes only what a writer or an engine can. */
export function readNirShader(source: Source, options: { filename?: string }): Module {
  const module = readNir(source, options);
  validateShader(module);
  return module;
}
