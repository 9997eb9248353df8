import { hostIn } from "../hosts.ts";

/** Something in a setting that may be a host. */
export interface Mention {
  readonly host: string;
  /** It has a scheme or a port. */
  readonly isAddress: boolean;
  /** It is the value of a key such as `DB_HOST` or `--server`. */
  readonly hasAddressKey: boolean;
  /** That key is plain enough to vouch for a host that no Service has. `LOG_TARGET` and `BASE_URL` are not. */
  readonly hasHostKey: boolean;
  /** It may be a piece of a password, and so counts only if a Service has this name. */
  readonly mayBeSecret: boolean;
}

const TOKEN =
  /[a-z][\w+.:-]{0,40}:\/\/(?:(?![,;][a-z][\w+]{0,20}:\/\/)[^\s"'<>`\\])*|(?:\$[({]\w+[)}]|[^\s,;="'()[\]{}<>`|&\\])+/gi;
const NO_NETWORK = /^(?:file|unix|s3a?|gs|classpath|docker|oci|arn|spiffe|sqlite\w*|jdbc:(?:sqlite|h2))\b/i;
/** Commands whose argument is a host, as init containers use to wait for one. */
const NETWORK_COMMAND = /(?:^|\/)(?:nc|ncat|nslookup|dig|ping|telnet|curl|wget|wait-for[\w.-]*)$/;

// These are matched against a key's words in lower case: `spring.redisHost` is `spring redis host`.
const ADDRESS_KEY =
  /^h$|(?:hosts?|hostnames?|addrs?|address(?:es)?|urls?|uris?|endpoints?|servers?)\b|\b(?:service|svc|brokers?|upstreams?|backends?|targets?|nodes|seeds|bootstrap|peers|dsn|connect|connection|source|pass$)\b/;
const HOST_KEY =
  /^(?!(?:app|base|web|site) url$).*(?:host|addr|url|uri|endpoint|\bservers?$|brokers?$|nodes$|dsn$|connection string$)/;
/** Without a scheme or a port, only a key that ends so tells a host from a dotted secret, as in `URL_SIGNING_SALT`. */
const ENDS_AS_HOST_KEY =
  /(?:host(?:name)?|addr(?:ess|esse)?|url|uri|endpoint|server|broker|node|dsn)s?(?: (?:name|list|primary|secondary|master|replica|read(?:er)?|writer?|r[ow]|internal|private))*$/;
const EMAIL_ADDRESS = /^(?:mailto:)?[\w.+-]+@[\w-]+\.[\w.-]+$/;
const SECRET_KEY = /(?:password|passwd|(?<!proxy |grpc |cgi |wsgi )\bpass|pwd|secret|token|\bkey|apikey|credentials?)$/;
const NO_ADDRESS_KEY =
  /\b(?:user|username|db|database|type|driver|scheme|protocol|namespace|mode|account)$|^(?:otel |dd |jaeger )?service(?: name)?$/;
/** What the program is called by, or lets in, or leaves alone. */
const NO_CALL_KEY =
  /\b(?:listen\w*|bind|advertised?|origins?$|cors|redirect|callback|no proxy|non proxy|noproxy|allowed|whitelist|allowlist|trusted|image(?: name| tag| repository)?$|audience|docs? url|documentation|homepage|root url|site url|public url|external url|virtual host|server name|xmlns)\b/;

/**
 * The possible hosts in a variable's value, a command line or a file. `name` is the key of the text as a whole, and
 * keys within it, as in `--db=x` or `host: x`, go for the value that follows them.
 */
export function mentionsIn(text: string, name = ""): Mention[] {
  const whole = wordsOf(name);
  if (SECRET_KEY.test(whole) || NO_CALL_KEY.test(whole)) return [];
  const mentions: Mention[] = [];
  let key = whole;
  for (const line of text.split("\n").filter((one) => !/^\s*(?:#|\/\/)/.test(one))) {
    // Items of a list belong to the key above them.
    if (!/^\s*- /.test(line)) key = whole;
    const lastAt = line.lastIndexOf("@");
    for (const { 0: token, index } of line.matchAll(TOKEN)) {
      const after = line.slice(index + token.length, index + token.length + 40);
      const isKey = !token.includes("://") && (/^(?: *=|["'] ?:)/.test(after) || token.endsWith(":"));
      // A connection string's keys may have two words, as in `;User Id=`.
      if (line[index - 1] === ";" && /^ \w+=/.test(after)) continue;
      if (token === "-" || token === ":" || (key === "host" && /^-\w+$|^\d+$/.test(token))) continue;
      if (isKey || token.startsWith("-")) key = wordsOf(token.replace(/^-D/, ""));
      else if (NETWORK_COMMAND.test(token)) key = "host";
      else {
        if (!SECRET_KEY.test(key) && !NO_CALL_KEY.test(key)) {
          const hasAddressKey = ADDRESS_KEY.test(key) && !NO_ADDRESS_KEY.test(key);
          for (const { end, ...found } of hostsOf(token)) {
            mentions.push({
              ...found,
              hasAddressKey,
              hasHostKey: hasAddressKey && HOST_KEY.test(key) && (found.isAddress || ENDS_AS_HOST_KEY.test(key)),
              mayBeSecret: lastAt >= index + end,
            });
          }
        }
        if (!/^["']?,/.test(after) && !/^\s*- /.test(line)) key = whole;
      }
    }
  }
  return mentions;
}

function wordsOf(key: string): string {
  return key
    .slice(0, 200)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^a-z]+/gi, " ")
    .trim()
    .toLowerCase();
}

/** `end` is where the host's part of the token ends. An `@` beyond it could still close a password. */
function hostsOf(token: string): { host: string; isAddress: boolean; end: number }[] {
  if ((NO_NETWORK.test(token) && token.includes(":/")) || EMAIL_ADDRESS.test(token)) return [];
  // SQL Server writes `tcp:db`, and Oracle `db:1521:SID`.
  const scheme = /^[\w+.:-]+?:\/\/\/?|^tcp:(?=[a-z])/.exec(token)?.[0] ?? "";
  const hostsFrom = (start: number): ReturnType<typeof hostsOf> => {
    const [authority = ""] = token
      .slice(start)
      .replace(/^\/\//, "")
      .split(/[/?#;)]/, 1);
    return authority
      .slice(authority.lastIndexOf("@") + 1)
      .split(",")
      .flatMap((part) => {
        const host = hostIn(part.replace(/(:\d+):\w+$/, "$1"));
        return host
          ? { host, isAddress: scheme !== "" || /:(?:\d\d|\$)/.test(part), end: start + authority.length }
          : [];
      });
  };
  // A password that nobody escaped may hold a slash, and the host then follows the last `@`.
  const hasPassword = /^[^/?:@]*:(?!\d+[/?]).*@/.test(token.slice(scheme.length));
  return hostsFrom(hasPassword && !/\?.*=.*@/.test(token) ? token.lastIndexOf("@") + 1 : scheme.length);
}
