/** Names the module's variables, and declares them with the structs, constants and modes that they need. */
import { isPerVertex } from '../../../analysis/io-slots.ts';
import type { Qualifiers } from '../../../ir/attributes.ts';
import { evaluateSpecialization } from '../../../ir/evaluate.ts';
import { Instr } from '../../../ir/instr.ts';
import type { LayoutRule } from '../../../ir/layout.ts';
import type { Initializer, Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { childCount, childType, isAggregate, type StructType, type Type, withoutArrays } from '../../../ir/types.ts';
import { accessesOf, stepsOf } from '../../../passes/lower/derefs.ts';
import { swizzleLetters } from '../../source/rebuild/expressions.ts';
import { Printer } from '../../source/rebuild/printer.ts';
import { Expr } from '../../source/rebuild/syntax.ts';
import { ARRAY_VALUES, ENHANCED_LAYOUTS, UNIFORM_BLOCKS } from '../read/dialect.ts';
import { type BlockLayout, fitBlock, hasRowMajor } from './block-layout.ts';
import { builtinFor, openglBuiltin } from './built-ins.ts';
import type { GlslDialect } from './dialect.ts';
import { holdsCounters } from './intrinsics.ts';
import { modeQualifiers } from './modes.ts';
import { layoutText, Qualifying } from './qualifiers.ts';
import type { Target } from './target.ts';
import { declaredType } from './types.ts';

const PRIVATE_MODES = ['shader_temp', 'constant', 'shared'];
const CONSTANT_OPERATIONS =
  /^(i(add|sub|mul|div|mod|neg|not|and|or|xor|eq|ne|lt|ge|sh.)|u(div|mod|lt|ge|shr)|[iu]2[iu]|b2i|bcsel|mov|vec)$/;

/** Resources are declared first, and then these in turn. */
const LATER_MODES = ['shader_in', 'shader_out', 'shared', 'constant', 'shader_temp'];

const groupOf = ({ mode }: Variable): number => LATER_MODES.indexOf(mode);
const isBuffer = ({ mode }: Variable): boolean => mode === 'ubo' || mode === 'ssbo' || mode === 'push_const';
const isVarying = ({ mode }: Variable): boolean => mode === 'shader_in' || mode === 'shader_out';

function blockOf(variable: Variable): StructType | null {
  const inner = withoutArrays(variable.type);
  return inner.kind === 'struct' && (isBuffer(variable) || (inner.block && isVarying(variable))) ? inner : null;
}

function isBuiltinBlock(variable: Variable): boolean {
  return blockOf(variable)?.members.some(({ qualifiers }) => qualifiers.builtin !== undefined) ?? false;
}

/** A built-in that may have to be declared again, to size it or to qualify it. */
interface BuiltinUse {
  readonly variable: Variable;
  readonly name: string;
  readonly type: Type;
  readonly qualifiers: Qualifiers;
  readonly isPerVertex: boolean;
}

export class Declarations {
  private readonly module: Module;
  private readonly target: Target;
  private readonly qualifying: Qualifying;
  private readonly declared: Variable[] = [];
  private readonly builtins: BuiltinUse[] = [];
  private readonly blockNames = new Map<Variable, string>();
  private readonly layouts = new Map<StructType, BlockLayout>();

  constructor(private readonly glsl: GlslDialect) {
    this.target = glsl.target;
    this.module = glsl.target.module;
    this.qualifying = new Qualifying(glsl);
  }

  /** The interface comes first, so that it keeps its names. */
  nameInterface(): void {
    const { glsl, module } = this;
    const own = new Set(module.entry.interface);
    const variables = module.variables.filter((variable) => {
      if (isVarying(variable) || variable.mode === 'system_value') return own.has(variable);
      return !PRIVATE_MODES.includes(variable.mode);
    });
    const plain = variables.filter((variable) => !this.nameBuiltin(variable));
    this.declared.push(...plain);
    for (const variable of plain) if (isBuffer(variable)) this.layOut(blockOf(variable)!, variable);
    for (const variable of plain) this.nameVariable(variable);
    for (let value = module.specializations.start.first; value !== null; value = value.next) {
      const name =
        value.op === Op.spec_constant ? glsl.names.exact(value.name || `constant${value.attrs.specId}`) : null;
      if (name !== null) glsl.globals.set(value, new Expr(name, value.type));
    }
    for (const variable of plain) {
      for (const { type } of blockOf(variable)?.members ?? [variable]) glsl.types.register(type, true);
    }
    for (const variable of plain) {
      if (glsl.globals.has(variable.deref)) continue;
      const name = glsl.names.global(
        variable.name || this.blockNames.get(variable)!.replace(/^./, (first) => first.toLowerCase()),
      );
      glsl.globals.set(variable.deref, new Expr(name, variable.type));
    }
  }

  namePrivate(): void {
    const { glsl, module } = this;
    for (let value = module.specializations.start.first; value !== null; value = value.next) {
      if (!glsl.globals.has(value))
        glsl.globals.set(value, new Expr(glsl.names.global(value.name || 'derived'), value.type));
    }
    for (const variable of module.variables) {
      if (
        !PRIVATE_MODES.includes(variable.mode) ||
        variable.deref.firstUse === null ||
        glsl.globals.has(variable.deref)
      )
        continue;
      glsl.types.register(variable.type, false);
      glsl.globals.set(variable.deref, new Expr(glsl.names.global(variable.name || 'table'), variable.type));
      this.declared.push(variable);
    }
  }

  /** Whether the variable is built into the target. If so, it has its name. */
  private nameBuiltin(variable: Variable): boolean {
    const { glsl, target } = this;
    const { deref, mode, qualifiers, type } = variable;
    const vertices = !isPerVertex(variable, target.stage) ? '' : mode === 'shader_in' ? 'gl_in' : 'gl_out';
    if (isBuiltinBlock(variable)) {
      glsl.globals.set(deref, new Expr(vertices, type));
      const steps = accessesOf(variable).flatMap((access) =>
        access.sources().flatMap(({ def }) => (def.op.kind === 'deref' ? stepsOf(def) : [])),
      );
      blockOf(variable)!.members.forEach((member, index) => {
        const isUsed = steps.some(
          (step) => step.op === Op.deref_member && step.imm === index && step.variable === variable,
        );
        if (!isUsed && member.qualifiers.xfbOffset === undefined) return;
        const { name, isPerVertex } = builtinFor(target, member.qualifiers, mode, deref);
        this.builtins.push({
          variable,
          name,
          isPerVertex,
          type: member.type,
          qualifiers: { ...qualifiers, ...member.qualifiers },
        });
      });
      return true;
    }
    if (qualifiers.builtin === undefined) return this.nameFragmentOutput(variable) || this.nameFixedFunction(variable);
    if (deref.firstUse === null && !qualifiers.invariant) return true;
    const builtin = builtinFor(target, qualifiers, mode, deref);
    // WGSL's sample mask is one word, and GLSL's an array of them.
    const isFirstOfArray = builtin.type.kind === 'array' && type.kind !== 'array';
    let expr = isFirstOfArray
      ? new Expr(`${builtin.name}[0]`, childType(builtin.type))
      : new Expr(builtin.name, builtin.type);
    if (vertices !== '') {
      const member = expr;
      expr = new Expr(vertices, type);
      expr.right = member;
    }
    glsl.globals.set(deref, expr);
    this.builtins.push({
      variable,
      name: builtin.name,
      isPerVertex: builtin.isPerVertex,
      type: vertices === '' ? type : childType(type),
      qualifiers,
    });
    return true;
  }

  /** Before `out`, colours go to `gl_FragColor` and `gl_FragData`. */
  private nameFragmentOutput(variable: Variable): boolean {
    const { glsl, target, module } = this;
    const { deref, mode, type, qualifiers } = variable;
    if (mode !== 'shader_out' || target.stage !== 'fragment') return false;
    const isLegacyName = /^gl_(Secondary)?Frag(Color|Data)/.test(variable.name);
    if (!target.isLegacy && !(isLegacyName && !target.es && target.version < 150)) return false;
    const { location = 0, index } = qualifiers;
    const element = withoutArrays(type);
    if (element.base !== 'float' || (type.kind === 'array' && (location > 0 || element.components < 4))) {
      throw target.refusal(`the output '${variable.name}', which is no colour`, deref);
    }
    const outputs = module.entry.interface.filter(
      (other) => other.mode === mode && other.qualifiers.builtin === undefined,
    );
    const isArrayed =
      type.kind === 'array' ||
      outputs.some((other) => other.type.kind === 'array' || (other.qualifiers.location ?? 0) > 0);
    const reachesFurther = deref
      .uses()
      .some(({ user }) => user.op !== Op.deref_array || !user.src(1).isConstant || user.src(1).uintAt() > 0);
    if (location > 0 || (type.kind === 'array' && reachesFurther))
      target.require('110 EXT_draw_buffers', 'several colour outputs', deref);
    // With this extension on, gl_FragColor goes to every colour buffer.
    target.has('EXT_draw_buffers');
    if (index === 1) target.require('EXT_blend_func_extended', 'a second source for blending', deref);
    const name = (index === 1 ? 'gl_SecondaryFrag$EXT' : 'gl_Frag$').replace('$', isArrayed ? 'Data' : 'Color');
    const whole = isArrayed && type.kind !== 'array' ? `${name}[${location}]` : name;
    glsl.globals.set(
      deref,
      new Expr(element.components < 4 ? whole + swizzleLetters(element.components) : whole, type),
    );
    return true;
  }

  /** `gl_ModelViewMatrix` and its kin. Vulkan has none, so there they become ordinary variables. */
  private nameFixedFunction(variable: Variable): boolean {
    const { target } = this;
    const builtin =
      target.vulkan || /Frag(Color|Data)/.test(variable.name) ? null : openglBuiltin(target, variable.name);
    if (builtin === null) return false;
    if (!target.has(builtin.feature)) {
      if (target.es || builtin.feature.desktopStart > target.version)
        target.require(builtin.feature, `the built-in '${builtin.name}'`, variable.deref);
      target.isCompatibility = true;
    }
    this.glsl.types.register(variable.type, true);
    this.glsl.globals.set(variable.deref, new Expr(builtin.name, variable.type));
    const { type, qualifiers } = variable;
    if (isVarying(variable)) this.builtins.push({ variable, name: builtin.name, type, qualifiers, isPerVertex: false });
    return true;
  }

  private nameVariable(variable: Variable): void {
    const { names, globals, types } = this.glsl;
    const { deref, type } = variable;
    const block = blockOf(variable);
    if (block === null) {
      const name = this.interfaceName(this.qualifying.linkName(variable), variable);
      globals.set(deref, new Expr(name, type));
      // OpenGL finds it by name, so the reflection must give the one that is written.
      if (!this.target.vulkan) variable.name = name;
      return;
    }
    const blockName = block.name.replace(/^gl_/, '') || `${variable.name}Block`;
    this.blockNames.set(variable, this.interfaceName(blockName, variable));
    const wanted = block.members.map(({ name }) => name);
    const isShared = this.declared.some((other) => other !== variable && blockOf(other) === block);
    const isAnonymous =
      variable.name === '' &&
      type === block &&
      !isShared &&
      !accessesOf(variable).some((access) => access.sources().some(({ def }) => def === deref));
    if (isAnonymous) globals.set(deref, new Expr('', type));
    types.registerBlock(
      block,
      isAnonymous
        ? wanted.map((name, i) => this.interfaceName(name || `member${i}`, variable))
        : names.members(wanted, true),
    );
  }

  private interfaceName(wanted: string, { deref }: Variable): string {
    const name = this.glsl.names.exact(wanted);
    const isChanged = name !== wanted && !this.target.vulkan && this.module.origin.language === 'glsl';
    if (isChanged)
      this.target.warn(`'${wanted}' cannot keep its name in ${this.target.name}, and becomes '${name}'`, deref);
    return name;
  }

  private layOut(block: StructType, variable: Variable | null): BlockLayout {
    const { target } = this;
    const known = this.layouts.get(block);
    if (known !== undefined) return known;
    const isUniform = variable?.mode === 'ubo' || (variable?.mode === 'push_const' && !target.vulkan);
    const usual: LayoutRule[] = isUniform ? ['std140'] : ['std430', 'std140'];
    const layout = fitBlock(block, usual) ?? (target.vulkan ? fitBlock(block, ['std430', 'scalar']) : null);
    if (layout === null)
      throw target.refusal(`the memory layout of '${variable?.name || block.name}'`, variable?.deref);
    if (!usual.includes(layout.rule)) target.require('EXT_scalar_block_layout', 'this memory layout');
    for (const [struct, gaps] of layout.padding) {
      if (struct !== block || !target.has(ENHANCED_LAYOUTS)) this.glsl.types.padding.set(struct, gaps);
    }
    this.layouts.set(block, layout);
    return layout;
  }

  /** All that stands before the functions, but for the directives and the default precisions. */
  print(): string {
    const { glsl } = this;
    const variables = new Printer(glsl);
    this.printBuiltins(variables);
    let previous: Variable | null = null;
    for (const variable of this.declared.toSorted((a, b) => groupOf(a) - groupOf(b))) {
      const isApart =
        previous === null || groupOf(previous) !== groupOf(variable) || blockOf(previous) || blockOf(variable);
      if (isApart) variables.gap();
      this.printVariable(variables, variable);
      previous = variable;
    }
    const out = new Printer(glsl);
    this.printSpecializations(out);
    this.printModes(out);
    this.printTypes(out);
    if (variables.text !== '') out.gap();
    return out.text + variables.text;
  }

  private printSpecializations(out: Printer): void {
    const { glsl, target, module } = this;
    const values = module.specializations.start.instructions();
    const ids = new Set(values.map(({ attrs }) => attrs.specId));
    const varying = new Set<Instr>();
    for (const value of values) {
      let head = 'const ';
      let expr: Expr;
      if (value.op !== Op.spec_constant) {
        expr = glsl.operation(value);
        if (expr.type !== value.type) expr = glsl.cast(expr, value.type);
      } else {
        if (value.arity === 0 && !target.vulkan)
          throw module.error(`'${value.name}' has no default: give it a value with --constant`, value);
        const initial = value.arity === 0 ? module.zero(value.type) : value.src(0);
        expr = glsl.read(initial, initial.type.components, value.type);
        if (target.vulkan && (initial.isConstant || value.attrs.specId !== undefined)) {
          let { specId = 0 } = value.attrs;
          if (value.attrs.specId === undefined) while (ids.has(specId)) specId++;
          ids.add(specId);
          value.attrs = { ...value.attrs, specId };
          expr = glsl.scalar(evaluateSpecialization(initial).constant[0], value.type, false);
          head = `${layoutText(glsl, [['constant_id', specId]])}const `;
        }
      }
      // Vulkan computes only with integers and booleans when it makes a pipeline; the rest waits until the shader runs.
      const waits = value.op !== Op.spec_constant && !CONSTANT_OPERATIONS.test(value.op.name);
      if (
        target.vulkan &&
        !head.startsWith('layout') &&
        (waits || value.sources().some(({ def }) => varying.has(def)))
      ) {
        varying.add(value);
        head = '';
      }
      out.line(
        `${head}${glsl.types.declare(value.type, glsl.global(value).text)}${glsl.space}=${glsl.space}${expr.text};`,
      );
    }
  }

  private printModes(out: Printer): void {
    const { glsl, target } = this;
    const { entry } = this.module;
    const subjects = modeQualifiers(target, entry);
    const sizes = (entry.workgroupSize ?? []).flatMap((size, i): [string, number][] => {
      const name = `local_size_${'xyz'[i]}`;
      const fixed = Number(evaluateSpecialization(size).constant[0]);
      const plain: [string, number][] = i === 0 || fixed !== 1 ? [[name, fixed]] : [];
      if (size.isConstant || !target.vulkan) return plain;
      const id = size.op === Op.spec_constant ? size.attrs.specId : undefined;
      if (id === undefined)
        throw target.refusal(
          'a workgroup size that is computed from other constants',
          size,
          ': fix them with --constant',
        );
      return [...plain, [`${name}_id`, id]];
    });
    const { viewCount } = this.module.origin;
    if (viewCount !== undefined && !target.vulkan) {
      target.require('OVR_multiview', 'several views');
      sizes.push(['num_views', viewCount]);
    }
    if (sizes.length > 0) subjects.set('in', [...sizes, ...(subjects.get('in') ?? [])]);
    for (const [subject, qualifiers] of subjects) out.line(`${layoutText(glsl, qualifiers)}${subject};`);
  }

  private printTypes(out: Printer): void {
    const { glsl } = this;
    const { structs, references } = glsl.types;
    for (const { type, name } of references.values()) {
      this.layOut(type, null);
      out.line(`layout(buffer_reference)${glsl.space}buffer ${name};`);
    }
    for (const { type, name, memberNames } of structs) {
      out.gap();
      out.open(`struct ${name}`);
      this.printMembers(out, type, memberNames, () => '');
      out.close(';');
    }
    for (const { type, name, memberNames } of references.values()) {
      const { rule } = this.layOut(type, null);
      out.gap();
      out.open(`${layoutText(glsl, [['buffer_reference'], ['buffer_reference_align', 4], [rule]])}buffer ${name}`);
      this.printMembers(out, type, memberNames, (index) => this.bufferMemberHead(type, index));
      out.close(';');
    }
  }

  private printMembers(out: Printer, struct: StructType, names: string[], headOf: (index: number) => string): void {
    const { types } = this.glsl;
    for (let index = 0; index <= struct.members.length; index++) {
      for (const { type, name } of types.fillers(struct, index)) out.line(`${types.declare(type, name)};`);
      const member = struct.members[index];
      if (member === undefined) break;
      const type = declaredType(member);
      out.declare(headOf(index) + types.specifier(type, member.qualifiers.precision), names[index] + types.sizes(type));
    }
  }

  private bufferMemberHead(block: StructType, index: number): string {
    const member = block.members[index];
    const isMoved = this.layouts.get(block)!.padding.get(block)?.has(index) && !this.glsl.types.padding.has(block);
    const layout: [string, number?][] = [];
    if (isMoved) layout.push(['offset', member.offset]);
    if (hasRowMajor(member)) layout.push(['row_major']);
    return layoutText(this.glsl, layout) + this.qualifying.memory(member.qualifiers);
  }

  private printVariable(out: Printer, variable: Variable): void {
    const { glsl, target, qualifying } = this;
    const { deref, type, qualifiers, initializer, mode } = variable;
    const name = glsl.global(deref).text;
    const block = blockOf(variable);
    if (block === null) {
      const value = initializer === null ? '' : `${glsl.space}=${glsl.space}${this.initial(initializer, type).text}`;
      if (initializer !== null && mode === 'uniform')
        target.require('120', `the initial value of the uniform '${name}'`, deref);
      const declared = qualifying.declaredType(variable);
      const head = qualifying.head(variable, []) + glsl.types.specifier(declared, qualifiers.precision, deref);
      out.declare(head, name + glsl.types.sizes(declared) + value);
      return;
    }
    if (holdsCounters(variable, target)) {
      target.require('420 310es ARB_shader_atomic_counters', 'atomic counters', deref);
      block.members.forEach(({ offset, type: counters }, index) => {
        const layout = layoutText(glsl, [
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
      qualifying.head(variable, isBuffer(variable) ? [[this.layouts.get(block)!.rule]] : []) +
        this.blockNames.get(variable),
    );
    this.printMembers(out, block, memberNames, (index) =>
      isBuffer(variable)
        ? this.bufferMemberHead(block, index)
        : qualifying.varyingMemberHead(variable, block.members[index]),
    );
    out.close(`${name === '' ? '' : glsl.space + name + glsl.types.sizes(qualifying.declaredType(variable))};`);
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
      if (type.kind === 'struct')
        parts.push(...glsl.types.fillers(type, index).map((filler) => this.initial('zero', filler.type)));
      if (index === childCount(type)) break;
      const part = type.kind === 'struct' ? declaredType(type.members[index]) : type.element;
      parts.push(this.initial(Array.isArray(initializer) ? initializer[index] : initializer, part));
    }
    return glsl.call(glsl.typeName(type), parts, type);
  }

  /** Declares again the built-ins that are sized, invariant or captured. */
  private printBuiltins(out: Printer): void {
    const { glsl, target, qualifying } = this;
    const isSized = ({ type, name }: BuiltinUse): boolean => type.kind === 'array' && /Distance|TexCoord/.test(name);
    for (const mode of ['shader_in', 'shader_out', 'system_value']) {
      const all = this.builtins.filter(({ variable }) => variable.mode === mode);
      const members = all.filter((use) => use.isPerVertex);
      const isArrayed = members.some(({ variable }) => isPerVertex(variable, target.stage));
      const needsBlock = members.some(
        (use) => use.qualifiers.xfbOffset !== undefined || (isArrayed && (isSized(use) || use.qualifiers.invariant)),
      );
      if (needsBlock) {
        const { variable, qualifiers } = members.find((use) => use.qualifiers.xfbOffset !== undefined) ?? members[0];
        out.open(
          `${layoutText(glsl, qualifying.capture({ ...qualifiers, xfbOffset: undefined }))}${mode === 'shader_in' ? 'in' : 'out'} gl_PerVertex`,
        );
        for (const {
          name,
          type,
          qualifiers: { xfbOffset, invariant },
        } of members) {
          out.line(
            `${layoutText(glsl, qualifying.capture({ xfbOffset }))}${invariant ? 'invariant ' : ''}${glsl.types.declare(type, name)};`,
          );
        }
        out.close(isArrayed ? `${glsl.space}${glsl.global(variable.deref).text}[];` : ';');
      }
      for (const use of all) {
        if (needsBlock && use.isPerVertex) continue;
        const { name, type, qualifiers, variable } = use;
        if (isSized(use)) out.line(`${qualifying.storage(variable)}${glsl.types.declare(type, name)};`);
        if (qualifiers.originUpperLeft && !target.vulkan) {
          target.require('150 ARB_fragment_coord_conventions', "'origin_upper_left'", variable.deref);
          out.line(`${layoutText(glsl, [['origin_upper_left']])}in vec4 ${name};`);
        }
        if (qualifiers.invariant && mode === 'shader_out') out.line(`invariant ${name};`);
      }
    }
  }
}
