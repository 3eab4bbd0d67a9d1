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
      for (const word of this.text.trim().split(/\s/)) {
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
