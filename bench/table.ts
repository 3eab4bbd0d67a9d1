/** Figures as Markdown tables, printed a row at a time. */
import { sum } from './measure.ts';

/** `ONLY=pattern` leaves out the rows whose labels do not match. */
export const isChosen = (label: string): boolean => new RegExp(process.env.ONLY ?? '').test(label);

export const times = (ratio: number, digits = 1): string => `${ratio.toFixed(digits)}×`;

export function ms(time: number): string {
  const digits = time < 100 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 };
  return `${time.toLocaleString('en', digits)} ms`;
}

export class Table {
  private readonly widths: number[];

  /** @param labels The headings of the columns of text, which come first, with their widths. */
  constructor(
    private readonly labels: Record<string, number>,
    figures: string[],
  ) {
    this.widths = [...Object.values(labels), ...figures.map(({ length }) => Math.max(length, 8))];
    console.log();
    this.row(...Object.keys(labels), ...figures);
    this.row(...this.widths.map((width, i) => '-'.repeat(width - 1) + (this.isFigure(i) ? ':' : '-')));
  }

  private isFigure(column: number): boolean {
    return column >= Object.keys(this.labels).length;
  }

  row(...cells: string[]): void {
    const padded = cells.map((cell, i) => cell[this.isFigure(i) ? 'padStart' : 'padEnd'](this.widths[i]));
    console.log(`| ${padded.join(' | ')} |`);
  }
}

export class PeerTable extends Table {
  constructor() {
    super({ Job: 38, Shaders: 14, Peer: 22 }, ['Files', 'nir', 'Peer', 'Ratio']);
  }

  /** Sums the times of the files that the peer takes. */
  compare(job: string, shaders: string, peer: string, ours: number[], theirs: number[]): void {
    const isTimed = (_: number, i: number): boolean => !Number.isNaN(theirs[i]);
    const [nir, other] = [ours, theirs].map((all) => sum(all.filter(isTimed)));
    this.row(job, shaders, peer, `${theirs.filter(isTimed).length}`, ms(nir), ms(other), times(other / nir));
  }
}
