/** Names the variables, blocks and specialisations of the module, and fits each buffer to a layout. */
import type { LayoutRule } from '../../../ir/layout.ts';
import type { Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import type { StructType } from '../../../ir/types.ts';
import { accessesOf } from '../../../passes/lower/derefs.ts';
import { ENHANCED_LAYOUTS } from '../read/dialect.ts';
import { type BlockLayout, fitBlock } from './block-layout.ts';
import { BuiltinVariables } from './built-in-variables.ts';
import type { GlslDialect } from './dialect.ts';
import { blockOf, isBuffer, isVarying, Qualifying } from './qualifiers.ts';
import type { Target } from './target.ts';

const PRIVATE_MODES = ['shader_temp', 'constant', 'shared'];

export class Globals {
  private readonly module: Module;
  private readonly target: Target;
  readonly qualifying: Qualifying;
  /** Those that need a declaration. */
  readonly declared: Variable[] = [];
  readonly builtins: BuiltinVariables;
  readonly blockNames = new Map<Variable, string>();
  /** Which of `in`, `out`, `uniform` and `buffer` have a block of each name. */
  private readonly storagesByName = new Map<string, string[]>();
  /** The blocks that are the type of several variables. */
  private readonly sharedBlocks = new Set<StructType | null>();
  private readonly layouts = new Map<StructType, BlockLayout>();

  constructor(private readonly glsl: GlslDialect) {
    this.target = glsl.target;
    this.module = glsl.target.module;
    this.qualifying = new Qualifying(glsl.target);
    this.builtins = new BuiltinVariables(glsl, this.qualifying);
  }

  /** The interface comes first, so that it keeps its names. */
  nameInterface(): void {
    const { glsl, module } = this;
    const own = new Set(module.entry.interface);
    const variables = module.variables.filter((variable) => {
      if (isVarying(variable) || variable.mode === 'system_value') return own.has(variable);
      return !PRIVATE_MODES.includes(variable.mode);
    });
    const plain = variables.filter((variable) => !this.builtins.name(variable));
    const blocks = new Set<StructType | null>();
    for (const variable of plain) {
      this.declared.push(variable);
      const block = blockOf(variable);
      (blocks.has(block) ? this.sharedBlocks : blocks).add(block);
    }
    for (const variable of plain) if (isBuffer(variable)) this.layOut(blockOf(variable)!, variable);
    for (const variable of plain) this.nameVariable(variable);
    for (let value = module.specializations.start.first; value !== null; value = value.next) {
      const name =
        value.op === Op.spec_constant ? glsl.names.exact(value.name || `constant${value.attrs.specId}`) : null;
      if (name !== null) glsl.nameGlobal(value, name);
    }
    for (const variable of plain) {
      for (const { type } of blockOf(variable)?.members ?? [variable]) glsl.types.register(type, true);
    }
    for (const variable of plain) {
      if (glsl.globals.has(variable.deref)) continue;
      const name = glsl.names.global(
        variable.name || this.blockNames.get(variable)!.replace(/^./, (first) => first.toLowerCase()),
      );
      glsl.nameGlobal(variable.deref, name);
    }
  }

  namePrivate(): void {
    const { glsl, module } = this;
    for (let value = module.specializations.start.first; value !== null; value = value.next) {
      if (!glsl.globals.has(value)) glsl.nameGlobal(value, glsl.names.global(value.name || 'derived'));
    }
    for (const variable of module.variables) {
      if (
        !PRIVATE_MODES.includes(variable.mode) ||
        variable.deref.firstUse === null ||
        glsl.globals.has(variable.deref)
      ) {
        continue;
      }
      glsl.types.register(variable.type, false);
      glsl.nameGlobal(variable.deref, glsl.names.global(variable.name || 'table'));
      this.declared.push(variable);
    }
  }

  private nameVariable(variable: Variable): void {
    const { names, types } = this.glsl;
    const { deref, type } = variable;
    const block = blockOf(variable);
    if (block === null) {
      const name = this.interfaceName(this.qualifying.linkName(variable), variable);
      this.glsl.nameGlobal(deref, name);
      // OpenGL finds it by name, so the reflection must give the one that is written.
      if (!this.target.vulkan) variable.name = name;
      return;
    }
    const blockName = block.name.replace(/^gl_/, '') || `${variable.name}Block`;
    // Inputs, outputs, uniforms and buffers each have their own names for blocks.
    const storage = this.qualifying.storage(variable);
    const isFree = this.storagesByName.get(blockName)?.includes(storage) === false;
    const given = isFree ? blockName : this.interfaceName(blockName, variable);
    this.blockNames.set(variable, given);
    this.storagesByName.set(given, [...(this.storagesByName.get(given) ?? []), storage]);
    const wanted = block.members.map(({ name }) => name);
    const isAnonymous =
      variable.name === '' &&
      type === block &&
      !this.sharedBlocks.has(block) &&
      !accessesOf(variable).some((access) => access.sources().some(({ def }) => def === deref));
    if (isAnonymous) this.glsl.nameGlobal(deref, '');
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
    if (isChanged) {
      this.target.module.warn(`'${wanted}' cannot keep its name in ${this.target.name}, and becomes '${name}'`, deref);
    }
    return name;
  }

  /** The rule that a block is declared with, and the padding that it needs then. */
  layOut(block: StructType, variable: Variable | null): BlockLayout {
    const { target } = this;
    const known = this.layouts.get(block);
    if (known !== undefined) return known;
    const isUniform = variable?.mode === 'ubo' || (variable?.mode === 'push_const' && !target.vulkan);
    const usual: LayoutRule[] = isUniform ? ['std140'] : ['std430', 'std140'];
    const layout = fitBlock(block, usual) ?? (target.vulkan ? fitBlock(block, ['std430', 'scalar']) : null);
    if (layout === null) {
      throw target.refusal(`the memory layout of '${variable?.name || block.name}'`, variable?.deref);
    }
    if (!usual.includes(layout.rule)) target.require('EXT_scalar_block_layout', 'this memory layout');
    for (const [struct, gaps] of layout.padding) {
      if (struct !== block || !target.has(ENHANCED_LAYOUTS)) this.glsl.types.padding.set(struct, gaps);
    }
    this.layouts.set(block, layout);
    return layout;
  }
}
