import type { VNode } from "preact";
import { oneLine } from "../../src/base/text.ts";
import { inPlace } from "../../src/present/breaks.ts";
import { minuteOf, STATES, signOf } from "../../src/present/states.ts";
import type { Result } from "../client/api.ts";
import { addressOfNode } from "./links.tsx";

export type RecentRun = NonNullable<Result<"history">["experiments"][number]["recent"]>[number];

/** Verdicts from the oldest to the newest. The strip is one stop for Tab, and the arrow keys move along it. */
export function Strip({
  recent = [],
  current,
}: {
  readonly recent?: readonly RecentRun[];
  readonly current?: string;
}): VNode {
  const marks = recent.map((one, at) => {
    const label = oneLine(`${one.void ? "void" : one.verdict}, ${minuteOf(one.started_at)}${inPlace(one)}`);
    return (
      <a
        key={one.run}
        class={STATES[one.verdict].tone}
        href={addressOfNode(one.run)}
        title={label}
        aria-label={label}
        aria-current={one.run === current || undefined}
        tabIndex={at > 0 ? -1 : 0}
        onKeyDown={moveAlong}
      >
        {signOf(one.verdict)}
      </a>
    );
  });
  return <span class="strip">{marks.reverse()}</span>;
}

function moveAlong({ key, target }: KeyboardEvent): void {
  if (!(target instanceof Element)) return;
  const next = { ArrowLeft: target.previousElementSibling, ArrowRight: target.nextElementSibling }[key];
  if (next instanceof HTMLElement) next.focus();
}
