/** Chooses among overloads, and types calls. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { type Type, VOID, withoutArrays } from '../../../../ir/types.ts';
import type { Note } from '../../../source/reporter.ts';
import { builtinOverloads } from '../builtins/functions.ts';
import { isTextureFunction } from '../builtins/textures.ts';
import { type Dialect, feature } from '../dialect.ts';
import { Tok, type Word } from '../preprocess/tokens.ts';
import {
  Fact,
  gathering,
  Is,
  Kind,
  type Node,
  operation,
  type Parameter,
  Passing,
  Precision,
  qualifiersOf,
  type Signature,
} from '../tree.ts';
import {
  contains,
  conversionCost,
  isOpaque,
  isStorageImage,
  isUnsized,
  NO_CONVERSION,
  typeName,
  typeNamed,
} from '../types.ts';
import { checkReadable, markWritten, named, swizzleOf } from './access.ts';
import { sameParameters } from './functions.ts';
import { failUndeclared, functionNamed } from './names.ts';
import { binaryOperation, converted } from './operators.ts';
import type { Parser } from './parser.ts';
import { qualifierName } from './qualifiers.ts';
import { callSubroutine } from './subroutines.ts';

const BEST_MATCH = feature('400 ARB_gpu_shader5 ARB_gpu_shader_fp64 EXT_shader_implicit_conversions');
const FIXED_TRANSFORM = feature('@vert 110-140');
const SHOWN_OVERLOADS = 4;
const NO_SIGNATURES: Signature[] = [];

export function call(p: Parser, word: Word, span: Span, args: Node[]): Node {
  const { definition, text } = word;
  const declared = functionNamed(p, word);
  if (declared === null && definition !== null && p.dialect.version !== 110) {
    if (definition.is & Is.Subroutine) return callSubroutine(p, named(p, word, span), span, args);
    p.fail(span, `'${text}' is a ${definition.kind} here, not a function`);
  }
  const own = declared === null ? NO_SIGNATURES : declared.particulars.overloads;
  if (p.preludeEnd !== 0) settleChannels(p, word, own, args);
  let signature = exactMatch(p.dialect, own, args);
  if (signature === null) {
    const builtins = builtinOverloads(word, args);
    signature = exactMatch(p.dialect, builtins, args) ?? bestMatch(p, span, [...own, ...builtins], args);
    if (signature === null && text === 'ftransform' && args.length === 0) return fixedTransform(p, span);
    signature ??= failToMatch(p, word, span, [...own, ...builtins], args);
    if (own.length > 0 && signature.builtin !== null && !p.dialect.since(130, 100))
      p.tolerate(span, `in ${p.dialect.name} the shader's '${text}' hides the built-in one`);
  }
  return callOf(p, signature, span, args);
}

/** Shadertoy declares a channel by what is bound to it. Here its first use tells whether that is a cube map. */
function settleChannels(p: Parser, word: Word, own: Signature[], args: Node[]): void {
  const fits = (): boolean => exactMatch(p.dialect, [...own, ...builtinOverloads(word, args)], args) !== null;
  for (const arg of args) {
    const channel = arg.definition;
    if (arg.kind !== Kind.Variable || arg.type.kind !== 'image' || !p.isInPrelude(channel)) continue;
    if (channel.particulars.isRedeclared) continue;
    channel.particulars.isRedeclared = true;
    if (fits()) continue;
    arg.type = typeNamed('samplerCube');
    if (fits()) channel.type = arg.type;
    else arg.type = channel.type;
  }
}

export function isAvailable(dialect: Dialect, { features }: Signature): boolean {
  for (let i = 0; i < features.length; i++) if (!dialect.has(features[i])) return false;
  return true;
}

function exactMatch(dialect: Dialect, overloads: readonly Signature[], args: Node[]): Signature | null {
  for (let index = 0; index < overloads.length; index++) {
    const signature = overloads[index];
    const { parameters } = signature;
    if (parameters.length !== args.length) continue;
    let i = 0;
    while (i < args.length && parameters[i].type === args[i].type) i++;
    if (i === args.length && isAvailable(dialect, signature)) return signature;
  }
  return null;
}

