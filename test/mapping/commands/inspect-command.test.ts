import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { injectionsOf, servicesOf } from "../mapped.ts";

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
    ["kubectl drain worker-2", "", "outage"],
    ["kubectl delete namespace -l app=shop", "", "outage"],
    ["pkill nginx && curl http://cart/health; docker logs cart", "", "outage"],
    ["pumba --random kill db cache", "", "outage"],
    ["docker exec toxiproxy toxiproxy-cli toxic add -t latency db", "db", "latency"],
    ["curl -X POST -H 'Host: cart' http://localhost/crash", "cart", "other"],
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
