import { createHmac } from "node:crypto";
import { sameSecret } from "../../host/same-secret.ts";

export function twilioSignature(authToken: string, url: string, form: URLSearchParams): string {
  const pairs = [...new Set(form.keys())]
    .sort()
    .flatMap((name) => [...new Set(form.getAll(name))].sort().map((value) => name + value));
  return createHmac("sha1", authToken)
    .update(url + pairs.join(""))
    .digest("base64");
}

/** Twilio signs a URL with or without its port, whichever way it was written. */
export function signedByTwilio(
  authToken: string,
  signature: string,
  url: string,
  form: URLSearchParams,
): boolean {
  const [, scheme = "", host = "", port, rest = ""] = /^(\w+):\/\/([^/]*?)(:\d+)?(\/.*)$/.exec(url) ?? [];
  const ports = [port ?? (scheme.endsWith("s") ? ":443" : ":80"), ""];
  return ports.some((it) =>
    sameSecret(signature, twilioSignature(authToken, `${scheme}://${host}${it}${rest}`, form)),
  );
}