function costOf(dialect: Dialect, { type, passing }: Parameter, given: Type): number {
  const inward = conversionCost(dialect, given, type);
  if (passing === Passing.Out) return conversionCost(dialect, type, given);
  return inward === 0 || (passing & Passing.In && passing !== Passing.InOut) ? inward : NO_CONVERSION;
}

function costsOf(dialect: Dialect, { parameters }: Signature, args: Node[]): number[] {
  if (parameters.length !== args.length) return [NO_CONVERSION];
  return parameters.map((parameter, i) => costOf(dialect, parameter, args[i].type));
}

/** The overload that no other beats on any argument. */
export function bestMatch(p: Parser, span: Span, overloads: Signature[], args: Node[]): Signature | null {
  const { dialect } = p;
  const viable = overloads
    .filter((signature) => signature.parameters.length === args.length && isAvailable(dialect, signature))
    .map((signature) => ({ signature, costs: costsOf(dialect, signature, args) }))
    .filter(({ costs }) => !costs.includes(NO_CONVERSION));
  if (viable.length <= 1) return viable[0]?.signature ?? null;
  const best = viable.find(({ costs }) => viable.every((other) => costs.every((cost, i) => cost <= other.costs[i])));
  const mayRank = dialect.has(BEST_MATCH) || viable.some(({ signature }) => signature.builtin !== null);
  const isTied = ({ signature, costs }: (typeof viable)[0]): boolean =>
    costs.join() === best!.costs.join() && !sameParameters(signature, best!.signature);
  if (best !== undefined && (mayRank || best.costs.every((cost) => cost === 0)) && !viable.some(isTied))
    return best.signature;
  const notes = viable.slice(0, SHOWN_OVERLOADS).map(({ signature }) => candidate(signature));
  return p.fail(span, `the call '${describeCall(overloads[0].name, args)}' fits more than one overload`, notes);
}

function describeCall(name: string, args: Node[]): string {
  return `${name}(${args.map(({ type }) => typeName(type)).join(', ')})`;
}

function describeSignature({ returnType, name, parameters }: Signature): string {
  const direction = (passing: Passing): string =>
    passing === Passing.Out ? 'out ' : passing === Passing.InOut ? 'inout ' : '';
  return `${typeName(returnType)} ${name}(${parameters.map(({ type, passing }) => direction(passing) + typeName(type)).join(', ')})`;
}

function candidate(signature: Signature): Note {
  return { span: signature.span, message: `there is ${describeSignature(signature)}` };
}

export function failToMatch(p: Parser, word: Word, span: Span, overloads: Signature[], args: Node[]): never {
  const { dialect } = p;
  const { text } = word;
  const available = overloads.filter((signature) => isAvailable(dialect, signature));
  const elsewhere = overloads.find((signature) => costsOf(dialect, signature, args).every((cost) => cost === 0));
  const lacking = (elsewhere ?? (available.length === 0 ? overloads[0] : undefined))?.features.find(
    (needs) => !dialect.has(needs),
  );
  if (lacking !== undefined) p.fail(span, `'${describeCall(text, args)}' ${dialect.whyNot(lacking)}`);
  if (overloads.length === 0 && !isTextureFunction(text)) failUndeclared(p, word, span, 'function');
  if (word.isDoubtful) p.reporter.abandon();
  const distance = ({ parameters }: Signature): number =>
    args.reduce(
      (sum, { type }, i) => {
        const wanted = parameters[i]?.type ?? VOID;
        return sum + Number(wanted !== type) + Number(wanted.base !== type.base) + Number(wanted.shape !== type.shape);
      },
      4 * Math.abs(parameters.length - args.length),
    );
  const nearest = available.sort((a, b) => distance(a) - distance(b)).slice(0, SHOWN_OVERLOADS);
  return p.fail(
    span,
    `no overload fits '${describeCall(text, args)}'`,
    nearest.map((signature) => candidate(signature)),
  );
}

