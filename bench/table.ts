export function quantile(samples: readonly number[], share: number): number {
  const sorted = [...samples].sort((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? Number.NaN;
}

export function median(samples: readonly number[]): number {
  return quantile(samples, 0.5);
}

export function figure(value: number): string {
  return value.toLocaleString("en", value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

export function printTable(heading: string, columns: readonly string[], rows: readonly (readonly string[])[]): void {
  const lines = [columns, columns.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`\n### ${heading}\n\n${lines.join("\n")}`);
}

/** Measurements that have a budget. */
export class Budgets {
  readonly #rows: string[][] = [];
  missed = 0;

  /** `value` must be at most `most`. */
  absolute(what: string, value: number, most: number, unit: string): void {
    this.#add(what, `${figure(value)} ${unit}`, `${figure(most)} ${unit}`, value / most);
  }

  /** A time that must be at most `times` that of `base`. */
  relative(what: string, ms: number, baseMs: number, times: number, base: string): void {
    const measured = `${figure(ms)} ms, ${(ms / baseMs).toFixed(2)} × ${figure(baseMs)} ms`;
    this.#add(what, measured, `${times} × ${base}`, ms / baseMs / times);
  }

  print(): void {
    printTable("Budgets", ["What", "Measured", "Budget", "Share of budget"], this.#rows);
  }

  #add(what: string, measured: string, budget: string, share: number): void {
    const met = share <= 1;
    if (!met) this.missed++;
    this.#rows.push([what, measured, budget, `${share.toFixed(2)}${met ? "" : " **missed**"}`]);
  }
}
