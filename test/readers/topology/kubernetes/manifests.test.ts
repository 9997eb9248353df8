import fc from "fast-check";
import { expect, it } from "vitest";
import { ChaosGraphError } from "../../../../src/base/errors.ts";
import { yaml } from "../../samples.ts";
import { app, deployment, env, imported, list, object, service } from "../imported.ts";

const read = (...items) => imported({ "all.json": list(...items) });
const shop = { namespace: "shop" };
const needsOf = (container, pod = {}, ...more) =>
  read(app("web", { ...shop, container, pod }), app("db", shop), app("cache", shop), ...more).services.web.depends_on;

it.each([
  ["X", "db:5432", ["db"]],
  ["X", "jdbc:postgresql://db/x", ["db"]],
  ["X", "mongodb://u:p@db-0.db:27017,cache.shop:27017/x?w=1", ["cache", "db"]],
  ["X", "http://db:1,http://cache:2", ["cache", "db"]],
  ["X", "db.shop.svc.acme.internal", ["db"]],
  ["X", "dns:///db:7070", ["db"]],
  ["X", "root:pw@tcp(db:3306)/x", ["db"]],
  ["X", "Host=db;Database=cache;Password=cache:80", ["db"]],
  ["X", "postgres://u:a/b@c;d@db/x", ["db"]],
  ["JAVA_OPTS", "-Xmx1g -Dspring.redis.host=cache -Dname=db", ["cache"]],
  ["PGHOST", "db", ["db"]],
  ["KAFKA_BROKERS", "db, cache", ["cache", "db"]],
  ["PAY_URL", "https://key:pw@db/v1?to=a@b.org", ["db"]],
  ["PAY_URL", "https://key@api.stripe.com/v1", ["api.stripe.com"]],
  ["DB_HOST", "db.com", ["db.com"]],
  ["DB_HOST", "db.billing.svc", ["db.billing"]],
  ["IMAGE_PROVIDER_HOST", "cache", ["cache"]],
  ["SETTINGS", '{"host": "db", "name": "cache"}', ["db"]],
  ["SETTINGS", "host     = db\nname     = cache", ["db"]],
  ["LOG_TARGET", "system.out", []],
  ["BASE_URL", "https://shop.example.org", []],
  ["POSTGRES_DB", "db", []],
  ["DB_SERVER_USER", "db", []],
  ["DB_PASSWORD", "db:5432", []],
  ["DB_URL", "postgres://admin:12/34@10.0.0.1/x", []],
  ["NO_PROXY", "db:80,cache.shop.svc", []],
  ["CORS_ORIGINS", "http://db", []],
  ["SIDECAR_IMAGE", "cache:70", []],
  ["SELF_ADDR", "web:80", []],
  ["DB_ADDR", "localhost:5432,127.0.0.1:1,$(HOST_IP):8125", []],
  ["CONFIG_URL", "file:///db/x", []],
])("finds in %s=%s the services %j", (name, value, expected) => {
  expect(needsOf(env({ [name]: value }))).toEqual(expected);
});

it.each([
  [["--store=db:5432", "--name", "cache"], ["db"]],
  [["--redis-host", "cache"], ["cache"]],
  [["sh", "-c", "until nc -z -w 2 db 5432; do echo waiting for cache; done"], ["db"]],
  [["sh", "-c", "pg_isready -h db -U cache"], ["db"]],
])("finds in the command line %j the services %j", (args, expected) => {
  expect(needsOf({}, { initContainers: [{ args }] })).toEqual(expected);
});

it("reads ConfigMaps as a container gets them, and never a Secret", () => {
  const map = (name, data) => object("v1", "ConfigMap", name, { data }, shop);
  const container = {
    envFrom: [{ configMapRef: { name: "shared" } }, { secretRef: { name: "keys" } }],
    env: [
      { name: "OLD_ADDR", valueFrom: { secretKeyRef: { name: "keys", key: "A_URL" } } },
      { name: "NAME", valueFrom: { configMapKeyRef: { name: "names", key: "queue" } } },
      { name: "QUEUE", value: "amqp://$(NAME):5672" },
    ],
  };
  const { via } = read(
    app("web", { ...shop, container, pod: { volumes: [{ configMap: { name: "nginx" } }] } }),
    ...["db", "old", "queue", "api", "vault"].map((name) => app(name, shop)),
    map("shared", { DB_ADDR: "db:1", OLD_ADDR: "old:1" }),
    map("names", { queue: "queue", OTHER_ADDR: "old:1" }),
    map("nginx", { "site.conf": "# was http://old\nproxy_pass http://api;\nreturn 301 https://example.org;" }),
    object("v1", "Secret", "keys", { stringData: { A_URL: "http://vault" } }, shop),
  );
  expect(via).toEqual({
    "web>db": "env DB_ADDR from ConfigMap shared",
    "web>queue": "env QUEUE",
    "web>api": "ConfigMap nginx, site.conf",
  });
});

