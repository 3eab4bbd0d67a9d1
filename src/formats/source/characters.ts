/** The character codes that scanners compare with. */

export const enum Char {
  Tab = 9,
  LineFeed = 10,
  Return = 13,
  Space = 32,
  Quote = 34,
  Hash = 35,
  Star = 42,
  Plus = 43,
  Minus = 45,
  Dot = 46,
  Slash = 47,
  Zero = 48,
  Nine = 57,
  Equals = 61,
  Greater = 62,
  UpperG = 71,
  UpperL = 76,
  UpperU = 85,
  UpperV = 86,
  Backslash = 92,
  Underscore = 95,
  LowerA = 97,
  LowerE = 101,
  LowerP = 112,
  LowerX = 120,
  LowerZ = 122,
  FirstNonAscii = 128,
  /** Or-ed into a letter, gives its lower case. */
  LowerCaseBit = Space,
}

export function isDigit(code: number): boolean {
  return code >= Char.Zero && code <= Char.Nine;
}

/** A number for each ASCII character, by its code. */
export function characterTable(entry: (character: string) => number): Uint8Array {
  return Uint8Array.from({ length: Char.FirstNonAscii }, (_, code) => entry(String.fromCharCode(code)));
}

/** 1 for a letter, a digit or an underscore. */
export const IS_WORD = characterTable((character) => Number(/\w/.test(character)));
