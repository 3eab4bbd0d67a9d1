/** What a GPU can do, as data. The pipeline lowers a shader to it, and the checker holds the result to it. */
import type { Stage } from '../ir/attributes.ts';
import type { Module } from '../ir/module.ts';
import type { SubgroupOptions } from '../passes/lower/subgroups.ts';
import type { TextureOptions } from '../passes/lower/tex/options.ts';
import type { PackOptions } from '../passes/lower/tex/pack-sources.ts';

/** An opcode, at every size or at one (`fdiv`, `imul@64`), or one of `OPERATION_GROUPS`. */
export type Operation = string;

export interface Profile {
  readonly name: string;
  /** The hardware or the interface that it describes. */
  readonly hardware: string;
  /** All six by default. */
  readonly stages?: readonly Stage[];

  /** The most channels of an ALU operation. Moves and packs may have more. */
  readonly width: number;
  /** Other widths, by opcode (`frcp`) or by bit size (`16`). `select` is for a bcsel with several conditions. */
  readonly widths?: Readonly<Record<string, number>>;
  /** `b32` is all ones if true, `sized` is as wide as what was compared, and `float` rules out integers too. */
  readonly bool: 'b1' | 'b32' | 'sized' | 'float';
  /** The bit sizes of arithmetic. Narrower arithmetic is widened, and 64-bit integers are split. */
  readonly sizes: readonly number[];
  /** What it lacks beyond `USUALLY_LACKING`. */
  readonly lacks: readonly Operation[];
  /** What it has although it is usually lacking, or although its size is not among `sizes`. */
  readonly has?: readonly Operation[];

  /** The instructions that unrolling may turn a loop into, where it is to keep larger ones. */
  readonly unrolledSize?: number;

  /** What it can index at run time, everywhere or in some stages. */
  readonly indirect: {
    readonly uniforms?: boolean;
    readonly inputs?: boolean | readonly Stage[];
    readonly outputs?: boolean | readonly Stage[];
    readonly temporaries?: boolean | 'scratch';
  };
  /** Null if it has no textures. */
  readonly textures: TextureProfile | null;
  readonly subgroups?: SubgroupOptions;
  /** Which accesses stay derefs of variables. By default all become intrinsics with slots or byte offsets. */
  readonly derefs?: readonly ('inputs' | 'outputs' | 'memory')[];
  /** Whether it moves all inputs, outputs and uniforms, or those between stages, a component at a time. */
  readonly scalarIo?: 'all' | 'varyings';
  /** What it gives or needs in a form of its own. */
  readonly quirks?: readonly Quirk[];
  /** What of the blend state the shader must carry out: all, logic operations, or what fixed function cannot. */
  readonly blend?: 'all' | 'logic_ops' | 'fallback';
  /** How far it leaves SSA: not at all, into registers, with all of them trivial, or with modifiers fused too. */
  readonly form: 'ssa' | 'regs' | 'trivial' | 'legacy';
  /** It has no `vec`, and builds vectors by masked writes. */
  readonly maskedWrites?: boolean;

  /** Passes of its own, run once the shader is one optimised function and before anything is lowered. */
  readonly prepare?: (module: Module) => void;
}

export interface TextureProfile extends TextureOptions {
  /** Cube directions must have a largest component of ±1. */
  readonly cubemap?: boolean;
  /** The sources that it reads from the coordinate's register. */
  readonly packed?: PackOptions['sources'];
}

export type Quirk =
  /** The fragment coordinate holds the clip w, not its reciprocal. */
  | 'clip_w'
  /** Instances are numbered from the first one of the draw call, as in Vulkan. */
  | 'instance_index'
  /** Stores to memory have no write mask. */
  | 'whole_stores'
  /** Loads of global and shared memory have a power of two bits, up to 128. */
  | 'power_of_two_loads';
