/** The one memory that holds every resource and batch, so that generated code and worker threads need no copies. */
import { UsageError } from '../ir/diagnostics.ts';

/** A byte offset into a heap. 0 is nothing. A buffer reference in a shader is one of these, zero-extended. */
export type Address = number;

const PAGE_BYTES = 1 << 16;
/** 2 GiB, so that an address is a positive 32-bit integer. */
export const MAX_HEAP_PAGES = 1 << 15;
const ALIGNMENT = 64;

export interface HeapViews {
  readonly bytes: Uint8Array;
  readonly words: Uint32Array;
  readonly ints: Int32Array;
  readonly floats: Float32Array;
  readonly data: DataView;
}

export class Heap {
  private current: HeapViews;

  /** Wraps the memory of a heap that another thread made. Otherwise use `Heap.create`. */
  constructor(readonly memory: WebAssembly.Memory) {
    this.current = viewsOf(memory.buffer);
  }

  /** @param shared Whether worker threads will use it. Browsers allow that only on isolated pages. */
  static create(shared = false): Heap {
    return new Heap(new WebAssembly.Memory({ initial: 1, maximum: MAX_HEAP_PAGES, shared }));
  }

  get shared(): boolean {
    return !(this.memory.buffer instanceof ArrayBuffer);
  }

  /** Valid until the next allocation. */
  get views(): HeapViews {
    const { buffer } = this.memory;
    if (this.current.bytes.buffer !== buffer) this.current = viewsOf(buffer);
    return this.current;
  }

  /** Zeroed memory that lives as long as the heap. Any thread may ask. */
  allocate(bytes: number): Address {
    const size = Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
    const { words } = this.views;
    // The first word counts the bytes handed out.
    if (ALIGNMENT + words[0] + size >= MAX_HEAP_PAGES * PAGE_BYTES) {
      throw new UsageError('the buffers and textures of one run may take 2 GiB in all');
    }
    const address = ALIGNMENT + Atomics.add(words, 0, size);
    const missing = address + size - this.memory.buffer.byteLength;
    if (missing > 0) this.memory.grow(Math.ceil(missing / PAGE_BYTES));
    return address;
  }

  /** Runs a short action while no other thread runs one. The second word is the lock. */
  exclusively<Result>(action: () => Result): Result {
    const { ints } = this.views;
    while (Atomics.exchange(ints, 1, 1) !== 0);
    try {
      return action();
    } finally {
      Atomics.store(this.views.ints, 1, 0);
    }
  }
}

function viewsOf(buffer: ArrayBufferLike): HeapViews {
  return {
    bytes: new Uint8Array(buffer),
    words: new Uint32Array(buffer),
    ints: new Int32Array(buffer),
    floats: new Float32Array(buffer),
    data: new DataView(buffer),
  };
}
