/** Prints the IR as text. docs/ir.md describes the form, and formats/nir reads it back. */
import { type Bits, decodeFloat, formatFloat } from './bits.ts';
import { type CfList, type Construct, incomingEdges } from './control-flow.ts';
import { Flag, type Instr, type Use, type Value } from './instr.ts';
import type { EntryPoint, Func, Initializer, Module, Variable } from './module.ts';
import * as Op from './ops.ts';
import { isRegisterStore } from './registers.ts';
import { formatSwizzle, fullMask, swizzleOfMask } from './swizzle.ts';
import { BOOL, F32, I32, type StructType, type Type, U32, VOID } from './types.ts';

export const TEXT_VERSION = 1;

export const FLAG_NAMES: Readonly<Record<string, Flag>> = {
  exact: Flag.Exact,
  relaxed: Flag.Relaxed,
  non_uniform: Flag.NonUniform,
  nan_aware: Flag.NanAware,
  uniform: Flag.Uniform,
};

const isWord = (text: string): boolean => /^[A-Za-z_]\w*$/.test(text);

/** Gives each thing a name of its own: the source's, then `name#2` and so on; numbers for the nameless. */
class Names<Thing> {
  private readonly names = new Map<Thing, string>();
  private readonly outerCounts = new Map<string, number>();
  private counts = this.outerCounts;

  constructor(private readonly sigil: string) {}

  has(thing: Thing): boolean {
    return this.names.has(thing);
  }

  of(thing: Thing, hint: string): string {
    let name = this.names.get(thing);
    if (name === undefined) {
      const count = (this.counts.get(hint) ?? this.outerCounts.get(hint) ?? 0) + 1;
      this.counts.set(hint, count);
      const stem = isWord(hint) ? hint : JSON.stringify(hint);
      name = this.sigil + (hint === '' ? count : count === 1 ? stem : `${stem}#${count}`);
      this.names.set(thing, name);
    }
    return name;
  }

  /** Names given inside `scope` are free again after it. */
  scoped(scope: () => void): void {
    this.counts = new Map();
    scope();
    this.counts = this.outerCounts;
  }
}

function formatProperty(value: unknown): string {
  if (typeof value === 'string') return isWord(value) ? value : JSON.stringify(value);
  if (Array.isArray(value)) return `(${value.map(formatProperty).join(', ')})`;
  return typeof value === 'object' ? formatProperties(value).trim() || '[]' : String(value);
}

/** ` [flat location=2]`, sorted by key, without what is false or absent. */
function formatProperties(properties: object | null): string {
  const shown = Object.entries(properties ?? {})
    .filter(([, value]) => value !== undefined && value !== false)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, value]) => (value === true ? key : `${key}=${formatProperty(value)}`));
  return shown.length > 0 ? ` [${shown.join(' ')}]` : '';
}

function formatScalar(bits: Bits, { base, bits: size }: Type): string {
  if (base === 'bool' && size === 1) return bits ? 'true' : 'false';
  if (base === 'int') return String(BigInt.asIntN(size, BigInt(bits)));
  if (base !== 'float') return String(bits);
  const value = decodeFloat(bits, size);
  return Number.isFinite(value) ? formatFloat(value, size) : `0x${bits.toString(16)}`;
}

export class Printer {
  private readonly values = new Names<Value>('%');
  private readonly globals = new Names<Variable | Func>('@');
  private readonly structs = new Names<StructType>('$');
  private readonly structLines: string[] = [];
  private lines: string[] = [];
  private size = 0;

  /** @param annotate Called for each instruction with the line that shows it; returns the line to print. */
  constructor(private readonly annotate: (instr: Instr, line: string) => string = (_, line) => line) {}

  module(module: Module): string {
    const specializations = this.section(() => {
      if (module.specializations.body.isEmpty) return;
      this.lines.push('specializations {');
      this.list(module.specializations.body, '  ');
      this.lines.push('}');
    });
    const variables = module.variables.map((variable) => `var ${this.variable(variable)}`);
    for (const fn of module.functions) this.globals.of(fn, fn.name);
    const entryPoints = module.entryPoints.map((entry) => this.entryPoint(entry));
    const functions = module.functions.map((fn) => this.section(() => this.func(fn)));
    const header = [`nir ${TEXT_VERSION}${formatProperties(module.origin)}`];
    const sections = [header, specializations, this.structLines, variables, entryPoints, ...functions];
    return sections.flatMap((lines) => (lines.length > 0 ? [`${lines.join('\n')}\n`] : [])).join('\n');
  }

