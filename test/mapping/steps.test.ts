import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { categoryOf, isCleanupAction, mapRun } from "../../src/mapping/map-run.ts";
import { serviceAt } from "../../src/mapping/services/address.ts";
import { workloadOfPod } from "../../src/mapping/services/index.ts";
import { json, read, shell, toolkitAction, toolkitJournal } from "../readers/documents.ts";

// Every case goes through a reader, so that redaction is shown to leave the services alone.
function injectionsOf(providers, plan = {}) {
  const method = providers.map((given, index) =>
    toolkitAction(`s${index}`, typeof given === "string" ? shell(given) : given),
  );
  return mapRun(read(json(toolkitJournal({ plan: { method, ...plan } }))).runs[0]).outline.injections;
}
const hitsOf = (provider) => injectionsOf([provider])[0].hits;
const servicesOf = (provider) =>
  hitsOf(provider)
    .map((hit) => hit.service.slice(4))
    .join(" ");
const plugin = (module, func, input = {}) => ({ type: "python", module, func, arguments: input });

describe("a command line", () => {
  it.each([
    ["docker stop -t 5 db", "db", "outage"],
    ["docker stop 3f4e8a9b2c1d db", "db", "outage"],
    ["docker pause db; sleep 2", "db", "outage"],
    ["docker pause db; sleep 2; docker unpause db", "db", "outage"],
    ["docker kill -s SIGSTOP 'db' \"cache\" 2>&1 >/dev/null", "db cache", "outage"],
    ["# freeze it, don't stop it\ndocker pause db # now\ndocker \\\n  stop cache", "db cache", "outage"],
    ["sudo -u root env A=1 timeout 5 /usr/bin/podman container restart db", "db", "outage"],
    ["if true; then docker rm -f db; fi", "db", "outage"],
    ["docker pause db && curl -sf http://cart/health", "db", "outage"],
    ["docker kill $(docker ps -qf name=db)", "db", "outage"],
    ["docker ps -q --filter name=db | xargs -n 1 docker kill", "db", "outage"],
    ["docker exec -it -u root -e A=b db stress-ng --cpu 1", "db", "resource"],
    ["docker exec db sh -c 'tc qdisc add dev eth0 root netem delay 1s'", "db", "latency"],
    ["docker exec cache redis-cli -a pw FLUSHALL", "cache", "data"],
    ["docker update --cpus 0.1 db", "db", "resource"],
    ["docker network disconnect backend db", "db", "network"],
    ["docker run --rm --net container:db netshoot tc qdisc add dev eth0 root netem loss 5%", "db", "network"],
    ["docker run --rm -v a:b example/pumba:1 netem -d 8s delay -t 200 db cache", "db cache", "latency"],
    ["docker run --rm alpine sleep 5", "", "other"],
    ["docker compose -f a.yml -p shop stop -t 1 db", "db", "outage"],
    ["docker-compose up -d --scale cart=0", "cart", "outage"],
    ["pumba -r kill 're2:^db'", "", "outage"],
    ["pumba stress -d 5s --stressors='--cpu 2' db", "db", "resource"],
    ["kubectl -n shop delete pod -l app=db", "db", "outage"],
    ["kubectl delete pod cart-77c77f678f-sjpnv db-0 --grace-period 0", "cart db", "outage"],
    ["kubectl delete pod -l 'app in (cart, db),tier=x'", "cart db", "outage"],
    ["kubectl delete pod -l 'tier=data,app!=db'", "", "outage"],
    ["kubectl scale --replicas 0 deploy/cart", "cart", "outage"],
    ["kubectl rollout restart statefulset db", "db", "outage"],
    ["kubectl exec -c main db-1 -- date -s tomorrow", "db", "clock"],
    ["kubectl delete configmap settings", "", "outage"],
    ["kubectl apply -f chaos.yaml", "", "other"],
    ["ssh -p 2222 -o A=b deploy@edge 'sudo reboot'", "edge", "outage"],
    ["ssh edge docker stop db", "db", "outage"],
    ["sudo systemctl stop nginx.service", "nginx", "outage"],
    ["service nginx restart", "nginx", "outage"],
    ["iptables -A OUTPUT -d 10.0.0.7 -p udp --dport 53 -j DROP", "10.0.0.7", "dns"],
    ["curl -X POST -u a:b -x http://proxy:3128 http://auth:8080/crash", "auth", "other"],
    [`curl -d '{"type":"latency"}' localhost:8474/proxies/db/toxics`, "db", "latency"],
    ["toxiproxy-cli toxic add -t latency -a latency=100 db", "db", "latency"],
    ["psql postgres://u:pw@db:5432/x -c 'SELECT pg_terminate_backend(1)'", "db", "outage"],
    ["psql -h db <<SQL\nDROP TABLE a; docker stop b\nSQL", "db", "other"],
    ["./tool --dsn=amqp://u:pw@queue/", "queue", "other"],
    ["TUMULT_CONTAINER=db plugins/netem-delay.sh", "db", "latency"],
    ["echo 'docker stop db' http://cart", "", "other"],
    ["docker stop $NAME ${OTHER:-db} db-*", "", "outage"],
  ])("%j hits %j, as %s", (line, services, category) => {
    expect([servicesOf(line), injectionsOf([line])[0].category]).toEqual([services, category]);
  });

  it.each([[["stop", "-t", 5, "db"]], ["stop -t 5 'db'"], [{ stop: "", "-t": 5, db: null }]])(
    "may be given as %j",
    (input) => {
      expect(servicesOf({ type: "process", path: "docker", arguments: input })).toBe("db");
    },
  );

  it("never gives a service with shell syntax in its name", () => {
    const words = `docker kubectl ssh curl sh -c exec stop run pumba pod delete -l -n -- db app=db http://a:1 $X \${ $( ) ' " \\ ; | > << # \``;
    const lines = fc
      .array(fc.constantFrom(...words.split(" "), "\n"), { maxLength: 14 })
      .map((parts) => parts.join(" "));
    fc.assert(
      fc.property(lines, (line) => {
        for (const { service } of injectionsOf([line]).flatMap((injection) => injection.hits)) {
          expect(service).toMatch(/^svc:[^$'"`|<>\s]+$/);
        }
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

it.each([
  ["tumult-net", { listen: "0.0.0.0:1", upstream: "cart:8080", host: "edge" }, "cart"],
  ["acme", { url: "postgres://u:pw@db:5432/x" }, "db"],
  ["acme", { service: "${unknown}", base_url: "http://cart" }, ""],
  ["acme", { host: "localhost", container: "db" }, "db"],
  ["acme", { name: "my-fault" }, ""],
  ["tumult-ssh", { host: "edge", command: "reboot" }, "edge"],
  ["tumult-db-postgres", { pg_host: "db", pg_password: "x" }, "db"],
  ["tumult-kafka", { kafka_bootstrap: "k1:9092,k2:9092" }, "k1 k2"],
  ["tumult-process", { name: "nginx" }, "nginx"],
  ["tumult-kubernetes", { namespace: "shop", name: "cart-77c77f678f-sjpnv" }, "cart"],
  ["chaosk8s.pod.actions", { label_selector: "app=cart", container_name: "main" }, "cart"],
  ["chaosk8s.pod.actions", { name_pattern: "^cart-.*" }, "cart"],
  ["chaosk8s.pod.actions", { name_pattern: "(cart|db)" }, ""],
  ["chaosaws.ec2.actions", { filters: [{ Name: "tag:Service", Values: ["cart"] }] }, "cart"],
  ["chaosazure.webapp.actions", { filter: "where resourceGroup=='shop' and name=='cart'" }, "cart"],
])("%s with %j hits %j", (module, input, services) => {
  expect(servicesOf(plugin(module, "delete_pod", input))).toBe(services);
});

it.each([
  [plugin("a", "b", { upstream: "cart:8080" }), { service: "svc:cart", via: "upstream", endpoint: "cart:8080" }],
  [plugin("a", "b", { host: "[fd00::1]:53" }), { service: "svc:fd00::1", via: "host", endpoint: "[fd00::1]:53" }],
  ["kubectl -n shop delete pod -l app=db", { service: "svc:db", via: "label_selector", namespace: "shop" }],
  ["redis-cli -h cache -p 6380 shutdown", { service: "svc:cache", via: "host", endpoint: "cache:6380" }],
  [
    { type: "http", url: "http://db.shop.svc.cluster.local/x" },
    { service: "svc:db", via: "url", namespace: "shop" },
  ],
])("says how %j was found", (provider, hit) => {
  expect(hitsOf(provider)).toStrictEqual([hit]);
});

it.each([
  ["http://cart:8080/health?a=b", "cart"],
  ["postgres://u:p/w@db:5432/x", "db"],
  ["10.0.0.1:5432", "10.0.0.1"],
  ["cache:main", "cache:main"],
  ["fd00::1", "fd00::1"],
  ["http://cart:${port}/", "cart"],
  ["db-0.db.shop.svc", "db"],
  ["https://${host}/", undefined],
  ["/var/run/db.sock", undefined],
])("the service at %s is %s", (raw, name) => {
  expect(serviceAt(raw, "url")[0]?.name).toBe(name);
});

it.each([
  ["agent-x7k2p", "agent"],
  ["report-28391040-x7k2p", "report"],
  ["nginx-https", "nginx-https"],
  ["order-cache", "order-cache"],
])("the pod %s belongs to %s", (pod, workload) => {
  expect(workloadOfPod(pod)).toBe(workload);
});

it.each([
  ["tumult-net", "inject_latency", "latency"],
  ["tumult-net", "terminate_connections", "network"],
  ["tumult-network", "add-corruption", "network"],
  ["tumult-network", "delay-dns", "dns"],
  ["tumult-pumba", "netem-corrupt", "network"],
  ["tumult-pumba", "stress-container", "resource"],
  ["tumult-containers", "limit-memory", "resource"],
  ["tumult-db-postgres", "kill-connections", "outage"],
  ["tumult-db-postgres", "exhaust-connections", "resource"],
  ["tumult-db-redis", "flush-all", "data"],
  ["tumult-kafka", "partition-broker", "network"],
  ["tumult-timewarp", "skew-clock", "clock"],
  ["tumult-timewarp", "entropy-drain", "resource"],
  ["tumult-kubernetes", "drain_node", "outage"],
  ["litmus", "pod-network-loss", "network"],
  ["tumult-ssh", "execute", "other"],
])("%s::%s is a fault of the category %s", (name, action, category) => {
  expect([categoryOf(name, action), isCleanupAction(name, action)]).toEqual([category, false]);
});

describe("clean-up", () => {
  const faultsOf = (providers, plan) => injectionsOf(providers, plan).map(({ fault }) => fault.slice(6));

  it.each(
    `unpause-container start-primary partition-broker-rollback k6-stop reset-tc block-dns-rollback resume-process
    stop-entropy-drain restore-clock uncordon_node delete_network_policy aws_fis_stop_experiment azure_chaos_cancel
    network_blackhole_rollback stop_proxy clear_fault`.split(/\s+/),
  )("includes the action %s", (action) => {
    expect(faultsOf([plugin("acme", action)])).toEqual([]);
  });

  it.each([
    "docker unpause db 2>/dev/null || true",
    "docker kill -s SIGCONT db && echo done",
    "kill -CONT $(pgrep db)",
    "docker start db",
    "ssh edge sudo tc qdisc del dev eth0 root",
    "iptables -D INPUT -j DROP",
    "kubectl uncordon n1",
    "toxiproxy-cli toxic remove -n slow db",
  ])("includes %s", (line) => {
    expect(faultsOf(["docker stop db", line])).toEqual(["s0"]);
  });

  it.each(["docker start hog", "docker unpause db; ./script.sh", "iptables -D INPUT -j ACCEPT", "./restore.sh"])(
    "leaves %s a fault, being in doubt",
    (line) => {
      expect(faultsOf(["docker stop db", line])).toEqual(["s0", "s1"]);
    },
  );

  it.each([
    [["./a.sh", "./b.sh"], "./b.sh", ["s0"]],
    [["docker restart db"], "docker restart db", ["s0"]],
    [["./a.sh", "MODE=on ./b.sh", "MODE=off ./b.sh"], "MODE=off ./b.sh", ["s0", "s1"]],
  ])("of %j with the rollback %s leaves %j", (method, rollback, faults) => {
    expect(faultsOf(method, { rollbacks: [toolkitAction("undo", shell(rollback))] })).toEqual(faults);
  });
});
