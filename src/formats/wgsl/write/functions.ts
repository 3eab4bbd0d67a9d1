/** Prints functions. An entry point takes its inputs as parameters, and returns its outputs. */
import type { Stage } from '../../../ir/attributes.ts';
import type { EntryPoint, Func, Variable } from '../../../ir/module.ts';
import { VOID } from '../../../ir/types.ts';
import { builtinName } from '../../../passes/webgpu/builtins.ts';
import { type Outputs, type RebuiltFunction, rebuildFunction } from '../../source/rebuild/function.ts';
import { type Statement, simple } from '../../source/rebuild/statements.ts';
import type { Wgsl } from './dialect.ts';
import { isPointer } from './parameters.ts';
import type { WgslPrinter } from './printer.ts';
import { type Field, fieldText } from './types.ts';

/** A longer signature gets a line for each parameter. */
const LONGEST_SIGNATURE = 100;

const isOutput = ({ mode }: Variable): boolean => mode === 'shader_out';

export class Functions {
  /** The variables that each function's text names, with those of its callees. */
  private readonly used = new Map<Func, Set<Variable>>();
  private readonly outputStructs = new Map<EntryPoint, string>();

  constructor(
    private readonly wgsl: Wgsl,
    private readonly printer: WgslPrinter,
  ) {
    for (const entry of wgsl.module.entryPoints) {
      const outputs = entry.interface.filter(isOutput);
      // A plain result can be neither an array nor a blend source.
      const fitsResult =
        outputs.length === 1 && outputs[0].type.kind === 'numeric' && outputs[0].qualifiers.index === undefined;
      if (outputs.length === 0 || fitsResult) continue;
      this.outputStructs.set(entry, wgsl.names.global(entry.stage === 'vertex' ? 'VertexOutput' : 'FragmentOutput'));
    }
  }

  function(fn: Func): void {
    const { wgsl, printer } = this;
    const { params, returnType, body } = this.rebuild(fn);
    const fields = params.map(({ param, name }) => {
      const type = wgsl.typeName(param.type);
      return { attributes: '', name, type: isPointer(param) ? `ptr<function, ${type}>` : type };
    });
    printer.gap();
    this.print(fn, fields, returnType === VOID ? '' : wgsl.typeName(returnType), body);
  }

  entryPoint(entry: EntryPoint): void {
    const { wgsl, printer } = this;
    const { fn, stage } = entry;
    const inputs = entry.interface.filter((variable) => !isOutput(variable));
    const params = inputs.map((input) => {
      const isHidden = !wgsl.names.isFree(input.name) && input.name !== '';
      return this.field(entry, input, wgsl.names.kept(isHidden ? `${input.name}_in` : input.name || 'input'));
    });
    for (const [i, { deref }] of inputs.entries()) wgsl.nameGlobal(deref, params[i].name);

    const outputs = entry.interface.filter(isOutput);
    const result = outputs.length === 0 ? null : this.result(entry, outputs);
    const { body } = this.rebuild(
      fn,
      result && { variables: outputs, name: result.name, declaration: `var ${result.name}: ${result.type}` },
    );
    body.unshift(...this.mentionsOfUnused(entry));
    for (const { name } of result === null ? params : [...params, result]) wgsl.names.release(name);
    wgsl.names.leaveFunction();

    printer.gap();
    printer.line(`@${stage}${this.workgroupSize(entry)}`);
    this.print(fn, params, result === null ? '' : result.attributes + result.type, body);
  }

  private rebuild(fn: Func, outputs: Outputs | null = null): RebuiltFunction {
    const { wgsl } = this;
    wgsl.mentioned = new Set();
    const rebuilt = rebuildFunction(fn, wgsl, outputs);
    const used = new Set<Variable>();
    for (const thing of wgsl.mentioned) {
      for (const variable of this.used.get(thing as Func) ?? [thing as Variable]) used.add(variable);
    }
    this.used.set(fn, used);
    return rebuilt;
  }

