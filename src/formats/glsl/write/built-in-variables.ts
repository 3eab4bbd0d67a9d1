/** The variables of a module that the target has built in, and the few that must be declared again. */
import { isPerVertex } from '../../../analysis/io-slots.ts';
import type { Qualifiers } from '../../../ir/attributes.ts';
import type { Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { childType, type Type, withoutArrays } from '../../../ir/types.ts';
import { accessesOf, stepsOf } from '../../../passes/lower/derefs.ts';
import { swizzleLetters } from '../../source/rebuild/expressions.ts';
import type { Printer } from '../../source/rebuild/printer.ts';
import { Expr } from '../../source/rebuild/syntax.ts';
import { builtinFor, openglBuiltin } from './built-ins.ts';
import type { GlslDialect } from './dialect.ts';
import { blockOf, isVarying, layoutText, type Qualifying } from './qualifiers.ts';
import type { Target } from './target.ts';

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

  /** Declares again the built-ins that are sized, invariant or captured. */
  print(out: Printer): void {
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
