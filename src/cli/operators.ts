import { z } from "zod";
import { openBackend } from "./backend.ts";
import { allPages } from "./server-api.ts";

const BUILT_IN = ["administer", "approve", "view"];

const operator = z.looseObject({
  name: z.string(),
  permissions: z.array(z.string()),
  removedAt: z.string().nullable(),
  token: z.string().optional(),
});

function standing({ permissions, removedAt }: z.infer<typeof operator>): string {
  return removedAt ? `removed on ${removedAt.slice(0, 10)}` : `can ${permissions.join(", ")}`;
}

export async function listOperators(json = false): Promise<void> {
  await using backend = await openBackend();
  const operators = z.array(operator).parse(await allPages(backend.api, "operators"));
  if (json) return console.log(JSON.stringify({ operators }));
  if (operators.length === 0) console.log("There are no operators. Add one: ringfence operators add <name>");
  const width = Math.max(...operators.map(({ name }) => name.length));
  for (const it of operators) console.log(`${it.name.padEnd(width)}  ${standing(it)}`);
}

/** A new token is all that goes to standard output, so that a script can take it. */
export async function changeOperator(
  path: string,
  method: string,
  body: object | undefined,
  json = false,
): Promise<void> {
  const isAddition = path === "/operators";
  await using backend = await openBackend(undefined, isAddition);
  const changed = operator.parse(await backend.api(path, body, method));
  if (json) return console.log(JSON.stringify(changed));
  const { name, permissions, token } = changed;
  for (const it of body ? permissions.filter((it) => !BUILT_IN.includes(it)) : [])
    console.error(`"${it}" is not built in, so it counts only where a flow's approval names it.`);
  if (!token) return console.log(`${name}  ${standing(changed)}`);
  console.error(`${name} ${standing(changed)}. Their OPERATOR_TOKEN is shown only this once:`);
  console.log(token);
}
