import { keep, kept } from "./kept.ts";
import { Store } from "./store.ts";

export const WRONG_TOKEN = "The server did not accept that token. Use its newest link, or its ADMIN_TOKEN.";

export interface Credentials {
  token: string | undefined;
  /** Why the last token was dropped. */
  problem?: string | undefined;
}

export const credentials = new Store<Credentials>({ token: kept("sessionStorage", "token") });

/** The token in a printed link, or else the text itself. */
export function tokenIn(text: string): string {
  const encoded = /#(?:.*&)?token=([^&\s]+)/.exec(text)?.[1];
  try {
    return encoded ? decodeURIComponent(encoded) : text.trim();
  } catch {
    return encoded ?? "";
  }
}

export function signIn(token: string): void {
  if (token === credentials.get().token) return;
  keep("sessionStorage", "token", token);
  credentials.set({ token });
}

export function signOut(problem?: string): void {
  keep("sessionStorage", "token", undefined);
  credentials.set({ token: undefined, problem });
}

/** Moves a token out of the address bar, where it would be shared or bookmarked. */
export function takeTokenFromAddress(): void {
  if (!/^#(?!\/)(.*&)?token=./.test(location.hash)) return;
  const token = tokenIn(location.hash);
  history.replaceState(null, "", location.pathname + location.search);
  signIn(token);
}
