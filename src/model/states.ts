// The states that runs can put a service, an experiment or a dependency in.
/** In the order in which they call for attention. */
export const SERVICE_STATES = ["broke", "stale", "unchecked", "untested", "passed"] as const;
export type ServiceState = (typeof SERVICE_STATES)[number];

/** In the order in which they call for attention. */
export const EXPERIMENT_STATES = ["regressed", "failing", "stale", "unproven", "passing"] as const;
export type ExperimentState = (typeof EXPERIMENT_STATES)[number];

/** What a watched service's checks did under a fault on another service. Worst first; `unproven` is the lack of a proof. */
export const PROOF_STATES = ["broke", "suspected", "recovered", "stale", "unproven", "survived"] as const;
export type ProofState = (typeof PROOF_STATES)[number];

/** Whether a service broke as the one that a fault hit, as one whose check failed, or as both. */
export const BREAK_ROLES = ["hit", "watched", "both"] as const;
export type BreakRole = (typeof BREAK_ROLES)[number];
