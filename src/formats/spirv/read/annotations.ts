/** Names and decorations. They come before what they describe, so they are only indexed until it is read. */
import type { Qualifiers } from '../../../ir/attributes.ts';
import { Flag } from '../../../ir/instr.ts';
import type { Member } from '../../../ir/types.ts';
import { BUILT_INS, DECORATIONS, Decoration, Spv } from '../grammar.generated.ts';
import { FLAG_DECORATIONS, NUMBER_DECORATIONS } from '../tables.ts';
import { Names } from './names.ts';
import type { Words } from './words.ts';

const FLAG_QUALIFIERS = new Map(FLAG_DECORATIONS);
const NUMBER_QUALIFIERS = new Map(NUMBER_DECORATIONS);

/** Promises about a value that only allow optimisations, and layouts that offsets already spell out. */
const HINTS = new Set([
  Decoration.NoSignedWrap,
  Decoration.NoUnsignedWrap,
  Decoration.Uniform,
  Decoration.UniformId,
  Decoration.Alignment,
  Decoration.AlignmentId,
  Decoration.GLSLShared,
  Decoration.GLSLPacked,
  Decoration.AliasedPointer,
]);

const ROUND_TO_EVEN = 0;
/** Stands for a member's name among its decorations. */
const MEMBER_NAME = -1;

class Entry {
  constructor(
    readonly decoration: Decoration | typeof MEMBER_NAME,
    /** -1 for the id itself. */
    readonly member: number,
    /** The offsets of its instruction, of its first operand, and of the next instruction. */
    readonly at: number,
    readonly start: number,
    readonly end: number,
    readonly next: Entry | null,
  ) {}
}

export class Annotations {
  /** By id: the decorations that are flags of an instruction. */
  readonly flags: Uint8Array;
  /** By id: the offset of its name, or 0. */
  private readonly nameOffsets: Uint32Array;
  private readonly names: Names;
  private readonly entries: (Entry | undefined)[];

  constructor(private readonly source: Words) {
    this.entries = new Array(source.bound);
    const buffer = new ArrayBuffer(source.bound * 5);
    this.names = new Names(source);
    this.nameOffsets = new Uint32Array(buffer, 0, source.bound);
    this.flags = new Uint8Array(buffer, source.bound * 4);
  }

  /** Takes in the current instruction, which is a name or a decoration. */
  record(): void {
    const { source } = this;
    const { opcode, at, count } = source;
    const id = source.id(1);
    if (opcode === Spv.Name) {
      this.nameOffsets[id] = this.names.record(2);
    } else if (opcode === Spv.MemberName) {
      this.add(id, MEMBER_NAME, source.word(2), at, this.names.record(3), at + count);
    } else if (opcode === Spv.MemberDecorate || opcode === Spv.MemberDecorateString) {
      this.add(id, source.word(3), source.word(2), at, at + 4, at + count);
    } else if (opcode === Spv.GroupDecorate || opcode === Spv.GroupMemberDecorate) this.applyGroup(id);
    else this.decorate(id, source.word(2));
  }

  name(id: number): string {
    return this.nameOffsets[id] === 0 ? '' : this.names.at(this.nameOffsets[id]);
  }

  has(id: number, decoration: Decoration): boolean {
    return this.find(id, decoration) !== null;
  }

  /** The operand of a decoration of the id itself. */
  number(id: number, decoration: Decoration): number | undefined {
    const entry = this.find(id, decoration);
    return entry === null ? undefined : this.operand(entry);
  }

  qualifiers(id: number, qualifiers: Qualifiers = {}): Qualifiers {
    if (this.flags[id] & Flag.Relaxed) qualifiers.precision = 'mediump';
    for (let entry = this.entries[id] ?? null; entry !== null; entry = entry.next) {
      if (entry.member < 0) this.qualify(qualifiers, entry);
    }
    return qualifiers;
  }

  /** Gives the members of a struct their names, layout and qualifiers. */
  describe(id: number, members: Member[]): void {
    for (let entry = this.entries[id] ?? null; entry !== null; entry = entry.next) {
      if (entry.member < 0) continue;
      const member = members[entry.member];
      if (member === undefined) throw this.source.error(`the struct has no member ${entry.member}`, entry.at);
      if (entry.decoration === MEMBER_NAME) member.name = this.names.at(entry.start);
      else if (entry.decoration === Decoration.Offset) member.offset = this.operand(entry);
      else if (entry.decoration === Decoration.MatrixStride) member.matrixStride = this.operand(entry);
      else if (entry.decoration === Decoration.RowMajor) member.rowMajor = true;
      else if (entry.decoration !== Decoration.ColMajor) this.qualify(member.qualifiers, entry);
    }
  }

