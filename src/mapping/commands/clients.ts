import type { Category, ServiceRef } from "../../model/run.ts";
import { serviceAt, serviceCalled, withPort } from "../services/address.ts";
import { asksMonitoring, servicesOfQuery, servicesOfQueryRequest } from "../services/monitoring.ts";
import { fault, type Program, type StepEffects } from "./effects.ts";
import { flags, parseOptions } from "./options.ts";

const CURL = flags(`-X --request -H --header -d --data --data-raw --data-binary --data-urlencode --json -F --form -o
  --output -w --write-out -m --max-time --connect-timeout -u --user -U --proxy-user -x --proxy -b --cookie -c
  --cookie-jar -A --user-agent -e --referer -E --cert --key --cacert --retry --retry-delay --retry-max-time --resolve
  --connect-to --url -T --upload-file -D --dump-header -K --config --unix-socket --limit-rate --max-redirs --noproxy
  --oauth2-bearer --interface -r --range`);
const WGET =
  flags(`-O --output-document -o -T --timeout -t --tries --header --post-data --post-file --body-data --method
  -U --user-agent --user --password -P`);
const TOXIPROXY = flags("-h --host -t --type -n --toxicName -a --attribute --toxicity --tox -l --listen");

export function urlsIn(words: readonly string[]): ServiceRef[] {
  const urls = words.flatMap(
    (word) => /(?<![\w+.-])(?!file:|unix:|s3:|gs:)[a-z][\w+.-]{0,30}:\/\/\S+/i.exec(word) ?? [],
  );
  return urls.flatMap((url) => serviceAt(url, "url"));
}

/** An HTTP request. One to Toxiproxy's API hits the proxy that its path names, not Toxiproxy. */
export function effectsOfRequest(method: string, url: string, body = ""): StepEffects {
  if (asksMonitoring(url, body) && !/\/-\/(?:quit|reload)|\/admin\//.test(url)) {
    return { effect: "read", services: [], asks: servicesOfQueryRequest(url, body) };
  }
  const [, proxy, toxics] = /\/proxies\/([^/?]+)(\/toxics)?/.exec(url) ?? [];
  if (proxy && (toxics || url.includes(":8474/"))) {
    const services = serviceCalled(proxy, "toxiproxy");
    if (toxics && method === "DELETE") return { effect: "undo", services };
    return { ...fault(services, /latency/.test(body) ? "latency" : "network"), asks: [] };
  }
  const services = serviceAt(url, "url");
  if (/:8474\/reset$|\/chaosmonkey\/disable$/.test(url)) return { effect: "undo", services };
  return method === "GET" || method === "HEAD" ? { effect: "read", services } : fault(services);
}

const curl: Program = (args) => {
  const options = parseOptions(args, CURL);
  const body = options.values(
    "-d",
    "--data",
    "--data-raw",
    "--data-binary",
    "--data-urlencode",
    "--json",
    "-F",
    "--form",
  );
  const method = options.values("-X", "--request")[0]?.toUpperCase() ?? (body.length > 0 ? "POST" : "GET");
  const urls = [...options.values("--url"), ...options.operands];
  const url = urls.find((operand) => operand.includes("://")) ?? urls.find((operand) => !/^\d+$/.test(operand));
  return effectsOfRequest(method, url ?? "", body.join("&"));
};

const wget: Program = (args) => {
  const options = parseOptions(args, WGET);
  const body = options.values("--post-data", "--body-data", "--post-file");
  const method = options.values("--method")[0]?.toUpperCase() ?? (body.length > 0 ? "POST" : "GET");
  const url = options.operands.find((operand) => operand.includes("://")) ?? options.operands[0];
  return effectsOfRequest(method, url ?? "", body.join("&"));
};

/** A program that only connects to `HOST [PORT]`. */
function connection(valued: string): Program {
  const known = flags(valued);
  return (args) => {
    const [host, port] = args.filter((arg, at) => !arg.startsWith("-") && !known.has(args[at - 1] ?? ""));
    return { effect: "read", services: withPort(serviceCalled(host, "host"), port) };
  };
}

const grpcHealthProbe: Program = (args) => ({
  effect: "read",
  services: serviceCalled(/-addr[= ](\S+)/.exec(args.join(" "))?.[1], "host"),
});

const toxiproxy: Program = (args) => {
  // `-u` is the upstream's address to `create`, and a direction to `toxic`.
  const creates = args.includes("create");
  const options = parseOptions(args, creates ? flags("-h --host -l --listen -u --upstream") : TOXIPROXY);
  const [verb, action, proxy] = options.operands;
  if (creates) return fault(serviceCalled(options.values("-u", "--upstream")[0], "toxiproxy"));
  if (verb !== "toxic") return fault(serviceCalled(action, "toxiproxy"), "network");
  const services = serviceCalled(proxy, "toxiproxy");
  if (/^(?:remove|delete|r|d)$/.test(action ?? "")) return { effect: "undo", services };
  return fault(services, options.values("-t", "--type")[0] === "latency" ? "latency" : "network");
};

const STATEMENTS: readonly (readonly [Category, RegExp])[] = [
  ["outage", /pg_terminate_backend|\b(?:kill|shutdown|failover|stepDown|client pause|debug segfault)\b/i],
  ["latency", /pg_sleep|\bsleep\b/i],
  ["data", /\b(?:flushall|flushdb|drop|truncate|delete from|lock tables?)\b/i],
];

function databaseClient(portFlag: string): Program {
  const valued = flags(`-h --host ${portFlag} --port -c -e -U -u -d`);
  return (args) => {
    const options = parseOptions(args, valued);
    const text = args.join(" ");
    const host = options.values("-h", "--host")[0] ?? /(?:^| )host=(\S+)/.exec(text)?.[1];
    const services = withPort(serviceCalled(host, "host"), options.values(portFlag, "--port")[0]);
    return fault(services.length > 0 ? services : urlsIn(args), STATEMENTS.find(([, rule]) => rule.test(text))?.[0]);
  };
}

export const CLIENT_PROGRAMS: Readonly<Record<string, Program>> = {
  curl,
  wget,
  promtool: (args) => ({ effect: "read", services: [], asks: servicesOfQuery(args.join(" ")) }),
  nc: connection("-w -i -p -s -q"),
  ncat: connection("-w -i -p -s"),
  ping: connection("-c -i -W -w -s -t -I"),
  grpcurl: connection("-d -H -max-time -import-path -proto"),
  grpc_health_probe: grpcHealthProbe,
  "grpc-health-probe": grpcHealthProbe,
  pg_isready: (args, inspect) => ({ ...databaseClient("-p")(args, inspect), effect: "read" }),
  "toxiproxy-cli": toxiproxy,
  psql: databaseClient("-p"),
  mysql: databaseClient("-P"),
  mysqladmin: databaseClient("-P"),
  mariadb: databaseClient("-P"),
  "redis-cli": databaseClient("-p"),
  "valkey-cli": databaseClient("-p"),
  mongosh: databaseClient("--port"),
};
