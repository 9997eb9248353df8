import { mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, orElse } from "../../base/errors.ts";

const TICKET = /^\d+-(\d+)/;

/**
 * A first-come queue of the processes that want a store: a folder beside it with an empty file for each. It exists
 * only while someone is in it. DuckDB's own lock keeps the store safe; this only keeps it fair, since processes that
 * merely retry can starve. So every failure here is ignored.
 */
export class Queue {
  readonly folder: string;
  #ticket: string | undefined;

  constructor(store: string) {
    this.folder = `${store}.queue`;
  }

  /** Takes a place, unless the folder cannot be written. */
  join(): void {
    if (!this.#ticket) this.#take(`${String(Date.now()).padStart(15, "0")}-${process.pid}`);
  }

  #take(ticket: string): void {
    this.#ticket = undefined;
    // The last to leave may remove the folder between our two steps.
    for (let attempt = 0; attempt < 20 && !this.#ticket; attempt++) {
      try {
        orElse(() => mkdirSync(this.folder), undefined);
        writeFileSync(join(this.folder, ticket), "");
        this.#ticket = ticket;
      } catch (error) {
        if (codeOf(error) !== "ENOENT") return;
      }
    }
  }

  leave(): void {
    if (!this.#ticket) return;
    for (const entry of this.#entries()) if (ownerOf(entry) === process.pid) this.#remove(entry);
    this.#ticket = undefined;
    orElse(() => rmdirSync(this.folder), undefined);
  }

  /** A name for a file of our own, which the others will clear away if we are killed. */
  scratchFile(): string | undefined {
    return this.#ticket && join(this.folder, `${this.#ticket}.new`);
  }

  /** The first ticket of a living process, if it is before ours. Clears away those of the dead. */
  ahead(): string | undefined {
    let entries = this.#entries();
    if (this.#ticket && !entries.includes(this.#ticket)) {
      // Another process took us for stuck. We are not, and keep our place.
      this.#take(this.#ticket);
      entries = this.#entries();
    }
    for (const entry of entries) {
      if (entry === this.#ticket) return undefined;
      const owner = ownerOf(entry);
      if (owner !== process.pid && isAlive(owner)) return entry;
      if (this.#ticket) this.#remove(entry);
    }
    return undefined;
  }

  ticketOf(pid: number): string | undefined {
    return this.#entries().find((entry) => ownerOf(entry) === pid);
  }

  /** For a ticket whose owner lets its turn pass: it is suspended, or its process id has been given to another. */
  discard(ticket: string): void {
    if (this.#ticket) this.#remove(ticket);
  }

  #entries(): string[] {
    return orElse(() => readdirSync(this.folder), [])
      .filter((entry) => TICKET.test(entry))
      .sort();
  }

  #remove(entry: string): void {
    orElse(() => rmSync(join(this.folder, entry)), undefined);
  }
}

function ownerOf(ticket: string): number {
  return Number(TICKET.exec(ticket)?.[1]);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
