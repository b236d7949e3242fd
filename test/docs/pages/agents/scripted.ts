import { expect } from "vitest";
import { ringfence } from "../../../support/command.ts";
import { newPostgresUrl } from "../../../support/databases.ts";

// EXAMPLE

const args = ["run", "flow.ts", "--input", "complaint=Water comes out of the bottom.", "--json"];
const env = { ...model.settings, DATABASE_URL: await newPostgresUrl(), PORT: "0" };
const { stdout } = await ringfence(args, { cwd: import.meta.dirname, env });
expect(JSON.parse(stdout).output.summary).toBe("The kettle leaks.");

// EXAMPLE
