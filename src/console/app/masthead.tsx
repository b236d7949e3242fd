import type { ReactNode } from "react";
import iconUrl from "../icon.svg";
import { Icon, IconButton } from "../ui/icon.tsx";
import { useMe } from "./me.ts";
import type { Page } from "./pages.ts";
import { hrefOf } from "./route.ts";
import { useStore } from "./store.ts";
import { switchTheme, theme } from "./theme.ts";
import { signOut } from "./token.ts";

export function Brand(): ReactNode {
  return (
    <p className="brand">
      <img src={iconUrl} alt="" width="24" height="24" />
      Ringfence
    </p>
  );
}

export function Masthead({ pages, current }: { pages: Page[]; current: Page | undefined }): ReactNode {
  const { name, permissions } = useMe();
  const dark = useStore(theme) === "dark";
  return (
    <header className="masthead">
      <Brand />
      <nav aria-label="Pages">
        {pages.map((page) => (
          <a key={page.path} href={hrefOf(page.path)} aria-current={page === current ? "page" : undefined}>
            <Icon name={page.icon} />
            {page.title}
            {page.Badge && <page.Badge />}
          </a>
        ))}
      </nav>
      <p className="me" title={`May ${permissions.join(", ")}`}>
        {name}
      </p>
      <IconButton
        icon={dark ? "sun" : "moon"}
        label={dark ? "Light theme" : "Dark theme"}
        onClick={switchTheme}
      />
      <IconButton icon="leave" label="Sign out" onClick={() => signOut()} />
    </header>
  );
}
