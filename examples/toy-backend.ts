/** A back end for a toy machine: scalar float registers, source modifiers, and jumps. docs/toy-backend.md explains it. */
import { type CfList, componentOf, type Instr, type Module, Op, type Use, type Value } from 'nir-ts/ir';
import { RegisterView } from 'nir-ts/passes';
import { lowerForTarget, type Profile } from 'nir-ts/targets';

const toy: Profile = {
  name: 'toy',
  hardware: 'A scalar vertex processor with nothing but floats',
  stages: ['vertex'],
  width: 1,
  bool: 'float',
  sizes: [32],
  lacks: ['ffma', 'ffract', 'fceil', 'fsign', 'fsqrt'],
  indirect: {},
  textures: null,
  scalarIo: 'all',
  form: 'legacy',
};

class Assembler {
  readonly lines: string[] = [];
  private readonly view = new RegisterView('legacy');
  private readonly registers = new Map<Value, number>();
  private labelCount = 0;

  constructor(private readonly module: Module) {}

  /** `loop` is the label of the innermost loop. */
  list(list: CfList, loop = ''): void {
    for (let block = list.first; ; block = block.next.next) {
      for (const instr of block.instructions()) if (!this.view.isFolded(instr)) this.instr(instr, loop);
      const construct = block.next;
      if (construct === null) return;
      const label = `L${this.labelCount++}`;
      if (construct.kind === 'loop') {
        this.lines.push(`${label}:`);
        this.list(construct.body, label);
        this.lines.push(`jump ${label}`);
      } else {
        this.lines.push(`jump_if_zero ${label}_else, ${this.source(construct.test.use(0))}`);
        this.list(construct.lists[0], loop);
        this.lines.push(`jump ${label}_end`, `${label}_else:`);
        this.list(construct.lists[1], loop);
      }
      this.lines.push(`${label}_end:`);
    }
  }

  private instr(instr: Instr, loop: string): void {
    const { op } = instr;
    if (op === Op.decl_reg) return;
    if (op === Op.jump_break) this.lines.push(`jump ${loop}_end`);
    else if (op === Op.jump_continue) this.lines.push(`jump ${loop}`);
    else if (op === Op.load_input) this.assign(instr, 'mov', [slot('in', instr)]);
    else if (op === Op.load_uniform) this.assign(instr, 'mov', [slot('uniform', instr)]);
    else if (op === Op.store_output) this.lines.push(`mov ${slot('out', instr)}, ${this.source(instr.use(0))}`);
    else if (op.kind === 'alu' && instr.type.components === 1) {
      const sources = instr.sources().map((use) => this.source(use));
      this.assign(instr, op.name, sources);
    } else throw this.module.error(`the toy machine has no ${op.name}`, instr);
  }

  private assign(instr: Instr, name: string, sources: string[]): void {
    const { value, sat } = this.view.destination(instr);
    this.lines.push(`${name}${sat ? '.sat' : ''} ${[this.register(value), ...sources].join(', ')}`);
  }

  private source(use: Use): string {
    const { value, swizzle, abs, neg } = this.view.source(use);
    const text = value.isConstant ? `#${value.floatAt(componentOf(swizzle, 0))}` : this.register(value);
    return (neg ? '-' : '') + (abs ? `|${text}|` : text);
  }

  /** An SSA value and a register of the IR each get one of the machine's, which never runs out. */
  private register(value: Value): string {
    if (!this.registers.has(value)) this.registers.set(value, this.registers.size);
    return `r${this.registers.get(value)}`;
  }
}

/** The machine numbers its inputs, uniforms and outputs in words. */
function slot(file: string, { attrs: { base = 0, component = 0 } }: Instr): string {
  return `${file}${4 * base + component}`;
}

export function compileForToy(module: Module): string {
  lowerForTarget(module, toy);
  const assembler = new Assembler(module);
  assembler.list(module.entry.fn.body);
  return assembler.lines.join('\n');
}