export function callOf(p: Parser, signature: Signature, span: Span, args: Node[]): Node {
  const { builtin, parameters, returnType } = signature;
  if (args.length > 0 && parameters[0].passing === Passing.InPlace && signature.name.startsWith('interpolateAt')) {
    const whole = interpolatedWhole(p, signature, span, args);
    if (whole !== null) return whole;
  }
  for (let i = 0; i < args.length; i++) {
    const parameter = parameters[i];
    if (parameter.passing !== Passing.In || parameter.type.shape === 0) checkArgument(p, signature, parameter, args[i]);
    if (p.hasWriteOnlyMemory && parameter.passing !== Passing.Out) checkReadable(p, args[i], builtin?.compute != null);
    if (parameter.passing & Passing.In) args[i] = converted(args[i], parameter.type);
  }
  const node = gathering(Kind.Call, returnType, span, args);
  node.data = signature;
  if (builtin === null) {
    node.facts |= Fact.Varies | Fact.HasEffects;
    node.precision = signature.precision;
    if (p.deadBranches > 0) node.detail = 1;
    p.fn?.calls.push(node);
    if (signature.body === null) p.mayRecurse = true;
    return node;
  }
  node.facts |= builtin.compute === null ? Fact.Varies | Fact.HasEffects : Fact.CallsBuiltin;
  if (builtin.emit !== null && node.facts & Fact.Specialized) node.facts |= Fact.Varies;
  if (signature.precision !== Precision.None) node.precision = signature.precision;
  else if (args.length > 0 && args[0].type.kind === 'image') node.precision = args[0].precision;
  builtin.check?.(p, node);
  return node;
}

function checkArgument(p: Parser, signature: Signature, { passing, is }: Parameter, arg: Node): void {
  if (passing & Passing.Out) markWritten(p, arg);
  if (passing & Passing.Constant && !arg.isKnown)
    p.fail(arg.span, `this argument of '${signature.name}' must be constant`);
  if (arg.type.shape !== 0) return;
  if (contains(arg.type, isUnsized)) p.fail(arg.span, 'an array without a size cannot be an argument');
  if (arg.kind === Kind.Construct && isOpaque(arg.type) && signature.builtin === null) {
    p.fail(arg.span, 'a texture and a sampler can be combined only in the call that samples them');
  }
  const dropped = isStorageImage(withoutArrays(arg.type)) ? qualifiersOf(arg) & Is.Memory & ~is : 0;
  if (dropped === 0) return;
  const message = `this image is '${qualifierName(dropped)}', and the parameter of '${signature.name}' is not`;
  if (dropped !== Is.Restrict) p.error(arg.span, message);
  else if (!p.dialect.since(430, 310)) p.tolerate(arg.span, message);
}

/** `interpolateAt...(v.xy)` is `interpolateAt...(v).xy`, and likewise for an index into a vector. */
function interpolatedWhole(p: Parser, { name }: Signature, span: Span, [part, ...rest]: Node[]): Node | null {
  if (part.kind !== Kind.Swizzle && !(part.kind === Kind.Index && part.a.type.columns === 1)) return null;
  if (part.kind === Kind.Swizzle && !p.dialect.since(440))
    p.error(part.span, 'before GLSL 4.40 a swizzle cannot be interpolated');
  const whole = call(p, p.intern(name), span, [part.a, ...rest]);
  return part.kind === Kind.Swizzle
    ? swizzleOf(whole, part.detail, span)
    : operation(Kind.Index, part.type, span, 0, whole, part.b);
}

function fixedTransform(p: Parser, span: Span): Node {
  if (!p.dialect.has(FIXED_TRANSFORM)) p.fail(span, `'ftransform' ${p.dialect.whyNot(FIXED_TRANSFORM)}`);
  const [matrix, vertex] = ['gl_ModelViewProjectionMatrix', 'gl_Vertex'].map((name) => named(p, p.intern(name), span));
  return binaryOperation(p, Tok.Times, span, matrix, vertex);
}

/** `nonuniformEXT(x)`. Around a resource, it is the indices that it speaks of. */
export function nonUniform(p: Parser, span: Span, args: Node[]): Node {
  if (args.length !== 1) p.fail(span, "'nonuniformEXT' takes one argument");
  const mark = (node: Node): void => {
    node.facts |= Fact.NonUniform;
    if (node.type.shape !== 0) return;
    if (node.kind === Kind.Construct) node.list.forEach(mark);
    if (node.kind === Kind.Index) [node.a, node.b].forEach(mark);
  };
  mark(args[0]);
  return args[0];
}
