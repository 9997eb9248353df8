import { derived } from "../base/cache.ts";
import type { Outline } from "../model/outline.ts";
import { isSmaller } from "../model/size.ts";
import type { RunRef } from "../view/series.ts";

// A sweep of fault sizes gives one experiment thousands of outlines. Holding each against every other would take
// seconds, and is needless: what a run repeats, a run that differs only by larger faults repeats too.

/** Up to this many runs, leaving some out would cost more than it saves. */
const FEW = 16;

/** Equal for outlines that differ only in how large their faults were. */
const shapeOf = derived((outline: Outline): string =>
  JSON.stringify(outline, (key, value: unknown) => (key === "size" && value ? Object.keys(value) : value)),
);

function isAtLeast({ series: { outline } }: RunRef, { series: { outline: other } }: RunRef): boolean {
  return outline.injections.every(({ size }, at) => !isSmaller(size, other.injections[at]?.size));
}

/** The run behind an item, and whatever else tells it from other items of that run. */
export type RunOfItem<Item> = (item: Item) => readonly [run: RunRef, detail?: number];

/** Some items, of which it may drop those that differ from another only by smaller faults. */
export class LargestFaults<Item> {
  readonly #runOf: RunOfItem<Item>;
  readonly #few: Item[] = [];
  #byShape: Map<string, Item[]> | undefined;

  constructor(runOf: RunOfItem<Item>) {
    this.#runOf = runOf;
  }

  /** False if it was dropped at once, for one that was added before. */
  add(item: Item): boolean {
    if (this.#few.length < FEW) return this.#few.push(item) > 0;
    const [run, detail = ""] = this.#runOf(item);
    const shape = detail + shapeOf(run.series.outline);
    this.#byShape ??= new Map();
    const alike = this.#byShape.get(shape) ?? [];
    if (alike.some((one) => isAtLeast(this.#runOf(one)[0], run))) return false;
    this.#byShape.set(shape, [...alike.filter((one) => !isAtLeast(run, this.#runOf(one)[0])), item]);
    return true;
  }

  some(holds: (item: Item) => boolean): boolean {
    if (this.#few.some(holds)) return true;
    return this.#byShape !== undefined && [...this.#byShape.values()].some((alike) => alike.some(holds));
  }
}

/** Of runs given newest first, leaves out some whose faults a newer one of the same outcome has matched. */
export function withoutMatchedByNewer(newestFirst: readonly RunRef[]): readonly RunRef[] {
  if (newestFirst.length <= FEW) return newestFirst;
  const largest = new LargestFaults((run: RunRef) => [run]);
  return newestFirst.filter((run) => largest.add(run));
}
