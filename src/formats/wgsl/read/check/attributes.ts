/** Directives, and the rules that all attributes follow. */
import { didYouMean } from '../../../source/suggest.ts';
import { type Attribute, type Expression, Phase } from '../syntax/tree.ts';
import { Domain } from '../types.ts';
import type { Checker, Filters, Severity } from './checker.ts';
import { checkValue } from './expressions.ts';

const EXTENSIONS = ['f16', 'clip_distances', 'dual_source_blending', 'subgroups', 'primitive_index'];

/** All of these are always on. */
const LANGUAGE_FEATURES = [
  'fragment_depth',
  'immediate_address_space',
  'linear_indexing',
  'packed_4x8_integer_dot_product',
  'pointer_composite_access',
  'readonly_and_readwrite_storage_textures',
  'subgroup_id',
  'subgroup_uniformity',
  'swizzle_assignment',
  'texture_and_sampler_let',
  'texture_formats_tier1',
  'uniform_buffer_standard_layout',
  'unrestricted_pointer_parameters',
];

/** The least and the most arguments of each attribute. */
const ARITIES = new Map<string, readonly [number, number]>([
  ['align', [1, 1]],
  ['binding', [1, 1]],
  ['blend_src', [1, 1]],
  ['builtin', [1, 2]],
  ['compute', [0, 0]],
  ['diagnostic', [2, 2]],
  ['fragment', [0, 0]],
  ['group', [1, 1]],
  ['id', [1, 1]],
  ['interpolate', [1, 2]],
  ['invariant', [0, 0]],
  ['location', [1, 1]],
  ['must_use', [0, 0]],
  ['size', [1, 1]],
  ['vertex', [0, 0]],
  ['workgroup_size', [1, 3]],
]);

/** In the order of `Severity`. */
const SEVERITIES = ['off', 'info', 'warning', 'error'];

const RULES = new Map<string, keyof Filters>([
  ['derivative_uniformity', 'derivative'],
  ['subgroup_uniformity', 'subgroup'],
]);

/** The text of a bare name, which must be one of `choices`. */
export function chooseName(c: Checker, name: Expression, what: string, choices: readonly string[]): string {
  const { text } = name.word;
  return choices.includes(text) ? text : c.fail(name, `unknown ${what} '${text}'${didYouMean(text, choices)}`);
}

export function checkDirectives(c: Checker, directives: readonly Attribute[]): void {
  for (const { name, args } of directives) {
    for (const arg of name === 'diagnostic' ? [] : args) {
      if (name === 'enable') c.extensions.add(chooseName(c, arg, 'extension', EXTENSIONS));
      else chooseName(c, arg, 'language feature', LANGUAGE_FEATURES);
    }
  }
  const filters = directives.filter(({ name }) => name === 'diagnostic');
  checkAttributes(c, filters, 'a module', ['diagnostic']);
  applyFilters(c, filters, true);
}

/** @param place What they stand on, as in "cannot stand on `place`". */
export function checkAttributes(
  c: Checker,
  attributes: readonly Attribute[],
  place: string,
  allowed: readonly string[],
): void {
  for (const attribute of attributes) {
    const { name, args } = attribute;
    const [least, most] =
      ARITIES.get(name) ?? c.fail(attribute, `unknown attribute '@${name}'${didYouMean(name, ARITIES.keys())}`);
    if (!allowed.includes(name)) c.fail(attribute, `'@${name}' cannot stand on ${place}`);
    if (args.length < least || args.length > most) {
      const count = least === most ? least : `${least} to ${most}`;
      c.fail(attribute, `'@${name}' takes ${count} argument${most === 1 ? '' : 's'}, not ${args.length}`);
    }
    if (name !== 'diagnostic' && attributes.find((other) => other.name === name) !== attribute) {
      c.fail(attribute, `'@${name}' is given twice`);
    }
  }
}

/** Puts the `diagnostic` attributes among these in force. The caller restores `c.filters` where their range ends. */
export function applyFilters(c: Checker, attributes: readonly Attribute[], mayRepeat = false): void {
  const chosen = new Map<string, Severity>();
  for (const { name, args } of attributes) {
    if (name !== 'diagnostic') continue;
    const severity: Severity = SEVERITIES.indexOf(chooseName(c, args[0], 'severity', SEVERITIES));
    const rule = args[1].word.text;
    if (chosen.has(rule) && (!mayRepeat || chosen.get(rule) !== severity)) {
      c.fail(args[1], `'${rule}' has a severity already`);
    }
    chosen.set(rule, severity);
    const filter = RULES.get(rule);
    if (filter !== undefined) c.filters = { ...c.filters, [filter]: severity };
    else if (!rule.includes('.')) {
      c.reporter.warn(args[1].span, `unknown diagnostic rule '${rule}'${didYouMean(rule, RULES.keys())}`);
    }
  }
}

/** The value of an attribute that takes one constant integer. */
export function integerOf(c: Checker, { name, args: [arg] }: Attribute, least = 0, most = 0x7fff_ffff): number {
  const role = `the argument of '@${name}'`;
  const type = checkValue(c, arg);
  if (type.kind !== 'scalar' || !type.isOf(Domain.Integer)) {
    c.fail(arg, `${role} must be i32 or u32, but is ${type.name}`);
  }
  c.requirePhase(arg, Phase.Constant, role);
  c.makeConcrete(arg);
  const value = arg.constant![0] as number;
  if (value < least) c.fail(arg, `${role} must be at least ${least}, but is ${value}`);
  if (value > most) c.fail(arg, `${role} must be at most ${most}, but is ${value}`);
  return value;
}