  private print(fn: Func, params: Field[], result: string, body: Statement[]): void {
    const { wgsl, printer } = this;
    const texts = params.map(fieldText);
    const signature = (list: string): string => `fn ${wgsl.functionNames.get(fn)}(${list})${result && ` -> ${result}`}`;
    const head = signature(texts.join(', '));
    const fits = wgsl.minify || head.length <= LONGEST_SIGNATURE;
    printer.block(fits ? head : signature(`\n${texts.map((text) => `  ${text},\n`).join('')}`), body);
  }

  private workgroupSize({ workgroupSize, stage }: EntryPoint): string {
    if (stage !== 'compute') return '';
    const { wgsl } = this;
    const sizes = [...(workgroupSize ?? [])];
    const invocations = sizes.reduce((product, size) => product * (size.isConstant ? size.uintAt() : 1), 1);
    if (invocations >= 2 ** 31) throw wgsl.module.error(`WGSL has no workgroups of ${invocations} invocations`);
    while (sizes.length > 1 && sizes.at(-1)!.isConstant && sizes.at(-1)!.uintAt() === 1) sizes.pop();
    const type = sizes.find(({ isConstant }) => !isConstant)?.type;
    const texts = sizes.map((size) => (size.isConstant ? size.uintAt() : wgsl.read(size, 1, type!).text));
    return ` @workgroup_size(${texts.join(', ') || 1})`;
  }

  /** The variable that holds the outputs: the only one, or a struct of them all, which is printed here. */
  private result(entry: EntryPoint, outputs: Variable[]): Field {
    const { wgsl } = this;
    const struct = this.outputStructs.get(entry);
    const name = wgsl.names.local(struct === undefined ? outputs[0].name || 'output' : 'output');
    if (struct === undefined) {
      wgsl.nameGlobal(outputs[0].deref, name);
      return this.field(entry, outputs[0], name);
    }
    const fields = outputs.map((output) => this.field(entry, output, output.name));
    wgsl.types.nameFields(fields, true);
    for (const [i, { deref }] of outputs.entries()) wgsl.nameGlobal(deref, `${name}.${fields[i].name}`);
    this.printer.struct({ name: struct, fields });
    return { attributes: '', name, type: struct };
  }

  /** Keeps each resource that the source used in the layout that `layout: 'auto'` derives. */
  private mentionsOfUnused({ fn, keptResources }: EntryPoint): Statement[] {
    const { globals } = this.wgsl;
    const unused = [...keptResources].filter((resource) => !this.used.get(fn)!.has(resource));
    return unused.map(({ deref, type }) =>
      simple('call', `_ = ${type.kind === 'struct' ? '&' : ''}${globals.get(deref)!.text}`),
    );
  }

  private field(entry: EntryPoint, variable: Variable, name: string): Field {
    const { wgsl } = this;
    wgsl.span = variable.deref.span;
    const attributes = this.attributesOf(entry, variable).map((attribute) => `@${attribute} `);
    return { attributes: attributes.join(''), name, type: wgsl.typeName(variable.type) };
  }

  private attributesOf(entry: EntryPoint, variable: Variable): string[] {
    const { extensions } = this.wgsl;
    const { builtin, invariant, location = 0, index } = variable.qualifiers;
    if (builtin !== undefined) {
      const name = builtinName(builtin);
      if (name.includes('subgroup')) extensions.add('subgroups');
      if (name === 'clip_distances' || name === 'primitive_index') extensions.add(name);
      return invariant && name === 'position' ? ['invariant', 'builtin(position)'] : [`builtin(${name})`];
    }
    if (isOutput(variable) && location === 0 && entry.interface.some(({ qualifiers }) => qualifiers.index === 1)) {
      extensions.add('dual_source_blending');
      return [`location(${location})`, `blend_src(${index ?? 0})`];
    }
    return [`location(${location})`, ...this.interpolation(entry.stage, variable)];
  }

  private interpolation(stage: Stage, variable: Variable): string[] {
    const { flat, eitherVertex, noPerspective, centroid, sample } = variable.qualifiers;
    if ((stage === 'vertex') !== isOutput(variable) || !(flat || noPerspective || centroid || sample)) return [];
    const kind = flat ? 'flat' : noPerspective ? 'linear' : 'perspective';
    const sampling = flat ? eitherVertex && 'either' : sample ? 'sample' : centroid && 'centroid';
    return [`interpolate(${sampling ? `${kind}, ${sampling}` : kind})`];
  }
}
