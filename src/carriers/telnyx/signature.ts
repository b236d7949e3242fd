import { createPublicKey, type KeyObject, verify } from "node:crypto";

const TOLERANCE_S = 300;

/** From the base64 of its 32 raw bytes, as the Telnyx portal shows it. */
export function telnyxKey(base64: string): KeyObject {
  const x = Buffer.from(base64, "base64").toString("base64url");
  return createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
}

export function signedByTelnyx(key: KeyObject, headers: Headers, body: Uint8Array, nowMs: number): boolean {
  const timestamp = headers.get("telnyx-timestamp") ?? "";
  if (!/^\d+$/.test(timestamp) || Math.abs(nowMs / 1000 - Number(timestamp)) > TOLERANCE_S) return false;
  const signature = Buffer.from(headers.get("telnyx-signature-ed25519") ?? "", "base64");
  return verify(null, Buffer.concat([Buffer.from(`${timestamp}|`), body]), key, signature);
}
