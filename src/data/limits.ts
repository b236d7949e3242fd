export const MAX_DEFINITION_BYTES = 256 * 1024;
export const MAX_NESTING = 48;
/** Each alias counts as all that it stands for. */
export const MAX_VALUES = 20_000;
export const MAX_STATES = 500;
export const MAX_QUESTIONS = 100;
export const MAX_EXPRESSION_LENGTH = 1_000;
export const MAX_EXPRESSION_NESTING = 24;
/** In one evaluation. A text counts one more for every 10 characters. */
export const MAX_VALUES_READ = 50_000;
