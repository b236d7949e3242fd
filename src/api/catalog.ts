/** A flow that the console can call, or with no call only show. */
export interface CatalogFlow {
  name: string;
  title: string;
  /** The one that a new call gets. */
  version: number;
  /** What a caller needs to know to try it. */
  demo: Record<string, string>;
  kind: "code" | "data" | "survey";
  /** False if it runs with no call, and so cannot be called. */
  calls: boolean;
  /** Changes whenever a new call would get other code or another version. */
  revision: string;
  /** Set while its file is watched. */
  watch: {
    file: string;
    reloadedAt: string | null;
    /** Why the last edit was not taken. Calls get the flow as it was before. */
    problem: string | null;
  } | null;
}

export interface Catalog {
  /** Those that were named to `serve`, in that order, then their child flows, and then the other published ones. */
  flows: CatalogFlow[];
  /** The model that new calls start with: "openai" or "local". */
  voice: string;
}

/** With neither `flow` nor `run`, the call goes to the first flow that takes calls. */
export interface BrowserCallRequest {
  flow?: string;
  /** A fork that waits for a call. */
  run?: string;
  record?: boolean;
}
