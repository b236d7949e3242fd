import { Environment } from "@marcbachmann/cel-js";
import { isRecord } from "../../core/json.ts";
import { MAX_EXPRESSION_NESTING, MAX_EXPRESSION_STEPS } from "../limits.ts";

const TOO_COSTLY = `It takes more than ${MAX_EXPRESSION_STEPS} steps, which is the limit`;

// Evaluation is synchronous and never nested, so one account serves all expressions.
let credit = 0;

/** CEL always ends, but its loops and joins can take exponential time and space unless they are paid for. */
function paid<T>(value: T): T {
  credit -= typeof value === "string" ? 1 + value.length / 10 : 1;
  if (credit < 0) throw new RangeError(TOO_COSTLY);
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`It comes to ${value}`);
  if (typeof value === "object" && value !== null) for (const part of Object.values(value)) paid(part);
  return value;
}

/** A loop's body can be costly without reading anything, so all its rounds are paid for in advance. */
function repeated(items: unknown, partsInBody: number): unknown {
  credit -= Object.keys(Object(items)).length * partsInBody;
  return paid(items);
}

/** CEL's own + joins no maps, and only lists whose items are of one type. */
function plus(left: unknown, right: unknown): unknown {
  if (typeof left === "number" && typeof right === "number") return left + right;
  if (typeof left === "string" && typeof right === "string") return left + right;
  if (Array.isArray(left) && Array.isArray(right)) return [...left, ...right];
  if (isRecord(left) && isRecord(right)) return { ...left, ...right };
  throw new TypeError("+ needs two numbers, two texts, two lists or two maps");
}

const OPTIONS = { unlistedVariablesAreDyn: true, homogeneousAggregateLiterals: false };

/** For what an author wrote. */
export const reader = new Environment({ ...OPTIONS, limits: { maxDepth: MAX_EXPRESSION_NESTING } });

/** For what `restrict` makes of it, which is nested more deeply. */
const runner = new Environment({ ...OPTIONS, limits: { maxDepth: 2_000 } })
  .registerFunction("paid(dyn): dyn", paid)
  .registerFunction("repeated(dyn, double): dyn", repeated)
  .registerFunction("plus(dyn, dyn): dyn", plus)
  .registerOperator("double % double", (left: number, right: number) => left % right);

export function evaluatorOf(program: string): { type: string; run(variables: object): unknown } {
  const parsed = runner.parse(program);
  const { type = "dyn", error } = parsed.check();
  if (error) throw error;
  return {
    type,
    run(variables) {
      credit = MAX_EXPRESSION_STEPS;
      // Paying for the result also brings out an overdraft that || or exists() has passed over.
      return paid(parsed(variables));
    },
  };
}
