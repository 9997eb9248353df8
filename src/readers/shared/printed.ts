import { compact } from "../../base/collections.ts";
import type { Step } from "../../model/run.ts";
import type { Redactor } from "../../redact/redactor.ts";

// What a command printed can show that it did nothing, whatever its exit code says.

function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i");
}

const NO_PROGRAM = anyOf(
  /\S: (?:command )?not found$|command not found: |executable file not found|is not recognized as (?:an internal|the name)/,
  /^(?:\S*\/)?(?:\w*sh|env|timeout|nohup|xargs|sudo): (?!.*\bcd: ).*(?:No such file or directory|Permission denied)$/,
  /can't open file|Cannot find module|^(?:ModuleNotFound|Import|Syntax)Error\b/,
);

const NO_TARGET = anyOf(
  /^No resources found|no matching resources found|no objects passed to|but no name was specified/,
  /No such (?:container|service|process)|no process(?:es)? found|no hosts matched|requires at least 1 argument/,
  /\bno (?:matching |running )?(?:pods?|containers?|instances?|targets?) (?:to \w+|(?:were |was )?(?:found|matched))/,
  /Unit \S+ (?:not loaded|not found|could not be found)|\bnothing to (?:kill|stop|delete)/,
  /^no connection crossed the proxy/,
);

const DRY_RUN = /\((?:server )?dry run\)|DRY-RUN MODE|DryRunOperation/;

const REFUSED = anyOf(
  /command terminated with exit code (?!124|137|143)\d|OCI runtime exec failed/,
  /^Error (?:from server|response from daemon)|^error: (?:unable|the server|you must|unknown|failed|the path|pod)/,
  /Unable to connect to the server|The connection to the server .* was refused|connect to the Docker daemon/,
  /^RTNETLINK answers: (?!No such file)|Cannot find device|qdisc kind is unknown|Exclusivity flag on/,
  /^[\w./-]+(?: v\S+ \(\w+\))?: .*(?:Operation not permitted|Permission denied|you must be root)/,
  /^ssh: (?:connect to host|Could not resolve)|Permission denied \(publickey|Host key verification failed/,
  /^sudo: .*(?:password|terminal) is required|^Failed to (?:stop|restart|kill) \S+: |^Traceback \(most recent call/,
  /^An error occurred \(\w+\) when calling/,
);

/** The request never arrived, or was turned down. A connection that is cut may be the fault at work. */
const CLIENT_ERROR =
  /^curl: \((?:3|6|7|22)\)|^wget: (?:server returned error|bad address|can't connect)|^(?:\(error\) )?(?:ERR|NOAUTH|NOPERM) |^Could not connect to Redis|^psql: error: |^ERROR(?:: | \d{4})/;

/** A shell's start-up files, and the tidying that comes before a fault, complain without harm. */
const NOISE = /\.(?:bashrc|profile|bash_profile|zshrc)\b|setlocale|^warning\b/i;
const WENT_THROUGH =
  /^\S+ "?\S+?"? (?:force )?(?:deleted|evicted)(?: from \S+ namespace)?$|^\S+ (?:scaled|restarted|drained)$|successful run completed/;
const DELETED_POD = /^pod[ /]"?([a-z\d.-]+)"? (?:force )?deleted(?! \()/;
/** Enough for the errors of a few commands, which come first or last. */
const ENDS_READ = 2000;

function linesOf(printed: readonly unknown[]): string[] {
  return printed
    .filter((text) => typeof text === "string")
    .flatMap((text) => (text.length > 2 * ENDS_READ ? [text.slice(0, ENDS_READ), text.slice(-ENDS_READ)] : [text]))
    .flatMap((text) => text.split("\n"))
    .map((line) => line.trim())
    .filter((line) => line !== "" && !NOISE.test(line));
}

/** What the output of a step that succeeded says of what it hit. */
export function outcomeInOutput(
  printed: readonly unknown[],
  redactor: Redactor,
): Pick<Step, "missed" | "error" | "pods"> {
  const lines = linesOf(printed);
  if (lines.length === 0) return {};
  if (lines.some((line) => WENT_THROUGH.test(line))) {
    const pods = lines.flatMap((line) => DELETED_POD.exec(line)?.[1] ?? []);
    return pods.length > 0 ? { pods: pods.map((pod) => redactor.text(pod)) } : {};
  }
  const missed = lines.find((line) => [NO_TARGET, DRY_RUN, NO_PROGRAM, REFUSED].some((sign) => sign.test(line)));
  return compact({
    missed: redactor.output(missed),
    error: redactor.output(lines.find((line) => CLIENT_ERROR.test(line))),
  });
}

/** Whether what a failed probe printed shows that its own program or code is missing. */
export function lacksProgram(printed: readonly unknown[]): boolean {
  // A page that was not found is the system's answer.
  return linesOf(printed).some((line) => NO_PROGRAM.test(line) && !/\b404\b|^\W*error\b.*: not found$/i.test(line));
}
