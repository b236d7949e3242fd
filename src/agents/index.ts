export { child } from "../core/child.ts";
export { agent } from "./agent.ts";
export { chartering } from "./charter/chartering.ts";
export { feedback } from "./patterns/feedback.ts";
export { planner } from "./patterns/planner.ts";
export { team } from "./patterns/team.ts";
export { toolUse } from "./patterns/tool-use.ts";
