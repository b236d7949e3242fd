export { type DataDefinition, flowOf, questionsOf, readDefinition } from "./definition.ts";
export { MAX_DEFINITION_BYTES } from "./limits.ts";
export type { Registry } from "./registry.ts";
