import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { bindNet, Proxies } from "../../../src/runner/providers/tumult-net.ts";
import { freePort, isListening } from "../support.ts";

/** An echo server behind the proxy that one of the plugin's functions starts. */
async function proxied(name: string, input = {}) {
  const echo = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
    socket.on("error", () => {}).pipe(socket),
  );
  await once(echo.listen(0, "127.0.0.1"), "listening");
  const [proxies, port] = [new Proxies(), await freePort()];
  onTestFinished(async () => {
    await proxies.close();
    echo.close();
  });
  const ends = { listen: `127.0.0.1:${port}`, upstream: `127.0.0.1:${echo.address().port}` };
  const call = (called: string, more = {}) => bindNet(called, { ...ends, ...more })(proxies);
  expect((await call(name, input)).failure).toBeUndefined();

  /** Sends, closes its own half, and reads to the end. */
  async function exchange(sent: Buffer | string = "ping") {
    const start = performance.now();
    const reads: Buffer[] = [];
    for await (const read of connect(port, "127.0.0.1").end(sent)) reads.push(read);
    return { received: Buffer.concat(reads), reads: reads.length, ms: performance.now() - start };
  }
  return { exchange, call, port, echo };
}

const outcomes = async (times: number, attempt: () => Promise<unknown>) => {
  const found = [];
  for (let n = 0; n < times; n++)
    found.push(
      await attempt().then(
        ({ received }) => received.length > 0,
        () => false,
      ),
    );
  return found;
};

it("start_proxy with no effect passes megabytes unchanged", async () => {
  const sent = randomBytes(4_000_000);
  expect((await (await proxied("start_proxy")).exchange(sent)).received.equals(sent)).toBe(true);
});

it("inject_latency holds an answer back", async () => {
  const { received, ms } = await (await proxied("inject_latency", { delay_ms: "300" })).exchange();
  expect(String(received)).toBe("ping");
  expect(ms).toBeGreaterThan(295);
});

it("jitter keeps bytes in order, and stays within its bounds", async () => {
  const sent = randomBytes(1_000_000);
  const { received, ms } = await (await proxied("inject_latency", { delay_ms: 200, jitter_ms: 100 })).exchange(sent);
  expect(received.equals(sent)).toBe(true);
  expect(ms).toBeGreaterThan(95);
});

it("throttle_bandwidth counts in bytes a second", async () => {
  const sent = randomBytes(20_000);
  const { received, ms } = await (await proxied("throttle_bandwidth", { rate_bps: 40_000 })).exchange(sent);
  expect(received.equals(sent)).toBe(true);
  expect(ms).toBeGreaterThan(495);
});

it("fragment_stream delivers one write in many reads", async () => {
  const sent = randomBytes(200);
  const { received, reads } = await (await proxied("fragment_stream", { slice_bytes: 4 })).exchange(sent);
  expect(received.equals(sent)).toBe(true);
  expect(reads).toBeGreaterThan(25);
});

it("corrupt_bytes changes its share of the bytes, the same ones for the same seed", async () => {
  const through = async (seed: number) =>
    (await (await proxied("corrupt_bytes", { probability: 0.05, seed })).exchange(Buffer.alloc(20_000))).received;
  const received = await through(7);
  // Each byte passes twice.
  expect(received.filter(Boolean).length / 20_000).toBeCloseTo(0.1, 1);
  expect([received.equals(await through(7)), received.equals(await through(8))]).toEqual([true, false]);
});

it("terminate_connections resets its share of the connections", async () => {
  expect(await outcomes(5, (await proxied("terminate_connections", { probability: 1 })).exchange)).not.toContain(true);
  const survivors = (
    await outcomes(60, (await proxied("terminate_connections", { probability: 0.5 })).exchange)
  ).filter(Boolean);
  expect(Math.abs(survivors.length - 30)).toBeLessThan(12);
});

it("start_proxy combines effects", async () => {
  const { received, ms } = await (await proxied("start_proxy", { delay_ms: 100, corrupt_prob: 1 })).exchange(
    "a long enough text",
  );
  expect(received).toHaveLength(18);
  expect(String(received)).not.toBe("a long enough text");
  expect(ms).toBeGreaterThan(95);
});

it("stop_proxy cuts open connections, frees the port, and succeeds when there is no proxy", async () => {
  const { call, port, echo } = await proxied("inject_latency", { delay_ms: 60_000 });
  const client = connect(port, "127.0.0.1").on("error", () => {});
  const closed = new Promise((resolve) => client.on("close", resolve));
  client.resume().write("ping");
  await once(echo, "connection");
  expect((await call("inject_latency")).failure).toContain("in use");
  await call("stop_proxy");
  await closed;
  expect(await isListening(port)).toBe(false);
  expect(await call("stop_proxy")).toEqual({ output: `no proxy on 127.0.0.1:${port}` });
});

it("drops a client whose upstream is gone, and goes on listening", async () => {
  const { exchange, echo, port } = await proxied("start_proxy");
  await once(echo.close(), "close");
  expect(await outcomes(2, exchange)).toEqual([false, false]);
  expect(await isListening(port)).toBe(true);
});
