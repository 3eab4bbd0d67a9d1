/** The variables of a module that the target has built in, and the few that must be declared again. */
import { isPerVertex } from '../../../analysis/io-slots.ts';
import type { Qualifiers } from '../../../ir/attributes.ts';
import type { Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { arrayType, childType, type Type, withoutArrays } from '../../../ir/types.ts';
import { accessesOf, stepsOf } from '../../../passes/lower/derefs.ts';
import { swizzleLetters } from '../../source/rebuild/expressions.ts';
import type { Printer } from '../../source/rebuild/printer.ts';
import { Expr } from '../../source/rebuild/syntax.ts';
import { type BuiltinVariable, builtinVariables, MAX_BUILTIN_LENGTH } from '../read/builtins/variables.ts';
import { Precision } from '../read/tree.ts';
import { builtinFor, openglBuiltin } from './built-ins.ts';
import type { GlslDialect } from './dialect.ts';
import { blockOf, layoutText, type Qualifying } from './qualifiers.ts';
import type { Target } from './target.ts';

function isBuiltinBlock(variable: Variable): boolean {
  return blockOf(variable)?.members.some(({ qualifiers }) => qualifiers.builtin !== undefined) ?? false;
}

const SIZED_BY_THE_SHADER = /Distance|TexCoord/;

/** A built-in that may have to be declared again, to size it or to qualify it. */
interface BuiltinUse {
  readonly variable: Variable;
  readonly name: string;
  readonly type: Type;
  readonly qualifiers: Qualifiers;
  readonly isPerVertex: boolean;
}

export class BuiltinVariables {
  private readonly module: Module;
  private readonly target: Target;
  private readonly builtins: BuiltinUse[] = [];

  constructor(
    private readonly glsl: GlslDialect,
    private readonly qualifying: Qualifying,
  ) {
    this.target = glsl.target;
    this.module = glsl.target.module;
  }

  /** Whether the variable is built into the target. If so, it has its name. */
  name(variable: Variable): boolean {
    const { glsl, target } = this;
    const { deref, mode, qualifiers } = variable;
    if (isBuiltinBlock(variable)) {
      glsl.nameGlobal(deref, this.verticesOf(variable));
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
    const isMentioned = deref.firstUse !== null || qualifiers.invariant || qualifiers.xfbOffset !== undefined;
    if (isMentioned) this.adopt(variable, builtinFor(target, qualifiers, mode, deref));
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
    if (location >= MAX_BUILTIN_LENGTH) throw target.refusal(`more than ${MAX_BUILTIN_LENGTH} colour outputs`, deref);
    const outputs = module.entry.interface.filter(
      (other) => other.mode === mode && other.qualifiers.builtin === undefined,
    );
    const isArrayed =
      type.kind === 'array' ||
      outputs.some((other) => other.type.kind === 'array' || (other.qualifiers.location ?? 0) > 0);
    const reachesFurther = deref
      .uses()
      .some(({ user }) => user.op !== Op.deref_array || !user.src(1).isConstant || user.src(1).uintAt() > 0);
    if (location > 0 || (type.kind === 'array' && reachesFurther)) {
      target.require('110 EXT_draw_buffers', 'several colour outputs', deref);
    }

    if (index === 1 && location > 0) throw target.refusal('a second source for any but the first colour', deref);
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
      if (target.es || builtin.feature.desktopStart > target.version) {
        target.require(builtin.feature, `the built-in '${builtin.name}'`, variable.deref);
      }
      target.isCompatibility = true;
    }
    this.glsl.types.register(variable.type, true);
    this.adopt(variable, {
      ...builtin,
      type: this.verticesOf(variable) === '' ? variable.type : childType(variable.type),
    });
    return true;
  }

  private adopt(variable: Variable, builtin: BuiltinVariable): void {
    const { type, qualifiers, deref } = variable;
    const vertices = this.verticesOf(variable);
    const own = vertices === '' ? type : childType(type);
    // WGSL's sample mask is one word, and GLSL's an array of them.
    const isFirstOfArray = builtin.type.kind === 'array' && own.kind !== 'array';
    let expr = isFirstOfArray
      ? new Expr(`${builtin.name}[0]`, childType(builtin.type))
      : new Expr(builtin.name, builtin.type);
    if (vertices !== '') {
      const member = expr;
      expr = new Expr(vertices, type);
      expr.right = member;
    }
    this.glsl.globals.set(deref, expr);
    // The language decides the precision of a built-in, and it is lower for gl_FragCoord in ES 1.00.
    const isMedium =
      builtin.precision === Precision.Medium || (builtin.name === 'gl_FragCoord' && this.target.version === 100);
    if (isMedium && this.target.es && variable.mode === 'system_value') qualifiers.precision = 'mediump';
    this.builtins.push({
      variable,
      name: builtin.name,
      isPerVertex: builtin.isPerVertex || vertices !== '',
      type: own,
      qualifiers,
    });
  }

  private verticesOf(variable: Variable): string {
    return !isPerVertex(variable, this.target.stage) ? '' : variable.mode === 'shader_in' ? 'gl_in' : 'gl_out';
  }

  /** Declares again the built-ins that are sized, qualified or captured. */
  print(out: Printer): void {
    const inBlocks = [...this.printBlock(out, 'in'), ...this.printBlock(out, 'out')];
    const { glsl, target, qualifying } = this;
    for (const use of this.builtins) {
      const { name, type, qualifiers, variable } = use;
      if (inBlocks.includes(use) || this.verticesOf(variable) !== '') continue;
      const interpolation = name.endsWith('Color') ? qualifying.interpolation(variable, use) : '';
      if (interpolation !== '' || (type.kind === 'array' && SIZED_BY_THE_SHADER.test(name))) {
        out.line(`${interpolation}${qualifying.storage(variable)}${glsl.types.declare(type, name)};`);
      }
      if (qualifiers.originUpperLeft && !target.vulkan) {
        target.require('150 ARB_fragment_coord_conventions', "'origin_upper_left'", variable.deref);
        out.line(`${layoutText(this.target, [['origin_upper_left']])}in vec4 ${name};`);
      }
      if (qualifiers.invariant && variable.mode === 'shader_out' && interpolation === '') {
        out.line(`invariant ${name};`);
      }
    }
  }

  /** Prints gl_PerVertex as the source had it, or where nothing else can say what is needed. Returns what it holds. */
  private printBlock(out: Printer, direction: 'in' | 'out'): BuiltinUse[] {
    const { glsl, target, qualifying } = this;
    const { origin } = this.module;
    const uses = this.builtins.filter((use) => use.isPerVertex && use.variable.mode === `shader_${direction}`);
    const isArrayed = direction === 'in' || target.stage === 'tess_control';
    const captured = uses.find(({ qualifiers }) => qualifiers.xfbOffset !== undefined);
    const listed = (origin.perVertex ?? []).filter((entry) => entry.startsWith(direction));
    const needsSize = (use: BuiltinUse): boolean => use.type.kind === 'array' && origin.language !== 'glsl';
    const isNeeded =
      captured !== undefined || (isArrayed && uses.some((use) => needsSize(use) || use.qualifiers.invariant));
    const isKept = listed.length > 0 && !target.vulkan && target.has('150 320es EXT_shader_io_blocks');
    if (target.stage === 'fragment' || !(isNeeded || (listed.length > 0 && (isKept || isArrayed)))) return [];

    const members = new Map<string, Pick<BuiltinUse, 'type' | 'qualifiers'>>();
    for (const entry of isKept ? listed : []) {
      const [, name, length] = /(gl_\w+)(?:\[(\d*))?/.exec(entry)!;
      const declarations = builtinVariables().get(name)!;
      // One that is not used needs no extension, and no refusal.
      if (!declarations.some(({ feature }) => target.language.hasInSomeStage(feature))) continue;
      const [{ type }] = declarations;
      members.set(name, {
        type: type.kind === 'array' ? arrayType(type.element, Number(length)) : type,
        qualifiers: {},
      });
    }
    for (const use of uses) members.set(use.name, use);
    if (members.size === 0) return [];
    const buffer = qualifying.capture({ ...(captured ?? uses[0])?.qualifiers, xfbOffset: undefined });
    out.open(`${layoutText(this.target, buffer)}${direction} gl_PerVertex`);
    for (const [name, { type, qualifiers }] of members) {
      const layout = layoutText(this.target, qualifying.capture({ xfbOffset: qualifiers.xfbOffset }));
      const words = (qualifiers.invariant ? 'invariant ' : '') + (qualifiers.flat ? 'flat ' : '');
      out.line(`${layout}${words}${glsl.types.declare(type, name)};`);
    }
    out.close(isArrayed ? ` gl_${direction}[];` : ';');
    return uses;
  }
}
