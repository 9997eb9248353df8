import type { VNode } from "preact";
import type { BreakRole, ProofState, ServiceState } from "../../src/model/states.ts";
import { PROOF_LOOKS, STATES, type State, signOf, type Tone } from "../../src/present/states.ts";
import { count } from "./text.tsx";

export interface Look {
  readonly tone: Tone;
  readonly sign: string;
  readonly label: string;
  readonly meaning: string;
  readonly filled?: boolean;
}

const ROLES: Readonly<Record<BreakRole, Omit<Look, "tone">>> = {
  hit: { sign: "✕", label: "broke: hit", meaning: "a run broke when a fault hit it" },
  watched: { sign: "▼", label: "broke: fell", meaning: "its own check failed under a fault on another", filled: true },
  both: { sign: "✕▼", label: "broke: hit and fell", meaning: "it was hit, and its own check failed", filled: true },
};

export function stateLook(state: State): Look {
  return { ...STATES[state], sign: signOf(state), label: state };
}

export function serviceLook(state: ServiceState, role: BreakRole | undefined): Look {
  return role ? { tone: "bad", ...ROLES[role] } : stateLook(state);
}

export function proofLook(state: ProofState): Look {
  return { ...PROOF_LOOKS[state], label: state };
}

export function Badge({ of, label }: { readonly of: State | Look; readonly label?: string }): VNode {
  const look = typeof of === "string" ? stateLook(of) : of;
  return (
    <span class={`badge ${look.tone}${look.filled ? " filled" : ""}`} title={`${look.label}: ${look.meaning}`}>
      <Sign>{look.sign}</Sign>
      {label ?? look.label}
    </span>
  );
}

export function Sign({ children }: { readonly children: string }): VNode {
  return (
    <span class="sign" aria-hidden="true">
      {children}
    </span>
  );
}

interface CountsProps<Counted> {
  readonly states: readonly Counted[];
  readonly of: (state: Counted) => number;
  readonly look: (state: Counted) => Look;
}

/** How many are in each state that has any. */
export function Counts<Counted extends string>({ states, of, look }: CountsProps<Counted>): VNode {
  return (
    <span class="chips">
      {states
        .filter((state) => of(state) > 0)
        .map((state) => (
          <Badge key={state} of={look(state)} label={`${count(of(state))} ${look(state).label}`} />
        ))}
    </span>
  );
}
