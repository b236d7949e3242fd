const KEY = "ringfence.token";

/** Stands in when the browser blocks storage, until the page is reloaded. */
let remembered: string | undefined;

export function tokenInLink(link: string): string | undefined {
  const encoded = /#(?:.*&)?token=([^&\s]+)/.exec(link)?.[1];
  try {
    return encoded && decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}

export function storedToken(): string | undefined {
  try {
    return sessionStorage.getItem(KEY) ?? remembered;
  } catch {
    return remembered;
  }
}

export function storeToken(token: string | undefined): void {
  remembered = token;
  try {
    if (token === undefined) sessionStorage.removeItem(KEY);
    else sessionStorage.setItem(KEY, token);
  } catch {}
}

/** Moves a token out of the address bar, where it would be shared or bookmarked. False when there is none. */
export function takeTokenFromAddress(): boolean {
  const token = tokenInLink(location.hash);
  if (!token) return false;
  storeToken(token);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}
