/** Types calls, and checks their arguments. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { F32, holdsUnsizedArray, scalarOf, withoutArrays } from '../../../../ir/types.ts';
import { flushedDenormal } from '../../../../passes/lower/denormals.ts';
import { builtinSignature, type Compute } from '../builtins/define.ts';
import { builtinOverloads } from '../builtins/functions.ts';
import { feature } from '../dialect.ts';
import { Tok } from '../preprocess/tokens.ts';
import type { Word } from '../preprocess/words.ts';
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
  preferringInteger,
  qualifiersOf,
  type Signature,
} from '../tree.ts';
import { isOpaque, isStorageImage, typeNamed } from '../types.ts';
import { named, swizzleOf } from './access.ts';
import { functionNamed } from './names.ts';
import { binaryOperation, converted } from './operators.ts';
import { bestMatch, exactMatch, failToMatch } from './overloads.ts';
import type { Parser } from './parser.ts';
import { checkReadable, markWritten } from './permissions.ts';
import { qualifierName } from './qualifiers.ts';
import { callSubroutine } from './subroutines.ts';

const FIXED_TRANSFORM = feature('@vert 110-140');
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
    if (own.length > 0 && signature.builtin !== null && !p.dialect.since(130, 100)) {
      p.tolerate(span, `in ${p.dialect.name} the shader's '${text}' hides the built-in one`);
    }
    if (p.dialect.version === 120 && signature.builtin !== null && /^(min|max|clamp)$/.test(text)) {
      return callOfNumbers(p, word, signature, span, args);
    }
  }
  return callOf(p, signature, span, args);
}

/** In GLSL 1.20 `min` of integers is a float. Drivers make it an integer, so it is one too where no float can stand. */
function callOfNumbers(p: Parser, word: Word, signature: Signature, span: Span, args: Node[]): Node {
  const integers = args.map(preferringInteger);
  const fits = ({ parameters }: Signature): boolean => integers.every(({ type }, i) => type === parameters[i].type);
  const ofIntegers = builtinOverloads(word, integers).find(fits);
  const node = callOf(p, signature, span, args);
  if (ofIntegers?.returnType.base === 'int') node.c = callOf(p, ofIntegers, span, integers);
  return node;
}

/** Shadertoy declares a channel by what is bound to it. Here its first use tells whether that is a cube map. */
function settleChannels(p: Parser, word: Word, own: readonly Signature[], args: Node[]): void {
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
  if (p.unit.options.flushDenormals && node.isKnown && scalarOf(returnType) === F32 && returnType.columns === 1) {
    node.data = flushing(signature);
  }
  return node;
}

function flushing(signature: Signature): Signature {
  const { name, returnType, parameters, builtin } = signature;
  const compute: Compute = (m, args) => flushedDenormal(m, builtin!.compute!(m, args, signature));
  return builtinSignature(name, returnType, parameters, { ...builtin!, compute });
}

function checkArgument(p: Parser, signature: Signature, { passing, is }: Parameter, arg: Node): void {
  if (passing & Passing.Out) markWritten(p, arg);
  if (passing & Passing.Constant && !arg.isKnown) {
    p.fail(arg.span, `this argument of '${signature.name}' must be constant`);
  }
  if (arg.type.shape !== 0) return;
  if (holdsUnsizedArray(arg.type)) p.fail(arg.span, 'an array without a size cannot be an argument');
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
  if (part.kind === Kind.Swizzle && !p.dialect.since(440)) {
    p.error(part.span, 'before GLSL 4.40 a swizzle cannot be interpolated');
  }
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
