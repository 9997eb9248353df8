// The states that runs can put a service or an experiment in.
/** In the order in which they call for attention. */
export const SERVICE_STATES = ["broke", "stale", "unchecked", "untested", "passed"] as const;
export type ServiceState = (typeof SERVICE_STATES)[number];

/** In the order in which they call for attention. */
export const EXPERIMENT_STATES = ["regressed", "failing", "stale", "unproven", "passing"] as const;
export type ExperimentState = (typeof EXPERIMENT_STATES)[number];
