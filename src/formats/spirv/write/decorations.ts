/** The decorations that the qualifiers of a variable or a member stand for. */
import type { Qualifiers } from '../../../ir/attributes.ts';
import { BUILT_INS, Decoration, Spv } from '../grammar.generated.ts';
import { FLAG_DECORATIONS, NUMBER_DECORATIONS } from '../tables.ts';
import type { Globals } from './globals.ts';

/** In place of a member's index: the id itself. */
export const WHOLE = -1;

const DECORATION_OF = new Map<string, Decoration>(
  [...FLAG_DECORATIONS, ...NUMBER_DECORATIONS].map(([decoration, key]) => [key, decoration]),
);

function annotate(w: Globals, id: number, member: number, decoration: Decoration, operand?: number): void {
  if (member === WHOLE) w.decorate(id, decoration, operand);
  else w.annotations.emit(Spv.MemberDecorate, id, member, decoration, operand);
}

/** Writes a decoration that was read and has no meaning in the IR. */
function passOn({ annotations }: Globals, id: number, member: number, words: number[]): void {
  const isString = words[0] === Decoration.UserSemantic || words[0] === Decoration.UserTypeGOOGLE;
  if (member === WHOLE) annotations.emitList(isString ? Spv.DecorateString : Spv.Decorate, [id, ...words]);
  else annotations.emitList(isString ? Spv.MemberDecorateString : Spv.MemberDecorate, [id, member, ...words]);
}

function builtinNumber(w: Globals, name: string): number {
  const builtin = BUILT_INS.find(name);
  if (builtin === undefined) throw w.module.error(`SPIR-V has no built-in ${name}`);
  return builtin.value;
}

/** All that a temporary may be decorated with. */
export function writePrecision(w: Globals, id: number, member: number, { precision }: Qualifiers): void {
  if (precision !== undefined && precision !== 'highp') annotate(w, id, member, Decoration.RelaxedPrecision);
}

export function writeQualifiers(w: Globals, id: number, member: number, qualifiers: Qualifiers): void {
  for (const key in qualifiers) {
    const value = qualifiers[key as keyof Qualifiers];
    if (value === undefined || value === false) continue;
    const decoration = DECORATION_OF.get(key);
    if (decoration !== undefined) annotate(w, id, member, decoration, value === true ? undefined : (value as number));
    else if (key === 'builtin') annotate(w, id, member, Decoration.BuiltIn, builtinNumber(w, value as string));
    else if (key === 'precision') writePrecision(w, id, member, qualifiers);
    else if (key === 'spirvDecorations') for (const words of value as number[][]) passOn(w, id, member, words);
  }
}