  type(type: Type): string {
    switch (type.kind) {
      case 'void':
        return 'void';
      case 'numeric': {
        const scalar = type.bits === 1 ? 'bool' : type.base[0] + type.bits;
        if (type.columns > 1) return `${scalar}x${type.columns}x${type.components}`;
        return type.components > 1 ? `${scalar}x${type.components}` : scalar;
      }
      case 'pointer':
        return `ptr<${this.type(type.pointee)}>`;
      case 'array': {
        const length = type.length > 0 ? `, ${type.length}` : '';
        const specLength = type.specLength ? `, ${this.value(type.specLength)}` : '';
        const stride = formatProperties({ stride: type.stride || undefined });
        return `array<${this.type(type.element)}${length}${specLength}${stride}>`;
      }
      case 'image':
        return `image<${this.type(type.element)}${formatProperties(type.image)}>`;
      case 'sampler':
        return type.comparison ? 'sampler_comparison' : 'sampler';
      case 'struct':
        return this.struct(type);
    }
  }

  instr(instr: Instr): string {
    const { op, type } = instr;
    let text = type === VOID ? op.name : `${this.values.of(instr, instr.name)}: ${this.type(type)} = ${op.name}`;
    text += this.flags(instr);
    const operands = (op === Op.phi ? inEdgeOrder(instr) : instr.sources()).map((use) => this.source(use));
    if (op === Op.call) operands.unshift(this.globals.of(instr.callee, instr.callee.name));
    if (op === Op.deref_member || op === Op.column) operands.push(String(instr.imm));
    if (operands.length > 0) text += ` ${operands.join(', ')}`;
    if (op.kind !== 'intrinsic' && op.kind !== 'texture' && op.kind !== 'input') return text;
    // The validator also prints stores that lack their value.
    const isStore = (op === Op.store_deref || isRegisterStore(instr)) && instr.arity > 1;
    const isWhole = isStore && instr.imm === fullMask(instr.src(1).type.components);
    const mask = instr.imm === 0 || isWhole ? undefined : formatSwizzle(swizzleOfMask(instr.imm));
    return text + formatProperties({ ...instr.attrs, mask });
  }

  private section(print: () => void): string[] {
    this.lines = [];
    print();
    return this.lines;
  }

  private struct(type: StructType): string {
    if (this.structs.has(type)) return this.structs.of(type, type.name);
    const name = this.structs.of(type, type.name);
    const members = type.members.map(({ name, type, offset, matrixStride, rowMajor, qualifiers }) => {
      const layout = { offset: offset < 0 ? undefined : offset, matrixStride: matrixStride || undefined, rowMajor };
      return `  ${formatProperty(name)}: ${this.type(type)}${formatProperties({ ...layout, ...qualifiers })}`;
    });
    this.structLines.push(`struct ${name}${formatProperties({ block: type.block })} {`, ...members, '}');
    return name;
  }

  private variable(variable: Variable): string {
    const { name, mode, type, qualifiers, initializer } = variable;
    const text = `${this.globals.of(variable, name)}: ${mode} ${this.type(type)}${formatProperties(qualifiers)}`;
    return initializer === null ? text : `${text} = ${this.initializer(initializer)}`;
  }

  private initializer(initializer: Initializer): string {
    if (initializer === 'zero') return 'zero';
    if ('op' in initializer) return this.value(initializer);
    return `{${initializer.map((part) => this.initializer(part)).join(', ')}}`;
  }

  private entryPoint(entry: EntryPoint): string {
    const variables = entry.interface.map((variable) => this.value(variable.deref)).join(', ');
    const size = entry.workgroupSize ? ` size(${entry.workgroupSize.map((n) => this.value(n)).join(', ')})` : '';
    const modes = entry.modes.map(({ name, operands }) => ` ${name}${operands.length ? formatProperty(operands) : ''}`);
    const fn = this.globals.of(entry.fn, entry.fn.name);
    return `entry ${entry.stage} ${formatProperty(entry.name)} ${fn}(${variables})${size}${modes.join('')}`;
  }

