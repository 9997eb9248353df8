const SERVICE_KEYS = new Set(
  `<< build cap_add cap_drop cgroup_parent command container_name cpu_quota cpu_shares cpuset depends_on devices dns
  dns_search dockerfile domainname entrypoint env_file environment expose extends external_links extra_hosts hostname
  image ipc labels links log_driver log_opt logging mac_address mem_limit mem_swappiness memswap_limit net pid ports
  privileged read_only restart security_opt shm_size stdin_open stop_signal tty ulimits user volume_driver volumes
  volumes_from working_dir`.split(/\s+/),
);

/**
 * Version 1 has its services at the top level. Helm values and CI jobs have an `image` there too, so every entry must
 * say what it runs, and hold no key but Compose's. Any other text is given up within its first lines.
 */
export function isComposeVersion1(text: string): boolean {
  let entry: { indent?: string; runs: boolean } | undefined;
  for (const [, indent = "", line = ""] of text.matchAll(/^( *)([^#\s].*)/gm)) {
    if (indent === "") {
      if (line.trim() === "---") continue;
      if (entry?.runs === false || !/^["']?\w[\w.-]*["']?:\s*(?:[#&].*)?$/.test(line)) return false;
      entry = { runs: false };
      continue;
    }
    if (!entry) return false;
    entry.indent ??= indent;
    if (indent !== entry.indent || line.startsWith("-")) continue;
    if (!SERVICE_KEYS.has(/^["']?([\w<]+)["']?:/.exec(line)?.[1] ?? "")) return false;
    entry.runs ||= /^["']?(?:(?:image|build|<<)["']?: *[^#\s]|extends)/.test(line);
  }
  return entry?.runs === true;
}
