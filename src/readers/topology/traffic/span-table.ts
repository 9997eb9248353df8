import { ChaosGraphError } from "../../../base/errors.ts";

/** Two halves of a 64-bit hash of a trace's id and a span's. Among ten million spans, two agree once in 370,000 imports. */
export type SpanKey = readonly [number, number];

export function spanKey(trace: string, span: string): SpanKey {
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (const id of [trace, span]) {
    for (let at = 0; at <= id.length; at++) {
      const code = at < id.length ? id.charCodeAt(at) : 0x10000;
      high = Math.imul(high ^ code, 0x85ebca6b);
      high ^= high >>> 15;
      low = Math.imul(low ^ code, 0xc2b2ae35);
      low ^= low >>> 13;
    }
  }
  return [high, low];
}

/** The key of the server's half, where a client and a server share one span id. */
export function serverHalf([high, low]: SpanKey): SpanKey {
  return [~high, low];
}

export const COLUMN = { high: 0, low: 1, parentHigh: 2, parentLow: 3, service: 4, peer: 5, kind: 6 } as const;

const WIDTH = 7;
/** With its index the table then takes 300 MB. */
const MOST_SPANS = 2 ** 23;

/**
 * A row of integers for each span. Any span may turn out to be a parent, so all are kept until the end, and a Map of
 * their ids would need five times the memory. Rows count from 1, and 0 stands for none.
 */
export class SpanTable {
  size = 0;
  #cells = new Int32Array(WIDTH * 1024);
  /** Row numbers by key, with open addressing, never more than half full. */
  #slots = new Int32Array(2 * 1024);

  get(row: number, column: number): number {
    return this.#cells[row * WIDTH + column] ?? 0;
  }

  set(row: number, column: number, value: number): void {
    this.#cells[row * WIDTH + column] = value;
  }

  find([high, low]: SpanKey): number {
    return this.#slots[this.#slotOf(high, low)] ?? 0;
  }

  /** The row of a span, which is added unless it is known. */
  rowOf(key: SpanKey): number {
    const known = this.find(key);
    if (known) return known;
    if ((this.size + 2) * WIDTH > this.#cells.length) this.#grow();
    const row = ++this.size;
    this.#cells.set(key, row * WIDTH);
    this.#slots[this.#slotOf(...key)] = row;
    return row;
  }

  #slotOf(high: number, low: number): number {
    const mask = this.#slots.length - 1;
    for (let slot = low & mask; ; slot = (slot + 1) & mask) {
      const row = this.#slots[slot];
      if (!row || (this.get(row, COLUMN.high) === high && this.get(row, COLUMN.low) === low)) return slot;
    }
  }

  #grow(): void {
    if (this.#cells.length >= MOST_SPANS * WIDTH) {
      throw new ChaosGraphError(
        "more than 8 million spans. Import a shorter period, or each part as a source of its own",
      );
    }
    const cells = new Int32Array(2 * this.#cells.length);
    cells.set(this.#cells);
    this.#cells = cells;
    this.#slots = new Int32Array(2 * this.#slots.length);
    for (let row = 1; row <= this.size; row++) {
      this.#slots[this.#slotOf(this.get(row, COLUMN.high), this.get(row, COLUMN.low))] = row;
    }
  }
}
