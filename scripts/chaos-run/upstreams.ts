const PROBE_EVERY_MS = 250;
const PROBE_LIMIT_MS = 2_000;

export interface Upstream {
  node: number;
  url: string;
}

/** Chooses nodes in rotation, with no regard to which of them has had a call before. */
export class Upstreams {
  readonly #nodes: readonly { url: string | undefined }[];
  /** For each node, the address at which it last said that it was ready. */
  readonly #readyAt: (string | undefined)[] = [];
  readonly #timer = setInterval(() => this.probe(), PROBE_EVERY_MS);
  #turn = 0;

  constructor(nodes: readonly { url: string | undefined }[]) {
    this.#nodes = nodes;
  }

  /** The nodes to try, in order. When none is ready all are tried, as a load balancer that fails open does. */
  next(): Upstream[] {
    const all = this.#nodes.flatMap(({ url }, node) => (url ? [{ node, url }] : []));
    const ready = all.filter(({ node, url }) => this.#readyAt[node] === url);
    const chosen = ready.length > 0 ? ready : all;
    const first = this.#turn++ % Math.max(1, chosen.length);
    return [...chosen.slice(first), ...chosen.slice(0, first)];
  }

  /** Whether all of them are ready. */
  async probe(): Promise<boolean> {
    const answers = this.#nodes.map(async ({ url }, node) => {
      const ready = url !== undefined && (await isReady(url));
      this.#readyAt[node] = ready ? url : undefined;
      return ready;
    });
    return (await Promise.all(answers)).every(Boolean);
  }

  close(): void {
    clearInterval(this.#timer);
  }
}

async function isReady(url: string): Promise<boolean> {
  try {
    const response = await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(PROBE_LIMIT_MS) });
    await response.arrayBuffer();
    return response.ok;
  } catch {
    return false;
  }
}