  private func(fn: Func): void {
    const print = (): void => {
      const params = fn.params.map((param) =>
        param.op === Op.param
          ? `${this.value(param)}: ${this.type(param.type)}${this.flags(param)}`
          : this.variable(param.variable!),
      );
      const result = fn.returnType === VOID ? '' : `: ${this.type(fn.returnType)}`;
      const properties = formatProperties({ relaxed: fn.relaxed, form: fn.form === 'ssa' ? undefined : fn.form });
      this.lines.push(`fn ${this.globals.of(fn, fn.name)}(${params.join(', ')})${result}${properties} {`);
      for (const local of fn.locals) this.lines.push(`  var ${this.variable(local)}`);
      // Naming all values first numbers them in order, though a phi reads some before their line.
      for (let block = fn.start as Func['start'] | null; block !== null; block = block.following) {
        for (const instr of block.instructions()) if (instr.type !== VOID) this.values.of(instr, instr.name);
      }
      this.list(fn.body, '  ');
      this.lines.push('}');
    };
    this.values.scoped(() => this.globals.scoped(print));
  }

  private line({ module }: Func, text: string): void {
    this.lines.push(text);
    this.size += text.length;
    module.checkOutputSize(this.size);
  }

  private list(list: CfList, indent: string): void {
    for (let block = list.first; ; block = block.next.next) {
      for (let instr = block.first; instr !== null; instr = instr.next) {
        this.line(list.fn, this.annotate(instr, indent + this.instr(instr)));
      }
      if (block.next === null) return;
      this.construct(block.next, indent);
    }
  }

  private construct(construct: Construct, indent: string): void {
    const { kind, lists } = construct;
    const condition = kind === 'loop' ? '' : ` ${this.value(construct.condition)}`;
    const opening = `${indent}${kind}${condition}${formatProperties(construct.hints)} {`;
    this.line(lists[0].fn, kind === 'loop' ? opening : this.annotate(construct.test, opening));
    if (kind === 'switch') {
      construct.cases.forEach(({ values, isDefault }, i) => {
        this.lines.push(`${indent}  case ${[...values, ...(isDefault ? ['default'] : [])].join(', ')} {`);
        this.list(lists[i], `${indent}    `);
        this.lines.push(`${indent}  }`);
      });
    } else {
      this.list(lists[0], `${indent}  `);
      if (kind === 'if' ? !lists[1].isEmpty : lists.length > 1) {
        this.lines.push(`${indent}} ${kind === 'if' ? 'else' : 'continuing'} {`);
        this.list(lists[1], `${indent}  `);
      }
    }
    this.lines.push(`${indent}}`);
  }

  private flags(instr: Instr): string {
    let text = '';
    for (const name in FLAG_NAMES) if (instr.has(FLAG_NAMES[name])) text += `.${name}`;
    return text;
  }

  private source(use: Use): string {
    const label = typeof use.label === 'string' ? `${use.label}: ` : '';
    return label + this.value(use.def) + (use.isWhole ? '' : `.${formatSwizzle(use.swizzle)}`);
  }

  private value(value: Value): string {
    const { op, type } = value;
    if (op === Op.deref_var) return this.globals.of(value.variable!, value.variable!.name);
    if (op === Op.undef) return `undef(${this.type(type)})`;
    if (op !== Op.constant) return this.values.of(value, value.name);
    const scalars = value.constant.map((bits) => formatScalar(bits, type));
    if (type === U32) return `${scalars[0]}u`;
    if (type === BOOL || type === I32 || (type === F32 && !scalars[0].startsWith('0x'))) return scalars[0];
    return `${this.type(type)}(${scalars.every((scalar) => scalar === scalars[0]) ? scalars[0] : scalars.join(', ')})`;
  }
}

/** The text names no edges: a phi's sources stand in the program order of their predecessors. */
function inEdgeOrder(phi: Instr): Use[] {
  const order = new Map(incomingEdges(phi.block!).map((edge, i): [unknown, number] => [edge, i]));
  return phi.sources().sort((a, b) => (order.get(a.label) ?? -1) - (order.get(b.label) ?? -1));
}

export function printModule(module: Module): string {
  return new Printer().module(module);
}

export function formatType(type: Type): string {
  return new Printer().type(type);
}
