import { keep, kept } from "./kept.ts";
import { Store } from "./store.ts";

type Theme = "light" | "dark";

const system = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): Theme => (system.matches ? "dark" : "light");
const chosen = (): Theme | undefined =>
  (["light", "dark"] as const).find((it) => it === kept("localStorage", "theme"));

export const theme = new Store<Theme>(chosen() ?? systemTheme());

function apply(): void {
  document.documentElement.dataset.theme = theme.get();
}

apply();
theme.subscribe(apply);
system.addEventListener("change", () => theme.set(chosen() ?? systemTheme()));

/** Going back to the system's own theme also goes back to following it. */
export function switchTheme(): void {
  const next = theme.get() === "dark" ? "light" : "dark";
  keep("localStorage", "theme", next === systemTheme() ? undefined : next);
  theme.set(next);
}
