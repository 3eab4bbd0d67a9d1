/** Chooses among the overloads of a function, and explains a call that none fits. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { type Type, VOID } from '../../../../ir/types.ts';
import type { Note } from '../../../source/reporter.ts';
import { isTextureFunction } from '../builtins/textures.ts';
import { type Dialect, feature } from '../dialect.ts';
import type { Word } from '../preprocess/words.ts';
import { type Node, type Parameter, Passing, type Signature } from '../tree.ts';
import { conversionCost, conversionHint, isInteger, NO_CONVERSION, typeName } from '../types.ts';
import { sameParameters } from './functions.ts';
import { failUndeclared } from './names.ts';
import type { Parser } from './parser.ts';

const BEST_MATCH = feature('400 ARB_gpu_shader5 ARB_gpu_shader_fp64 EXT_shader_implicit_conversions');
const SHOWN_OVERLOADS = 4;

export function isAvailable(dialect: Dialect, { features }: Signature): boolean {
  for (let i = 0; i < features.length; i++) if (!dialect.has(features[i])) return false;
  return true;
}

export function exactMatch(dialect: Dialect, overloads: readonly Signature[], args: Node[]): Signature | null {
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
  if (best !== undefined && (mayRank || best.costs.every((cost) => cost === 0)) && !viable.some(isTied)) {
    return best.signature;
  }
  const notes = notesOn(viable.map(({ signature }) => signature));
  return p.fail(span, `the call '${describeCall(overloads[0].name, args)}' fits more than one overload`, notes);
}

function describeCall(name: string, args: Node[]): string {
  return `${name}(${args.map(({ type }) => typeName(type)).join(', ')})`;
}

function describeParameter({ type, passing }: Parameter): string {
  return `${passing === Passing.Out ? 'out ' : passing === Passing.InOut ? 'inout ' : ''}${typeName(type)}`;
}

function notesOn(candidates: Signature[]): Note[] {
  return candidates.slice(0, SHOWN_OVERLOADS).map(({ span, returnType, name, parameters }) => ({
    span,
    message: `there is ${typeName(returnType)} ${name}(${parameters.map(describeParameter).join(', ')})`,
  }));
}

/** How unlike the arguments the parameters of an overload are. */
function distance({ parameters }: Signature, args: Node[]): number {
  let sum = 4 * Math.abs(parameters.length - args.length);
  args.forEach(({ type }, i) => {
    const wanted = parameters[i]?.type ?? VOID;
    sum += Number(wanted !== type) + Number(wanted.base !== type.base) + Number(wanted.shape !== type.shape);
  });
  return sum;
}

function hintOn(dialect: Dialect, nearest: Signature | undefined, args: Node[]): string {
  const first = args[0]?.type;
  if (nearest === undefined && first?.kind === 'image' && first.image.usage === 'texture') {
    return '; combine the texture with a sampler, as in sampler2D(texture, sampler)';
  }
  const needsFloat = ({ type }: Node, i: number): boolean =>
    isInteger(type) && nearest?.parameters[i]?.type.base === 'float';
  return args.some(needsFloat) ? conversionHint(dialect) : '';
}

export function failToMatch(p: Parser, word: Word, span: Span, overloads: Signature[], args: Node[]): never {
  const { dialect } = p;
  const written = describeCall(word.text, args);
  const available = overloads.filter((signature) => isAvailable(dialect, signature));
  const exact = overloads.find((signature) => costsOf(dialect, signature, args).every((cost) => cost === 0));
  const meant = exact ?? (available.length === 0 ? overloads[0] : undefined);
  const lacking = meant?.features.find((needs) => !dialect.has(needs));
  if (lacking !== undefined) p.fail(span, `'${written}' ${dialect.whyNot(lacking, word.text)}`);
  if (overloads.length === 0 && !isTextureFunction(word.text)) failUndeclared(p, word, span, 'function');
  if (word.isDoubtful) p.reporter.abandon();
  available.sort((a, b) => distance(a, args) - distance(b, args));
  return p.fail(span, `no overload fits '${written}'${hintOn(dialect, available[0], args)}`, notesOn(available));
}
