// How a secret is known by its place or its shape, when nobody has told us its value.

export const REDACTED = "[redacted]";

const SECRET_WORD =
  /(?:password|passwd|passphrase|secret|token|apikey|accesskey|secretkey|privatekey|credential|cookie)s?$|^(?:pass|pwd|pw|creds|bearer|jwt|authorization|signature|sig|sessionid|requirepass|sshpass)$/;
// `token_ttl` and `secret_service` are about a secret without being one.
const HARMLESS_ENDING =
  /^(?:name|host|hostname|port|url|uri|endpoint|address|service|svc|container|pod|namespace|selector|file|path|ttl|type|count|seconds|secs|s|ms|stdin|store|server)$/;
const PUBLIC_KEY = /^(?:label|tag|partition|routing|cache|redis|sort|primary|topology|host|public)$/;

/** Whether a key, flag or variable of this name holds a secret. */
export function isSecretName(name: string): boolean {
  const words: readonly string[] =
    name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  if (words[0] === "secrets") return true;
  const last = words.at(-1) ?? "";
  if (HARMLESS_ENDING.test(last)) return false;
  if (last.endsWith("auth") || words.some((word) => SECRET_WORD.test(word))) return true;
  const key = words.lastIndexOf("key");
  return key > 0 && !PUBLIC_KEY.test(words[key - 1] ?? "");
}

/** Programs whose short flags take a secret, a header or a cookie. */
const SECRET_FLAGS = [
  { program: "curl", flags: "-[sSfkLvi]*[uUHb]|--user|--proxy-user|--header|--proxy-header" },
  { program: "wget|k6|oha|hey|ab|grpcurl", flags: "-H|--header" },
  { program: "redis-cli|valkey-cli|redis-benchmark", flags: "-a|AUTH|auth" },
  { program: "sshpass|login|mongo|mongosh|cqlsh|rabbitmqadmin", flags: "-p" },
  { program: "sqlcmd|mosquitto_pub", flags: "-P" },
  // MySQL's password is joined to its flag; a word after `-p` is the database.
  { program: "mysql|mysqladmin|mysqldump|mariadb", flags: "-p(?=\\S)" },
];

const VALUE = String.raw`(?:\\"[^"]*"|"(?:\\.|[^"\\])*"|'[^']*'|["']?(?:\\.|[^\s"';|&])+)`;
const COMMANDS = SECRET_FLAGS.map(({ program, flags }) => ({
  program: new RegExp(`(?:^|/)(?:${program})$`),
  flag: new RegExp(`^(?:${flags})`),
  inLine: new RegExp(String.raw`(?<![\w-])(?:${program})(?= )(?:"[^"]*"|'[^']*'|\\\n|[^;|&\n])*`, "g"),
  flagInLine: new RegExp(String.raw`(\s(?:${flags})(?:=| +|(?<=\s-\w+)))${VALUE}`, "g"),
}));

