import { scenario } from "ringfence/testing";
import { expect } from "vitest";
import summary from "./flow.ts";

// EXAMPLE
