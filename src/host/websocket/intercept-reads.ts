import type { Duplex } from "node:stream";

/** Every connection reads into this. What is not used at once is copied out. */
const shared = Buffer.allocUnsafeSlow(64 * 1024);

/**
 * Shows each read to `take`, which gives how many bytes it has used, and passes the rest on as usual.
 *
 * This is `net.Socket`'s `onread` option, which saves a buffer for each read. Node offers it only for a socket
 * that is being made, so its two fields are set here. Where they are not found, `take` is never called.
 */
export function interceptReads(tcp: Duplex, take: (bytes: Buffer, length: number) => number): void {
  const fields = Object.getOwnPropertySymbols(tcp);
  const [buffer, callback] = ["kBuffer", "kBufferCb"].map((name) =>
    fields.find((it) => it.description === name),
  );
  const handle: { useUserBuffer?(buffer: Buffer): void } | undefined = Reflect.get(tcp, "_handle");
  if (!buffer || !callback || !handle?.useUserBuffer || Reflect.get(tcp, buffer)) return;
  Reflect.set(tcp, buffer, shared);
  Reflect.set(tcp, callback, (length: number): boolean => {
    const taken = take(shared, length);
    return taken === length || tcp.push(Buffer.copyBytesFrom(shared, taken, length - taken));
  });
  // biome-ignore lint/correctness/useHookAtTopLevel: It is no hook of React's.
  handle.useUserBuffer(shared);
}
