export interface Enumerant {
  name: string;
  value: number;
  /** What using it takes; each table says what these are. */
  needs: string[];
}

/** One of SPIR-V's enumerations, as `Name:value:needs…` words that are parsed on first use. */
export class Enumeration {
  private index: Map<string | number, Enumerant> | null = null;

  constructor(private readonly text: string) {}

  find(nameOrValue: string | number): Enumerant | undefined {
    if (this.index === null) {
      this.index = new Map();
      // V8 interns what it splits from a literal by a string, and compares such names by identity.
      for (const word of this.text.split('\n').flatMap((line) => (line === '' ? [] : line.split(' ')))) {
        const [name, value, ...needs] = word.split(':');
        const enumerant = { name, value: Number(value), needs };
        this.index.set(name, enumerant).set(enumerant.value, enumerant);
      }
    }
    return this.index.get(nameOrValue);
  }

  /** For messages: the name, or the number if there is none. */
  nameOf(value: number): string {
    return this.find(value)?.name ?? `number ${value}`;
  }
}
