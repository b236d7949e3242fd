import { systemClock } from "../host/clock.ts";
import { withDeadline } from "../host/deadline.ts";
import { REQUEST_LIMIT_MS, refusalIn } from "./server-api.ts";

async function* textOf(body: ReadableStream<Uint8Array>, who: string): AsyncGenerator<string> {
  const [reader, decoder] = [body.getReader(), new TextDecoder("utf-8", { ignoreBOM: true })];
  try {
    for (;;) {
      const { value } = await withDeadline(systemClock, REQUEST_LIMIT_MS, who, reader.read()).catch(() =>
        Promise.reject(new Error(`${who} broke its answer off.`)),
      );
      if (!value) return;
      yield decoder.decode(value, { stream: true });
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}

/** An answer of any length. Each piece of it has a deadline, and the whole has none. */
export async function download(url: string, token: string, path: string): Promise<AsyncIterable<string>> {
  const who = `The server at ${url}`;
  const asking = fetch(`${url}/api${path}`, { headers: { authorization: `Bearer ${token}` } });
  const response = await withDeadline(systemClock, REQUEST_LIMIT_MS, who, asking).catch(() =>
    Promise.reject(new Error(`${who} does not answer.`)),
  );
  if (response.ok && response.body) return textOf(response.body, who);
  throw refusalIn(response, await response.json().catch(() => undefined), who, token);
}
