/** Also for what the model is told of the registry. */
export const MAX_PROCEDURE_CHARS = 50_000;
export const MAX_DRAFT_CHARS = 60_000;
export const MAX_ROUNDS = 10;
export const USUAL_ROUNDS = 5;
