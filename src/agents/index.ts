export { child } from "../core/child.ts";
export { agent } from "./agent.ts";
export { team } from "./patterns/team.ts";
