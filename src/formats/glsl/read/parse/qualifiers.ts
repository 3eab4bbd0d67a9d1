/** Reads the qualifiers of a declaration, and checks them against each other. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { lazy } from '../../lazy.ts';
import { feature } from '../dialect.ts';
import { keywords } from '../preprocess/keywords.ts';
import { Tok } from '../preprocess/tokens.ts';
import { Is, type LayoutIds } from '../tree.ts';
import { parseLayout, type WrittenId } from './layout-ids.ts';
import type { Parser } from './parser.ts';
import { parseSubroutineType, type SubroutineType } from './subroutines.ts';

export class Qualifiers {
  is = Is.Plain;
  layout: LayoutIds | null = null;
  /** The ids of `layout` as they were written, to be checked once it is known what they are on. */
  ids: WrittenId[] = [];
  /** Those in the parentheses after `subroutine`. */
  subroutineTypes: SubroutineType[] = [];

  constructor(readonly span: Span) {}
}

const NONE = new Qualifiers(0);
const ANY_ORDER = feature('420 310es ARB_shading_language_420pack');
const REPEATED_LAYOUT = feature('420 310es ARB_shading_language_420pack ARB_enhanced_layouts');

/** A declaration has at most one of each. */
const EXCLUSIVE = [Is.Storage, Is.Interpolation, Is.Auxiliary, Is.Precision];

/** Older versions want qualifiers in this order. `layout` and the memory qualifiers are not bound by it. */
const ORDER = [Is.Precise, Is.Invariant, Is.Interpolation, Is.Auxiliary, Is.Const, Is.Storage, Is.Precision];

export function parseQualifiers(p: Parser): Qualifiers {
  if (!p.at(Tok.Qualifier)) return NONE;
  const qualifiers = new Qualifiers(p.token.span);
  while (p.at(Tok.Qualifier)) {
    const { span, word } = p.token;
    const added: Is = word!.qualifier;
    if (qualifiers.is !== Is.Plain) checkAddition(p, qualifiers.is, added, span);
    qualifiers.is |= added;
    p.advance();
    if (added === Is.Layout) parseLayout(p, qualifiers);
    else if (added === Is.Subroutine && p.accept(Tok.LeftParen)) {
      do qualifiers.subroutineTypes.push(parseSubroutineType(p));
      while (p.accept(Tok.Comma));
      p.expect(Tok.RightParen);
    }
  }
  // On a buffer reference it is a promise about aliasing, which nothing here relies on.
  if (qualifiers.is & Is.Restrict && !qualifiers.layout?.has('buffer_reference')) {
    if (p.token.word?.definition?.type.kind === 'pointer') qualifiers.is &= ~Is.Restrict;
  }
  return qualifiers;
}

function checkAddition(p: Parser, before: Is, added: Is, span: Span): void {
  if (added === Is.Layout) {
    if (before & Is.Layout) p.require(REPEATED_LAYOUT, span, "a second 'layout'");
    else if (before & (Is.Storage | Is.Precision)) p.require(ANY_ORDER, span, "'layout' after other qualifiers");
    return;
  }
  const rivals = before & (EXCLUSIVE.find((group) => group & added) ?? added);
  const makesInOut = (rivals | added) === Is.InOut && (rivals & added) === 0 && p.dialect.has(ANY_ORDER);
  const isVaryingOut = rivals === Is.Varying && added === Is.Out && p.dialect.extensions.has('EXT_gpu_shader4');
  if (rivals !== 0 && !makesInOut && !isVaryingOut) {
    p.error(span, `'${qualifierName(added)}' cannot follow '${qualifierName(rivals)}'`);
  }
  // EXT_gpu_shader4 has no order among the words before `varying`.
  if (before === Is.Centroid && p.dialect.extensions.has('EXT_gpu_shader4')) return;
  const rank = ORDER.findIndex((group) => group & added);
  for (let later = rank + 1; rank >= 0 && later < ORDER.length; later++) {
    if (before & ORDER[later]) {
      p.require(ANY_ORDER, span, `'${qualifierName(added)}' after '${qualifierName(before & ORDER[later])}'`);
    }
  }
}

const qualifierNames = lazy(() => new Map([...keywords()].map(([name, { qualifier }]) => [qualifier, name])));

/** The keyword of one of the qualifiers in `is`. */
export function qualifierName(is: Is): string {
  return qualifierNames().get(is === Is.InOut ? is : is & -is)!;
}

/** @param what Such as `a local variable`. */
export function allowOnly(p: Parser, { is, span }: Qualifiers, allowed: Is, what: string): void {
  if (is & ~allowed) p.error(span, `${what} cannot be '${qualifierName(is & ~allowed)}'`);
}
