/** A plugin of Tumult's, and the names of its actions, clean-up included. Probes are no part of it. */
export interface Plugin {
  readonly name: string;
  readonly actions: readonly string[];
}

const ACTIONS: Readonly<Record<string, string>> = {
  "tumult-cloud":
    "aws_ec2_stop_instance aws_ec2_terminate_instance gcp_compute_stop_instance aws_fis_start_experiment " +
    "aws_fis_stop_experiment azure_chaos_start azure_chaos_cancel",
  "tumult-containers": "kill-container stop-container pause-container unpause-container limit-cpu limit-memory",
  "tumult-db-mysql": "kill-connections lock-table",
  "tumult-db-postgres": "kill-connections lock-table inject-latency exhaust-connections",
  "tumult-db-redis": "flush-all block-clients simulate-failover",
  "tumult-kafka": "kill-broker partition-broker add-broker-latency partition-broker-rollback",
  "tumult-kubernetes":
    "delete_pod scale_deployment cordon_node uncordon_node drain_node apply_network_policy delete_network_policy " +
    "pod_network_latency pod_stress",
  "tumult-loadtest": "k6-start k6-stop",
  "tumult-net":
    "inject_latency terminate_connections throttle_bandwidth fragment_stream corrupt_bytes start_proxy stop_proxy",
  "tumult-network":
    "add-latency add-packet-loss add-corruption reset-tc block-dns delay-dns redirect-dns partition-host " +
    "block-dns-rollback redirect-dns-rollback partition-host-rollback",
  "tumult-process": "kill-process suspend-process resume-process",
  "tumult-pumba":
    "netem-delay netem-loss netem-duplicate netem-corrupt netem-rate iptables-loss kill-container pause-container " +
    "stop-container stress-container",
  "tumult-ssh": "execute",
  "tumult-stress": "cpu-stress memory-stress io-stress combined-stress",
  "tumult-timewarp":
    "skew-clock advance-clock-past-cert-expiry token-ttl entropy-drain rng-pressure stop-entropy-drain restore-clock",
  "tumult-windows": "process_kill cpu_stress network_blackhole network_blackhole_rollback",
};

/**
 * The script and native plugins that Tumult 3.0 ships. Within a plugin, the plainest action of each category comes
 * first. A manifest that is found replaces its plugin's entry.
 */
export const TUMULT_PLUGINS: readonly Plugin[] = Object.entries(ACTIONS).map(([name, actions]) => ({
  name,
  actions: actions.split(" "),
}));

/** The script plugins that Tumult would find. */
export interface InstalledPlugins {
  readonly plugins: readonly Plugin[];
  /** A line for each manifest that could not be read. */
  readonly problems: readonly string[];
}