const SHAPES: readonly (readonly [RegExp, string])[] = [
  // A URL keeps its host, which names a service. The password may hold `/` or `@`.
  [/(:\/\/)(?:[^\s/:@[]*:(?!\d+(?:[/?#\s"']|$))[^\s"]{0,512}|[^\s/?#"]{0,512})@/g, "$1"],
  [/(?<![^\s"'=(])[\w.-]+:[^\s/"']{1,256}@(?!sha256:)(?=[\w[$])/g, ""],
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*-----|$)/g, REDACTED],
  [
    /\b(cookie: *(?=[\w.-]{1,80}=)|authorization: *(?=bearer|basic|digest|token|negotiate|aws4|apikey))[^\n"']+/gi,
    `$1${REDACTED}`,
  ],
  [/\b(Bearer|Basic) +(?=[\w.~+/-]*[\d=_]|[\w.~+/-]+[A-Z])[\w.~+/=-]{6,}/g, `$1 ${REDACTED}`],
  [/\b(identified by|password) +'[^']*'/gi, `$1 ${REDACTED}`],
  [/([?&](?:key|code)=)[^\s&"']+/g, `$1${REDACTED}`],
  [/(hooks\.slack\.com\/|\/api\/webhooks\/)[\w/-]+/g, `$1${REDACTED}`],
  [
    /(?<![\w-])(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|A[KS]IA[A-Z\d]{16}|(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|hvs\.|AIza)[\w-]{10,}|sk-(?=[\w-]*[A-Z])[\w-]{20,})/g,
    REDACTED,
  ],
];

// `auth:8080` is an address, so a colon counts only when no port follows it.
const NAMED = /(?<![\w.-])([\w.-]{2,80})(?:\\?["']? ?(?:=>?|:(?!\/\/|\d{1,5}\b)) *|(?<=(?<![\w.-])--[\w-]+) +(?!-))/g;
const NAMED_VALUE = new RegExp(`\\[redacted\\]|(?:(?:Bearer|Basic|Token) +)?${VALUE}`, "y");
const ENVIRONMENT_NAME = /^[A-Z][A-Z\d_]+$/;
/** Variables set on a command line that say what is attacked. */
export const TARGET_VARIABLE = /(?:^|_|^PG)(?:HOST|CONTAINER|CONTAINER_ID|SERVICE|TARGET|TARGET_IP|UPSTREAM|POD)$/;

/** In a title, `Auth: 500ms of latency` is a heading and what follows it. Masking that would merge experiments. */
function isProse(name: string, rest: string): boolean {
  return /auth$/i.test(name) || (!/pass/i.test(name) && /^(?:[A-Za-z][a-z-]{0,20}|\d{1,5}[a-z%]{0,3}) \w/.test(rest));
}

function maskNamedValues(text: string, isCommand: boolean): string {
  let result = "";
  let copied = 0;
  NAMED.lastIndex = 0;
  for (let match = NAMED.exec(text); match; match = NAMED.exec(text)) {
    const name = match[1] ?? "";
    const isEnvironment = isCommand && match[0] === `${name}=` && ENVIRONMENT_NAME.test(name);
    const isHeading = !isCommand && match[0] === `${name}: ` && isProse(name, text.slice(NAMED.lastIndex));
    if (isHeading || !(isEnvironment ? !TARGET_VARIABLE.test(name) : isSecretName(name))) continue;
    NAMED_VALUE.lastIndex = NAMED.lastIndex;
    if (!NAMED_VALUE.test(text)) continue;
    result += text.slice(copied, NAMED.lastIndex) + REDACTED;
    copied = NAMED.lastIndex = NAMED_VALUE.lastIndex;
  }
  return result + text.slice(copied);
}

// Most names and outputs have none of these, and need no closer look.
const SUSPECT = /[:=@_]|\s-|^-|bearer|basic|password|identified|auth|eyJ|A[KS]IA|AIza|hvs\.|hooks|glpat-|xox|sk-/i;

/** In a command, the values of environment variables go too. */
export function maskSecrets(text: string, isCommand = false): string {
  if (!SUSPECT.test(text)) return text;
  let masked = text;
  for (const { inLine, flagInLine } of COMMANDS) {
    masked = masked.replace(inLine, (command) => command.replace(flagInLine, `$1${REDACTED}`));
  }
  for (const [shape, replacement] of SHAPES) masked = masked.replace(shape, replacement);
  return maskNamedValues(masked, isCommand);
}

/** The same for a command that is already split into words, where a flag and its value are apart. */
export function maskWords(words: readonly string[]): string[] {
  const flags = new Set<RegExp>();
  let secretFollows = false;
  return words.map((word, index) => {
    if (secretFollows) {
      secretFollows = false;
      return REDACTED;
    }
    for (const { program, flag } of COMMANDS) if (program.test(word)) flags.add(flag);
    const flag = [...flags].map((pattern) => pattern.exec(word)?.[0]).find(Boolean);
    secretFollows = flag === word || (/^--?[\w-]{3,}$/.test(word) && isSecretName(word));
    if (flag?.startsWith("-") && !secretFollows && (!flag.startsWith("--") || word[flag.length] === "=")) {
      return flag + REDACTED;
    }
    // Here a value runs to the end of its word, spaces and all.
    const name = /^([\w.-]+)=/.exec(word)?.[1];
    const isScript = /^-\w*c$/.test(words[index - 1] ?? "");
    return name && isSecretName(name) && !isScript ? `${name}=${REDACTED}` : maskSecrets(word, true);
  });
}
