/** Which services there are and what each needs, as a team declares it. Names are bare, without `svc:`. */
export interface Topology {
  readonly services: readonly DeclaredService[];
  readonly experiments: readonly DeclaredExperiment[];
}

export interface DeclaredService {
  readonly name: string;
  readonly depends_on: readonly string[];
  readonly tier?: string;
  readonly owner?: string;
  /** How runs spell it: `namespace/name`, `host:port`, a name, or a glob. */
  readonly aliases: readonly string[];
}

/** Stored as JSON. */
export interface DeclaredExperiment {
  readonly title: string;
  /** Its other titles, in which `*` stands for any text. */
  readonly aliases: readonly string[];
  /** Its runs stay in the graph, but no longer count toward any state. */
  readonly retired: boolean;
  /** The services watched by those of its checks that name none. */
  readonly watches?: readonly string[];
}
