import { type ReactNode, useEffect, useRef } from "react";
import type { Me } from "../../api/people.ts";
import { Boundary } from "../ui/boundary.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Brand, Masthead } from "./masthead.tsx";
import { SignedIn } from "./me.ts";
import { opens, PAGES } from "./pages.ts";
import { useApi } from "./queries.ts";
import { useRoute } from "./route.ts";
import { SignIn } from "./sign-in.tsx";
import { useStore } from "./store.ts";
import { credentials } from "./token.ts";

export function App(): ReactNode {
  const { token, problem } = useStore(credentials);
  if (token) return <Session key={token} />;
  return (
    <Outside>
      <SignIn problem={problem} />
    </Outside>
  );
}

function Outside({ children }: { children: ReactNode }): ReactNode {
  return (
    <main className="outside">
      <Brand />
      {children}
      <p className="quiet">The model chooses words. The machine chooses what happens.</p>
    </main>
  );
}

function Session(): ReactNode {
  const me = useApi<Me>("me");
  if (me.data) return <Console me={me.data} />;
  return (
    <Outside>
      <Loaded query={me} what="the console">
        {() => null}
      </Loaded>
    </Outside>
  );
}

function Console({ me }: { me: Me }): ReactNode {
  const route = useRoute();
  const open = PAGES.filter((it) => opens(it, me.permissions));
  const page = route.page ? PAGES.find(({ path }) => path === route.page) : open[0];
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    document.title = `${page?.title ?? "No such page"} · Ringfence`;
  }, [page]);
  // The link that was followed may be gone, which would send a keyboard back to the top.
  useEffect(() => {
    if (route.page && document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [route]);

  return (
    <SignedIn value={me}>
      <button type="button" className="skip primary" onClick={() => main.current?.focus()}>
        Skip to the page
      </button>
      <Masthead pages={open} current={page} />
      <main ref={main} tabIndex={-1}>
        {!page ? (
          <Empty icon="search" title="There is no such page" level={1}>
            Choose one from the bar above.
          </Empty>
        ) : !open.includes(page) ? (
          <Empty icon="lock" title={`${page.title} needs the right to ${page.needs[0]}`} level={1}>
            An administrator can give it with{" "}
            <code>
              ringfence operators permit {me.name} --can {[...me.permissions, page.needs[0]].join()}
            </code>
          </Empty>
        ) : (
          <Boundary key={page.path}>
            <page.View route={route} />
          </Boundary>
        )}
      </main>
    </SignedIn>
  );
}
