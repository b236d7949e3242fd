import { createContext, useContext } from "react";
import type { Me } from "../../api/people.ts";

export const SignedIn = createContext<Me>({ name: "", permissions: [], operator: false });

export function useMe(): Me {
  return useContext(SignedIn);
}

/** Only for what the page offers. The server checks every request for itself. */
export function useMay(permission: string): boolean {
  return useMe().permissions.includes(permission);
}
