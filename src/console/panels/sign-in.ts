import { storeToken, tokenInLink } from "../token.ts";
import { byId } from "./elements.ts";

export interface SignIn {
  ask(problem: string): void;
  done(): void;
}

/** Stands in for the whole harness until there is a token that the server takes. */
export function signInPanel(onToken: () => void): SignIn {
  const input = byId("token", HTMLInputElement);

  byId("sign-in-form", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    storeToken(tokenInLink(input.value) ?? input.value.trim());
    input.value = "";
    onToken();
  };

  function show(asking: boolean, problem: string): void {
    byId("sign-in", HTMLElement).hidden = !asking;
    byId("harness", HTMLElement).hidden = asking;
    byId("sign-in-problem", HTMLElement).textContent = problem;
    if (asking) input.focus();
  }

  return { ask: (problem) => show(true, problem), done: () => show(false, "") };
}
