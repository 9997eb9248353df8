export interface Warning {
  readonly text: string;
  /** The ids of the runs or experiments that it concerns. */
  readonly about?: readonly string[];
}

/** Stands for an id, in a warning that concerns every run of its ingest. */
export const EVERY_RUN = "*";
