import { Store, useStore } from "./store.ts";
import { takeTokenFromAddress } from "./token.ts";

/** `#/runs/ID?step=3` has the page `runs` and the subject `ID`. */
export interface Route {
  page: string;
  subject: string | undefined;
  query: Readonly<Record<string, string>>;
}

export type Query = Record<string, string | number | boolean | null | undefined>;

/** With its question mark, and without the fields that have no value. */
export function searchOf(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  return given.length > 0
    ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`
    : "";
}

export function hrefOf(page: string, subject?: string, query: Query = {}): string {
  return `#/${page}${subject ? `/${encodeURIComponent(subject)}` : ""}${searchOf(query)}`;
}

function readAddress(): Route {
  takeTokenFromAddress();
  const [, page = "", subject, search] = /^#\/([^/?]*)(?:\/([\w-]+))?[^?]*(\?.*)?$/.exec(location.hash) ?? [];
  return { page, subject, query: Object.fromEntries(new URLSearchParams(search)) };
}

const route = new Store(readAddress());
addEventListener("hashchange", () => route.set(readAddress()));

export function useRoute(): Route {
  return useStore(route);
}

/** `replace` leaves no entry for the Back button. */
export function go(href: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", href);
  route.set(readAddress());
}
