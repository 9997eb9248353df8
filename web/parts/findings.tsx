import type { VNode } from "preact";
import type { Result } from "../client/api.ts";
import { Badge, type Look } from "./badges.tsx";
import { NodeLink, Sentence } from "./links.tsx";
import { Text } from "./text.tsx";

type GateFinding = Result<"check">["findings"][number];

const FAILS: Look = { tone: "bad", sign: "✕", label: "fails", meaning: "it fails the gate" };
const WAIVED: Look = { tone: "warn", sign: "!", label: "waived", meaning: "a waiver keeps it from failing the gate" };

export function FindingBadge({ of }: { readonly of: GateFinding }): VNode {
  return <Badge of={of.fails ? FAILS : WAIVED} />;
}

export function FindingText({
  of: { problem, run, waived_until, waiver_reason },
}: {
  readonly of: GateFinding;
}): VNode {
  return (
    <>
      <p>
        <Sentence>{run ? `${problem} (${run})` : problem}</Sentence>
      </p>
      {waived_until && (
        <p class="muted">
          Waived until {waived_until}: <Text>{waiver_reason ?? ""}</Text>
        </p>
      )}
    </>
  );
}

export function FindingService({ of: { service } }: { readonly of: GateFinding }): VNode {
  return service ? <NodeLink id={service} /> : <span class="muted">no service</span>;
}
