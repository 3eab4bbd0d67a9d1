/** Prints what stands before the functions: specialisations, execution modes, types and variables. */
import { defaultSize } from '../../../ir/evaluate.ts';
import { Instr } from '../../../ir/instr.ts';
import type { Initializer, Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { childCount, isAggregate, type StructType, type Type } from '../../../ir/types.ts';
import type { Expr } from '../../source/rebuild/syntax.ts';
import { ARRAY_VALUES, UNIFORM_BLOCKS } from '../read/dialect.ts';
import { hasRowMajor } from './block-layout.ts';
import type { GlslDialect } from './dialect.ts';
import type { Globals } from './globals.ts';
import { holdsCounters } from './intrinsics.ts';
import { modeQualifiers } from './modes.ts';
import { GlslPrinter } from './printer.ts';
import { blockOf, isBuffer, layoutText } from './qualifiers.ts';
import { noSize, printSpecializations } from './specializations.ts';
import type { Target } from './target.ts';
import { declaredType } from './types.ts';

/** Resources are declared first, and then these in turn. */
const LATER_MODES = ['shader_in', 'shader_out', 'shared', 'constant', 'shader_temp'];

const groupOf = ({ mode }: Variable): number => LATER_MODES.indexOf(mode);

export class Declarations {
  private readonly module: Module;
  private readonly target: Target;

  constructor(
    private readonly glsl: GlslDialect,
    private readonly globals: Globals,
  ) {
    this.target = glsl.target;
    this.module = glsl.target.module;
  }

  /** All that stands before the functions, but for the directives and the default precisions. */
  print(): string {
    const { glsl } = this;
    const variables = new GlslPrinter(glsl);
    this.globals.builtins.print(variables);
    let previous: Variable | null = null;
    for (const variable of this.globals.declared.toSorted((a, b) => groupOf(a) - groupOf(b))) {
      const isApart =
        previous === null || groupOf(previous) !== groupOf(variable) || blockOf(previous) || blockOf(variable);
      if (isApart) variables.gap();
      this.printVariable(variables, variable);
      previous = variable;
    }
    const out = new GlslPrinter(glsl);
    this.printModes(out);
    printSpecializations(out, glsl);
    this.printTypes(out);
    if (variables.text !== '') out.gap();
    return out.text + variables.text;
  }

  private printModes(out: GlslPrinter): void {
    const { target } = this;
    const { entry } = this.module;
    const subjects = modeQualifiers(target, entry);
    const sizes = (entry.workgroupSize ?? []).flatMap((size, i): [string, number][] => {
      const name = `local_size_${'xyz'[i]}`;
      const count = defaultSize(size);
      if (count === null && (size.isConstant || !target.vulkan)) throw noSize(target, size, 'a workgroup size');
      const fixed = count ?? 1;
      const plain: [string, number][] = i === 0 || fixed !== 1 ? [[name, fixed]] : [];
      if (size.isConstant || !target.vulkan) return plain;
      const id = size.op === Op.spec_constant ? size.attrs.specId : undefined;
      if (id === undefined) {
        throw target.refusal(
          'a workgroup size that is computed from other constants',
          size,
          ': fix them with --constant',
        );
      }
      return [...plain, [`${name}_id`, id]];
    });
    const { viewCount } = this.module.origin;
    if (viewCount !== undefined && !target.vulkan) {
      target.require('OVR_multiview', 'several views');
      sizes.push(['num_views', viewCount]);
    }
    if (sizes.length > 0) subjects.set('in', [...sizes, ...(subjects.get('in') ?? [])]);
    for (const [subject, qualifiers] of subjects) out.line(`${layoutText(this.target, qualifiers)}${subject};`);
  }

  private printTypes(out: GlslPrinter): void {
    const { glsl } = this;
    const { structs, references } = glsl.types;
    for (const { type, name } of references.values()) {
      this.globals.layOut(type, null);
      out.line(`layout(buffer_reference) buffer ${name};`);
    }
    for (const { type, name, memberNames } of structs) {
      out.gap();
      out.open(`struct ${name}`);
      this.printMembers(out, type, memberNames, () => '');
      out.close(';');
    }
    for (const { type, name, memberNames } of references.values()) {
      const { rule } = this.globals.layOut(type, null);
      out.gap();
      out.open(
        `${layoutText(this.target, [['buffer_reference'], ['buffer_reference_align', 4], [rule]])}buffer ${name}`,
      );
      this.printMembers(out, type, memberNames, (index) => this.bufferMemberHead(type, index));
      out.close(';');
    }
  }

  /** @param prefix For the names of padding, which are global in a block without an instance name. */
  private printMembers(
    out: GlslPrinter,
    struct: StructType,
    names: string[],
    headOf: (index: number) => string,
    prefix = '',
  ): void {
    const { types } = this.glsl;
    for (let index = 0; index <= struct.members.length; index++) {
      for (const { type, name } of types.fillers(struct, index)) {
        let own = prefix + name;
        while (names.includes(own)) own += 'x';
        out.line(`${types.declare(type, own)};`);
      }
      const member = struct.members[index];
      if (member === undefined) break;
      const type = declaredType(member);
      out.declare(headOf(index) + types.specifier(type, member.qualifiers.precision), names[index] + types.sizes(type));
    }
  }

  private bufferMemberHead(block: StructType, index: number): string {
    const member = block.members[index];
    const isMoved =
      this.globals.layOut(block, null).padding.get(block)?.has(index) && !this.glsl.types.padding.has(block);
    const layout: [string, number?][] = [];
    if (isMoved) layout.push(['offset', member.offset]);
    if (hasRowMajor(member)) layout.push(['row_major']);
    return layoutText(this.target, layout) + this.globals.qualifying.memory(member.qualifiers);
  }

  private printVariable(out: GlslPrinter, variable: Variable): void {
    const { glsl, target } = this;
    const { qualifying } = this.globals;
    const { deref, type, qualifiers, initializer, mode } = variable;
    const name = glsl.global(deref).text;
    const block = blockOf(variable);
    if (block === null) {
      const value = initializer === null ? '' : ` = ${this.initial(initializer, type).text}`;
      if (initializer !== null && mode === 'uniform') {
        target.require('120', `the initial value of the uniform '${name}'`, deref);
      }
      const declared = qualifying.declaredType(variable);
      const head = qualifying.head(variable, []) + glsl.types.specifier(declared, qualifiers.precision, deref);
      out.declare(head, name + glsl.types.sizes(declared) + value);
      return;
    }
    if (holdsCounters(variable, target)) {
      target.require('420 310es ARB_shader_atomic_counters', 'atomic counters', deref);
      block.members.forEach(({ offset, type: counters }, index) => {
        const layout = layoutText(this.target, [
          ['binding', qualifiers.binding],
          ['offset', offset],
        ]);
        out.declare(`${layout}uniform atomic_uint`, glsl.memberName(block, index) + glsl.types.sizes(counters));
      });
      return;
    }
    if (mode === 'ssbo') target.require('430 310es ARB_shader_storage_buffer_object', 'storage buffers', deref);
    else if (isBuffer(variable)) target.require(UNIFORM_BLOCKS, 'uniform blocks', deref);
    const memberNames = block.members.map((_, index) => glsl.memberName(block, index));
    out.open(
      qualifying.head(variable, isBuffer(variable) ? [[this.globals.layOut(block, null).rule]] : []) +
        this.globals.blockNames.get(variable),
    );
    this.printMembers(
      out,
      block,
      memberNames,
      (index) =>
        isBuffer(variable)
          ? this.bufferMemberHead(block, index)
          : qualifying.varyingMemberHead(variable, block.members[index]),
      name === '' ? `${this.globals.blockNames.get(variable)}_`.replace(/_+$/, '_') : '',
    );
    out.close(`${name === '' ? '' : ` ${name}${glsl.types.sizes(qualifying.declaredType(variable))}`};`);
  }

  private initial(initializer: Initializer, type: Type): Expr {
    const { glsl } = this;
    if (!isAggregate(type)) {
      const value = initializer instanceof Instr ? initializer : this.module.zero(type);
      return glsl.read(value, value.type.components, type);
    }
    if (type.kind === 'array') this.target.require(ARRAY_VALUES, 'the initial value of an array');
    const parts: Expr[] = [];
    for (let index = 0; index <= childCount(type); index++) {
      if (type.kind === 'struct') {
        parts.push(...glsl.types.fillers(type, index).map((filler) => this.initial('zero', filler.type)));
      }
      if (index === childCount(type)) break;
      const part = type.kind === 'struct' ? declaredType(type.members[index]) : type.element;
      parts.push(this.initial(Array.isArray(initializer) ? initializer[index] : initializer, part));
    }
    return glsl.call(glsl.typeName(type), parts, type);
  }
}
