import { TARGET_VARIABLE } from "../../redact/patterns.ts";
import { categoryIn } from "../category.ts";
import { serviceCalled } from "../services/address.ts";
import { CLIENT_PROGRAMS, urlsIn } from "./clients.ts";
import { CONTAINER_PROGRAMS } from "./containers.ts";
import { combinedEffects, fault, NO_EFFECT, type Program, type StepEffects } from "./effects.ts";
import { HOST_PROGRAMS } from "./hosts.ts";
import { KUBERNETES_PROGRAMS } from "./kubectl.ts";
import { flags, leadingOptions } from "./options.ts";
import { commandsOf } from "./shell.ts";

const MAX_NESTING = 12;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const KEYWORD = /^(?:if|then|elif|else|while|until|do|!|\{)$/;
const HARMLESS_PROGRAMS =
  /^(?:echo|printf|sleep|true|false|:|exit|set|cd|export|wait|test|\[\[?|fi|done|for|\}|cat|grep|head|tail|tr|cut|awk|sort|shuf|wc|jq|seq|pgrep|pidof|trap)$/;

/** A program that runs the rest of its words as a command, after `operands` of its own. */
function wrapper(valued: string, operands = 0): Program {
  const known = flags(valued);
  return (args, inspect) => inspect(leadingOptions(args, known).rest.slice(operands));
}

const shell: Program = (args, inspect) => {
  const script = args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
  return inspect(script < 0 ? leadingOptions(args, flags("-o")).rest : (args[script + 1] ?? ""));
};

const PROGRAMS: ReadonlyMap<string, Program> = new Map(
  Object.entries({
    ...CONTAINER_PROGRAMS,
    ...KUBERNETES_PROGRAMS,
    ...HOST_PROGRAMS,
    ...CLIENT_PROGRAMS,
    ...Object.fromEntries(["sh", "bash", "dash", "zsh", "ash", "ksh", "su"].map((name) => [name, shell])),
    sudo: wrapper("-u --user -g --group -h --host -p --prompt -C -D"),
    doas: wrapper("-u"),
    env: wrapper("-u --unset -C --chdir"),
    timeout: wrapper("-s --signal -k --kill-after", 1),
    nice: wrapper("-n"),
    xargs: wrapper("-n -I -P -L -d"),
    sshpass: wrapper("-p -f -d -P"),
    nsenter: wrapper("-t --target"),
    ...Object.fromEntries(["nohup", "exec", "time", "command", "setsid"].map((name) => [name, wrapper("")])),
  }),
);

/** What a command does and to which services. It is only read, never run. */
export function inspectCommand(command: readonly string[] | string, depth = 0): StepEffects {
  if (depth > MAX_NESTING) return fault([]);
  if (typeof command !== "string") return inspectWords(command, depth);
  return combinedEffects(
    commandsOf(command).map(({ words, writes }) => {
      const effects = inspectWords(words, depth);
      // Even `echo` changes something when it writes to a file.
      if (effects.effect !== "none" || writes.length === 0) return effects;
      return fault([], writes.some((file) => /^\/etc\/(?:hosts|resolv\.conf)$/.test(file)) ? "dns" : undefined);
    }),
  );
}

function inspectWords(words: readonly string[], depth: number): StepEffects {
  const start = words.findIndex((word) => !ASSIGNMENT.test(word) && !KEYWORD.test(word));
  if (start < 0) return NO_EFFECT;
  const [path = "", ...args] = words.slice(start);
  const name = (path.split(/[/\\]/).at(-1) ?? "").replace(/\.exe$/i, "");
  if (HARMLESS_PROGRAMS.test(name)) return NO_EFFECT;

  const program = PROGRAMS.get(name);
  const effects =
    program?.(args, (inner) => inspectCommand(inner, depth + 1)) ?? fault(urlsIn(args).slice(0, 1), categoryIn(name));
  if (effects.services.length > 0) return effects;
  // Tumult's plugin scripts, and database clients, are told their target in the environment.
  const services = words.slice(0, start).flatMap((word) => {
    const [, variable = "", value] = ASSIGNMENT.exec(word) ?? [];
    return TARGET_VARIABLE.test(variable) ? serviceCalled(value, variable) : [];
  });
  return { ...effects, services };
}
