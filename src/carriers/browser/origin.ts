/** Whether a request's `Origin` is a page of this server, as reached at its `Host` or at `publicUrl`. */
export function isOwnOrigin(
  origin: string | undefined,
  host: string | undefined,
  publicUrl: string | undefined,
): boolean {
  const page = URL.parse(origin ?? "");
  if (!page || !/^https?:$/.test(page.protocol)) return false;
  const own = URL.parse(publicUrl ?? "");
  // Anyone on the network's path can write a plain http page under the public name.
  if (own?.host === page.host) return page.protocol === "https:" || own.protocol === "http:";
  // A proxy may have ended TLS, so the request itself does not tell the scheme.
  return URL.parse(`${page.protocol}//${host ?? ""}`)?.host === page.host;
}
