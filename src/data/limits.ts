export const MAX_DEFINITION_BYTES = 256 * 1024;
export const MAX_NESTING = 48;
/** Each alias counts as all that it stands for. */
export const MAX_VALUES = 20_000;
export const MAX_STATES = 500;
export const MAX_QUESTIONS = 100;
export const MAX_RULES = 200;
/** Summed over a survey's questions: each answer, times the earlier ones that a rule can still tell apart. */
export const MAX_ANSWER_COMBINATIONS = 10_000;
export const MAX_EXPRESSION_LENGTH = 1_000;
export const MAX_EXPRESSION_NESTING = 24;
/** In one evaluation: each value read, each 10 characters of a text, and each part of a loop in each round. */
export const MAX_EXPRESSION_STEPS = 50_000;
