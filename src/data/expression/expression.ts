import { DeclinedError } from "../../core/effect.ts";
import { FlowError, messageOf } from "../../core/errors.ts";
import { MAX_EXPRESSION_LENGTH } from "../limits.ts";
import { evaluatorOf, reader } from "./evaluator.ts";
import { restrict, type Scope } from "./restrict.ts";

export type Expression = (variables: object) => unknown;

const FOREIGN_OPERATOR = /[=!]==|[^=!<>]=[^=]|\b(and|or|not)\s/i;

/** A diagram prints a guard's name or else its source, and the checker tries the literals in that source. */
export function showing(source: string, run: Expression): Expression {
  return Object.defineProperties(run, { name: { value: "" }, toString: { value: () => source } });
}

/** The library's own messages quote the rewritten program, and call every number a double. */
function causeOf(error: unknown): string {
  const summary = String(Object(error).summary ?? messageOf(error))
    .replace(/dyn<(\w+)>/g, "$1")
    .replace(/^no such overload: (.*)/, "It cannot work out $1")
    .replace(/^found no matching overload for '(.*)'/, "It cannot work out $1")
    .replace(/\bdouble\b(?!\()/g, "number")
    .replace(/^Maximum call stack.*/, "It is nested too deeply")
    .replace(/^Exceeded maxDepth \((\d+)\)/, "It is nested more than $1 deep, which is the limit");
  return summary.endsWith(".") ? summary : `${summary}.`;
}

function plain(value: unknown): unknown {
  if (value instanceof Error) return { message: value.message, declined: value instanceof DeclinedError };
  return value ?? null;
}

function prepared(source: string, scope: Scope) {
  if (source.length > MAX_EXPRESSION_LENGTH)
    throw new FlowError(`An expression can have at most ${MAX_EXPRESSION_LENGTH} characters.`);
  // CEL would make 7 of "007", and 2022 of "2024-01-01".
  if (/^[\d+][\d./-]*$/.test(source))
    throw new FlowError(`A text here is an expression. For the text ${source}, write "'${source}'".`);
  try {
    const { program, reads } = restrict(reader.parse(source).ast, scope);
    return { ...evaluatorOf(program), reads: [...reads] };
  } catch (error) {
    if (error instanceof FlowError) throw error;
    const hint = FOREIGN_OPERATOR.test(source) ? " The operators include ==, !=, &&, || and !." : "";
    throw new FlowError(`${JSON.stringify(source)} is not an expression. ${causeOf(error)}${hint}`, {
      cause: error,
    });
  }
}

export interface Setting {
  scope: Scope;
  /** Where it was written, for a fault that only shows when it runs. */
  place: string;
  isCondition?: boolean;
}

/** It reads only the fields that it names, so the checker can tell what a guard depends on. */
export function compileExpression(source: string, { scope, place, isCondition }: Setting): Expression {
  const { type, run, reads } = prepared(source, scope);
  if (isCondition && type !== "bool" && type !== "dyn") throw new FlowError("It must give true or false.");
  return showing(source, (given) => {
    const variables: Record<string, unknown> = {};
    for (const [name, fields] of reads) {
      const whole = Object(given)[name];
      variables[name] =
        scope[name] === "whole"
          ? plain(whole)
          : Object.fromEntries([...fields].map((field) => [field, plain(ownField(whole, field))]));
    }
    try {
      const result = run(variables);
      if (isCondition && typeof result !== "boolean") throw new TypeError("It must give true or false");
      return result;
    } catch (error) {
      throw new FlowError(`${place}: ${JSON.stringify(source)} failed. ${causeOf(error)}`, { cause: error });
    }
  });
}

function ownField(holder: unknown, field: string): unknown {
  return field in Object.prototype && !Object.hasOwn(Object(holder), field)
    ? undefined
    : Object(holder)[field];
}
