import { flags } from "./options.ts";

const ALWAYS =
  flags(`echo printf sleep usleep true false : exit set unset cd export read local wait test [ [[ fi done for
  } break continue return trap cat grep egrep head tail tr cut awk sort uniq shuf wc jq seq expr bc base64 basename
  dirname diff column pgrep pidof ls pwd stat du df free ps top uptime uname hostname whoami id which type printenv
  netstat ss lsof vmstat iostat mpstat nproc journalctl dmesg dig nslookup host getent traceroute tcpdump logger mkdir
  mktemp md5sum sha1sum sha256sum sha512sum`);

/** Programs that are harmless with some arguments. */
const WHEN: Readonly<Record<string, RegExp>> = {
  sed: /^(?!(?:.* )?(?:-\w*i|--in-place))/s,
  find: /^(?!.*-(?:delete|exec))/s,
  tar: /^(?:-?[zjJv]*[ct][zjJv]*f|--create|--list) (?!.*--remove-files)/s,
  chmod: /^[ua]?\+x /,
  command: /^-v /,
  git: /^(?:clone|fetch|pull|status|log|diff|rev-parse)\b/,
  helm: /^(?:list|ls|status|get|history|repo|version|template)\b/,
  ip: /^(?:-\w+ )*\w+(?: (?:show|list|get)\b.*)?$/,
  aws: /(?:^| )(?:(?:describe|list|get)-[\w-]+|wait|update-kubeconfig|s3 ls)(?: |$)/,
  ...each("az gcloud", /^(?:[a-z-]+ )*?(?:list|show|describe|login|get-credentials)(?: |$)/),
  ...each("apt apt-get apk yum dnf pip pip3 npm", /^(?:-\S+ )*(?:install|add|update|ci)\b/),
  ...each(
    "python python3 node",
    /^-[ce] (?:\s*(?:import [\w, ]+|(?:print|time\.sleep|console\.log)\([^()]*\))\s*(?:;|$))+$/,
  ),
};

function each(names: string, rule: RegExp): Record<string, RegExp> {
  return Object.fromEntries(names.split(" ").map((name) => [name, rule]));
}

/** Whether a command only prints, waits, reads or sets up. */
export function isHarmless(name: string, args: readonly string[]): boolean {
  const line = args.join(" ");
  if (name === "awk" && /system ?\(|\bwhile\b|\bfor ?\(;;/.test(line)) return false;
  return ALWAYS.has(name) || (Object.hasOwn(WHEN, name) && line.length < 500 && WHEN[name]?.test(line) === true);
}

/** Reading an endless device burns a core, or with `tail` fills memory. */
export function readsForEver(name: string, args: readonly string[]): boolean {
  return /^(?:cat|tail|gzip|bzip2|xz|\w+sum)$/.test(name) && args.some((arg) => /^\/dev\/(?:zero|u?random)$/.test(arg));
}

/** A loop that never rests, or a fork bomb. Each of its commands is harmless by itself. */
export function isBusyLoop(line: string): boolean {
  return (/\bwhile +(?:true|:|\[ 1 \])/.test(line) && !/\bsleep\b/.test(line)) || line.includes(":(){");
}

/** Writing to one of these records something, and changes nothing. */
export function isLog(file: string): boolean {
  return /\.(?:log|out|csv)$|^\/dev\/(?:stdout|stderr|tty)$/.test(file);
}
