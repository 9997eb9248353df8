import { createHash } from "node:crypto";
import { lookup } from "node:dns/promises";
import { once, setMaxListeners } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { networkInterfaces } from "node:os";
import { Transform } from "node:stream";
import { pause } from "../clock.ts";

export interface ProxyAddress {
  readonly host: string;
  readonly port: number;
}

/** What a proxy does to its connections. Zero turns an effect off. */
export interface Faults {
  readonly delay_ms: number;
  readonly jitter_ms: number;
  /** Bytes a second, for each direction of each connection. */
  readonly rate_bps: number;
  readonly slice_bytes: number;
  readonly corrupt_prob: number;
  readonly terminate_prob: number;
  readonly seed: string;
}

interface DelayedChunk {
  readonly bytes: Buffer;
  /** When it may go on, by `performance.now()`. */
  readonly due: number;
}

type Random = () => number;

/** Reads that may wait out their delay together, before the sender is made to wait. */
const CHUNKS_IN_FLIGHT = 256;
/** A throttled stream flows in this many pieces a second, and not in bursts. */
const PIECES_A_SECOND = 20;
/** Without a gap, the receiver would read slices as one. */
const SLICE_GAP_S = 0.001;

/** A TCP proxy that injects faults into what passes through it. It lives in our process, and so cannot outlive it. */
export class FaultyProxy {
  readonly #server: Server;
  readonly #upstream: ProxyAddress;
  readonly #faults: Faults;
  readonly #disconnects = new Set<() => void>();
  #accepted = 0;

  constructor(upstream: ProxyAddress, faults: Faults) {
    this.#upstream = upstream;
    this.#faults = faults;
    this.#server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => this.#serve(client));
  }

  get connections(): number {
    return this.#accepted;
  }

  async listen(address: ProxyAddress): Promise<void> {
    await once(this.#server.listen(address), "listening");
    // A failed accept costs one connection. It must not cost the run its rollbacks.
    this.#server.on("error", () => {});
    if (await this.#isOwnUpstream()) {
      await this.close();
      throw new Error("the upstream is the same address by another name. Listen on another port");
    }
  }

  /** Such a proxy would call itself until no file descriptor was left for the rollbacks. */
  async #isOwnUpstream(): Promise<boolean> {
    const bound = this.#server.address() as AddressInfo;
    if (bound.port !== this.#upstream.port) return false;
    const everywhere = bound.address === "0.0.0.0" || bound.address === "::";
    const own = everywhere ? Object.values(networkInterfaces()).flat() : [bound];
    const upstreams = await lookup(this.#upstream.host, { all: true }).catch(() => []);
    return upstreams.some(({ address }) => own.some((one) => one?.address === address));
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    for (const disconnect of this.#disconnects) disconnect();
    await closed;
  }

  #serve(client: Socket): void {
    const faults = this.#faults;
    const number = this.#accepted++;
    const random = (purpose: string): Random => seeded(`${faults.seed} ${number} ${purpose}`);
    client.on("error", () => {});
    if (random("fate")() < faults.terminate_prob) {
      client.resetAndDestroy();
      return;
    }
    const upstream = connect({ ...this.#upstream, allowHalfOpen: true, noDelay: true });
    const ended = new AbortController();
    setMaxListeners(0, ended.signal);
    const disconnect = (): void => {
      ended.abort();
      client.destroy();
      upstream.destroy();
      this.#disconnects.delete(disconnect);
    };
    this.#disconnects.add(disconnect);
    client.on("error", disconnect);
    upstream.on("error", disconnect);
    const jitter = random("jitter");
    // Only answers are held back, so that a round trip grows by the delay once.
    const delay = (): number => faults.delay_ms + (2 * jitter() - 1) * faults.jitter_ms;
    const requests = chunksFrom(client, () => 0, ended.signal);
    const answers = chunksFrom(upstream, delay, ended.signal);
    Promise.all([
      forward(requests, upstream, faults, random("requests"), ended.signal),
      forward(answers, client, faults, random("answers"), ended.signal),
    ]).then(disconnect, disconnect);
  }
}

/** Each read is stamped as it arrives, so that the delays of a long stream overlap and do not add up. */
function chunksFrom(source: Socket, delay: () => number, signal: AbortSignal): AsyncIterable<DelayedChunk> {
  const stamper = new Transform({
    signal,
    readableObjectMode: true,
    readableHighWaterMark: CHUNKS_IN_FLIGHT,
    transform: (bytes: Buffer, _encoding, done) => done(null, { bytes, due: performance.now() + delay() }),
  });
  return source.pipe(stamper.on("error", () => {}));
}

async function forward(
  chunks: AsyncIterable<DelayedChunk>,
  sink: Socket,
  { rate_bps, slice_bytes, corrupt_prob }: Faults,
  random: Random,
  signal: AbortSignal,
): Promise<void> {
  const until = (time: number): Promise<void> => pause((time - performance.now()) / 1000, signal);
  const size = Math.min(slice_bytes || Infinity, Math.ceil(rate_bps / PIECES_A_SECOND) || Infinity);
  let nextSendAt = 0;
  for await (const { bytes, due } of chunks) {
    await until(due);
    if (corrupt_prob > 0) corrupt(bytes, corrupt_prob, random);
    nextSendAt = Math.max(nextSendAt, due);
    for (let start = 0; start < bytes.length; start += size) {
      const piece = bytes.subarray(start, start + size);
      if (rate_bps > 0) {
        nextSendAt += (1000 * piece.length) / rate_bps;
        await until(nextSendAt);
      }
      signal.throwIfAborted();
      if (!sink.write(piece)) await once(sink, "drain", { signal });
      if (slice_bytes > 0) await pause(SLICE_GAP_S, signal);
    }
  }
  await once(sink.end(), "finish", { signal });
}

/** Flips one bit of each byte that is hit. */
function corrupt(bytes: Buffer, probability: number, random: Random): void {
  bytes.forEach((byte, index) => {
    if (random() < probability) bytes[index] = byte ^ (1 << Math.floor(8 * random()));
  });
}

/** Numbers from 0 up to 1, by xorshift. The same seed gives the same faults. */
function seeded(seed: string): Random {
  let state = createHash("sha256").update(seed).digest().readInt32LE() || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}