it("makes one service of a Service's workloads, with their other names as aliases", () => {
  const versions = ["v1", "v2"].map((version) => deployment(`reviews-${version}`, { labels: { app: "rev", version } }));
  const { services } = read(
    versions,
    service("reviews", { selector: { app: "rev" } }),
    service("reviews-public", { selector: { app: "rev" } }),
    service("kubernetes", { selector: null }),
  );
  expect(services).toEqual({
    reviews: {
      aliases: ["rev", "reviews-public", "reviews-v1", "reviews-v2"],
      depends_on: [],
      selector: "app=rev",
      workload: "deployment",
      risks: ["no_readiness_probe", "no_limits"],
    },
  });
});

it("keeps one name in two namespaces apart", () => {
  const both = ["shop", "bank"].flatMap((namespace) => [
    ...app("db", { namespace }),
    ...app(`${namespace}-api`, { namespace, container: env({ DB_HOST: "db" }) }),
  ]);
  const { services, via } = read(both);
  expect(Object.keys(via)).toEqual(["bank-api>db.bank", "shop-api>db.shop"]);
  expect(services["db.shop"]).toMatchObject({ namespace: "shop", aliases: ["shop/db"] });
});

it("folds pods into their owners, and counts them only where the owner is missing", () => {
  const pod = (app, suffix) =>
    object(
      "v1",
      "Pod",
      `${app}-7d9f8-${suffix}`,
      { spec: { containers: [{}] } },
      {
        labels: { app, "pod-template-hash": "7d9f8" },
        ownerReferences: [{ kind: "ReplicaSet", name: `${app}-7d9f8` }],
      },
    );
  const { services } = read(pod("a", "x"), pod("a", "y"), pod("b", "x"), pod("b", "y"), deployment("b"));
  expect(services).toMatchObject({
    a: { risks: ["no_limits"], selector: "app=a", workload: "deployment" },
    b: { risks: ["single_replica", "no_limits"] },
  });
  expect(Object.keys(services)).toEqual(["a", "b"]);
});

const SOUND = {
  ports: [{ name: "http", containerPort: 8080 }],
  readinessProbe: { httpGet: { path: "/ready?key=x", port: "http" } },
  resources: { limits: { cpu: 1, memory: "1Gi" } },
};

it("reads health, owner and tier", () => {
  const labels = { app: "cart", tier: "edge", "acme.com/team": "shop" };
  expect(read(app("cart", { ...shop, labels, container: SOUND, replicas: 2 })).services.cart).toEqual({
    ...{ health: "http://cart.shop.svc:80/ready", namespace: "shop", selector: "app=cart", workload: "deployment" },
    ...{ owner: "shop", tier: "edge", aliases: [], depends_on: [] },
  });
});

const budget = (selector) => object("policy/v1", "PodDisruptionBudget", "b", { spec: { selector } });

it.each([
  [[], ["single_replica"]],
  [
    [
      object("autoscaling/v2", "HorizontalPodAutoscaler", "h", {
        spec: { minReplicas: 2, scaleTargetRef: { name: "cart" } },
      }),
    ],
    undefined,
  ],
  [[budget({ matchLabels: { app: "other" } })], ["single_replica", "no_disruption_budget"]],
  [[budget({ matchExpressions: [{ key: "app", operator: "In", values: ["cart"] }] })], ["single_replica"]],
  [
    [budget({ matchExpressions: [{ key: "app", operator: "NotIn", values: ["cart"] }] })],
    ["single_replica", "no_disruption_budget"],
  ],
])("claims only the risks that the export shows (%#)", (more, risks) => {
  expect(read(app("cart", { container: SOUND }), more).services.cart.risks).toEqual(risks);
});

it("passes over a chart's templates in a folder, and refuses one that is named", () => {
  const files = {
    "t.yaml": "apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .Release.Name }}\n",
    "db.yaml": app("db").map(yaml).join("---\n"),
  };
  expect(imported(files, false)).toMatchObject({
    services: { db: {} },
    warnings: [expect.stringContaining("1 template")],
  });
  expect(() => imported(files)).toThrow(/^t\.yaml: .*helm template/);
});

it("reads or refuses manifests in which any value is of the wrong type", () => {
  const text = list(app("web", { container: { ...SOUND, ...env({ A_URL: "db:1" }) } }), budget({}));
  const keys = [...text.matchAll(/"\w+":/g)];
  const property = fc.property(
    fc.constantFrom(...keys),
    fc.constantFrom("null", "7", '"x"', "[]", "[null]", "{}"),
    (key, value) => {
      try {
        imported({
          "a.json": `${text.slice(0, key.index)}${key[0]}${value},"was":${text.slice(key.index + key[0].length)}`,
        });
      } catch (error) {
        expect(error).toBeInstanceOf(ChaosGraphError);
      }
    },
  );
  fc.assert(property, { seed: 6, numRuns: 300 });
});
