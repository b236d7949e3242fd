import type { Duplex } from "node:stream";

/** Every connection reads into this. What is not used at once is copied out. */
const shared = Buffer.allocUnsafeSlow(64 * 1024);
const READER = Symbol("reader");

export interface Reader {
  /** Is shown each read, and gives how many of its bytes it has used. The rest go on as usual. */
  take(bytes: Buffer, length: number): number;
}

/** What Node has under a socket, plain or TLS. */
interface Handle {
  readonly bytesRead: number;
  onread(this: Handle): unknown;
  useUserBuffer(buffer: Buffer): void;
  [READER]: { tcp: Duplex; reader: Reader; usual: Handle["onread"]; seen: number; taken: number };
}

/** The socket hears only of a read that has bytes left over, or has none at all, such as its end or an error. */
function onread(this: Handle): unknown {
  const it = this[READER];
  const length = this.bytesRead - it.seen;
  it.seen += length;
  it.taken = length > 0 ? it.reader.take(shared, length) : 0;
  // Node would take a count of bytes for an error's number, once the reader has destroyed the socket.
  return length > 0 && (it.taken === length || it.tcp.destroyed) ? undefined : it.usual.call(this);
}

/**
 * This is `net.Socket`'s `onread` option, which saves a buffer for each read. Node offers it only for a socket
 * that is being made, so its private fields are set here. Where one is not found, `reader` is never called.
 * A read that is used up does not put off the socket's own timeout, which `ws` has switched off.
 */
export function interceptReads(tcp: Duplex, reader: Reader): void {
  const fields = Object.getOwnPropertySymbols(tcp);
  const [buffer, callback] = ["kBuffer", "kBufferCb"].map((name) =>
    fields.find((it) => it.description === name),
  );
  const handle: Partial<Handle> | undefined = Reflect.get(tcp, "_handle");
  if (!buffer || !callback || Reflect.get(tcp, buffer)) return;
  if (!handle?.useUserBuffer || !handle.onread || typeof handle.bytesRead !== "number") return;
  const it = { tcp, reader, usual: handle.onread, seen: handle.bytesRead, taken: 0 };
  Reflect.set(tcp, buffer, shared);
  Reflect.set(tcp, callback, (length: number) =>
    tcp.push(Buffer.copyBytesFrom(shared, it.taken, length - it.taken)),
  );
  handle[READER] = it;
  handle.onread = onread;
  // biome-ignore lint/correctness/useHookAtTopLevel: It is no hook of React's.
  handle.useUserBuffer(shared);
}
