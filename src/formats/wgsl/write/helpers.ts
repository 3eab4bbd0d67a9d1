/** The functions that the output needs and the IR cannot say. Each is written once, if it is asked for. */
import { F32, type Type, U32 } from '../../../ir/types.ts';
import type { Printer } from '../../source/rebuild/printer.ts';
import type { Wgsl } from './dialect.ts';

interface Helper {
  name: string;
  print(printer: Printer): void;
}

export class Helpers {
  private readonly helpers = new Map<string, Helper>();

  constructor(private readonly wgsl: Wgsl) {}

  floatFromBits(): string {
    return this.define('floatFromBits', '', (printer, name) => {
      printer.open(this.signature(name, [['bits', U32]], F32));
      printer.line('return bitcast<f32>(bits);');
      printer.close();
    });
  }

  /**
   * WGSL's compare-and-exchange may fail for no reason, so it is tried until it succeeds or the values differ.
   * @param path The steps from the variable: the text of a member, or the type of an index.
   */
  compareExchange(variable: string, path: (string | Type)[], type: Type): string {
    const key = [variable, ...path.map((step) => (typeof step === 'string' ? step : step.base))].join();
    return this.define('compareExchange', key, (printer, name) => {
      const { space, comma } = this.wgsl;
      const local = (wanted: string): string => (wanted === variable ? `${wanted}_` : wanted);
      const [expected, value, result] = ['expected', 'value', 'result'].map(local);
      const indices: [string, Type][] = [];
      const steps = path.map((step) => {
        if (typeof step === 'string') return step;
        indices.push([local(`index${indices.length}`), step]);
        return `[${indices.at(-1)![0]}]`;
      });
      const args = [`&${variable}${steps.join('')}`, expected, value].join(comma);
      printer.open(this.signature(name, [...indices, [expected, type], [value, type]], type));
      printer.open('loop');
      printer.line(`let ${result}${space}=${space}atomicCompareExchangeWeak(${args});`);
      printer.open([`if ${result}.exchanged`, '||', `${result}.old_value`, '!=', expected].join(space));
      printer.line(`return ${result}.old_value;`);
      for (let depth = 0; depth < 3; depth++) printer.close();
    });
  }

  print(printer: Printer): void {
    for (const helper of this.helpers.values()) {
      printer.gap();
      helper.print(printer);
    }
  }

  private signature(name: string, params: [string, Type][], result: Type): string {
    const { wgsl } = this;
    const texts = params.map(([param, type]) => `${param}:${wgsl.space}${wgsl.typeName(type)}`);
    return wgsl.signature(name, texts, wgsl.typeName(result));
  }

  private define(wanted: string, variant: string, print: (printer: Printer, name: string) => void): string {
    const key = `${wanted} ${variant}`;
    if (!this.helpers.has(key)) {
      // A short name could be one that a local of the current function is about to get.
      const name = this.wgsl.names.kept(wanted);
      this.helpers.set(key, { name, print: (printer) => print(printer, name) });
    }
    return this.helpers.get(key)!.name;
  }
}