  private decorate(id: number, decoration: Decoration): void {
    const { source } = this;
    if (decoration === Decoration.RelaxedPrecision) this.flags[id] |= Flag.Relaxed;
    else if (decoration === Decoration.NoContraction) this.flags[id] |= Flag.Exact;
    else if (decoration === Decoration.NonUniform) this.flags[id] |= Flag.NonUniform;
    else if (
      decoration >= Decoration.Location &&
      decoration <= Decoration.DescriptorSet &&
      source.opcode === Spv.Decorate
    ) {
      this.add(id, decoration, -1, source.at, source.at + 3, source.at + source.count);
    } else if (
      HINTS.has(decoration) ||
      (decoration === Decoration.FPRoundingMode && source.word(3) === ROUND_TO_EVEN)
    ) {
      return;
    } else if (
      decoration === Decoration.FPRoundingMode ||
      source.opcode === Spv.DecorateId ||
      !DECORATIONS.find(decoration)
    ) {
      throw source.error(`the decoration ${DECORATIONS.nameOf(decoration)} is not supported`);
    } else this.add(id, decoration, -1, source.at, source.at + 3, source.at + source.count);
  }

  private add(
    id: number,
    decoration: Entry['decoration'],
    member: number,
    at: number,
    start: number,
    end: number,
  ): void {
    this.entries[id] = new Entry(decoration, member, at, start, end, this.entries[id] ?? null);
  }

  private applyGroup(group: number): void {
    const { source } = this;
    const toMembers = source.opcode === Spv.GroupMemberDecorate;
    const first = this.entries[group] ?? null;
    for (let i = 2; i < source.count; i += toMembers ? 2 : 1) {
      if (!toMembers) this.flags[source.id(i)] |= this.flags[group];
      for (let entry = first; entry !== null; entry = entry.next) {
        this.add(source.id(i), entry.decoration, toMembers ? source.word(i + 1) : -1, entry.at, entry.start, entry.end);
      }
    }
  }

  private find(id: number, decoration: Decoration): Entry | null {
    let entry = this.entries[id] ?? null;
    while (entry !== null && (entry.decoration !== decoration || entry.member >= 0)) entry = entry.next;
    return entry;
  }

  private operand(entry: Entry): number {
    if (entry.start >= entry.end) throw this.source.error('the decoration has too few operands', entry.at);
    return this.source.words[entry.start];
  }

  private qualify(qualifiers: Qualifiers, entry: Entry): void {
    const decoration = entry.decoration as Decoration;
    // A store by a computed key costs ten times as much, and nearly every variable has one of these.
    if (decoration === Decoration.Location) qualifiers.location = this.operand(entry);
    else if (decoration === Decoration.Binding) qualifiers.binding = this.operand(entry);
    else if (decoration === Decoration.DescriptorSet) qualifiers.set = this.operand(entry);
    else this.qualifyRarely(qualifiers, entry, decoration);
  }

  private qualifyRarely(qualifiers: Qualifiers, entry: Entry, decoration: Decoration): void {
    const number = NUMBER_QUALIFIERS.get(decoration);
    const flag = FLAG_QUALIFIERS.get(decoration);
    if (number !== undefined) (qualifiers[number] as number) = this.operand(entry);
    else if (flag !== undefined) (qualifiers[flag] as boolean) = true;
    else if (decoration === Decoration.RelaxedPrecision) qualifiers.precision = 'mediump';
    else if (decoration === Decoration.RestrictPointer) qualifiers.restrictPointer = true;
    else if (decoration === Decoration.BuiltIn) {
      qualifiers.builtin = BUILT_INS.find(this.operand(entry))?.name;
      if (qualifiers.builtin === undefined) {
        throw this.source.error(`unknown built-in ${this.operand(entry)}`, entry.at);
      }
    } else if (!HINTS.has(decoration)) {
      const words = [decoration, ...this.source.words.subarray(entry.start, entry.end)];
      qualifiers.spirvDecorations = [words, ...(qualifiers.spirvDecorations ?? [])];
    }
  }
}
