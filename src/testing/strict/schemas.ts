import { existsSync, readFileSync } from "node:fs";
import { Ajv, type ErrorObject } from "ajv";
import { assetPath } from "../../host/package-files.ts";

interface Schema {
  $ref?: string;
  anyOf?: Schema[];
  const?: string;
  properties?: Record<string, Schema>;
}

export interface SchemaFault {
  code: "unknown_parameter" | "missing_required_parameter" | "invalid_type" | "invalid_value";
  param: string;
  message: string;
}

function explain({ instancePath, keyword, params, message }: ErrorObject): SchemaFault {
  const field = params.additionalProperty ?? params.missingProperty;
  const param = [...instancePath.split("/").slice(1), ...(field ? [field] : [])].join(".");
  if (keyword === "additionalProperties") {
    return { code: "unknown_parameter", param, message: `Unknown parameter: '${param}'.` };
  }
  if (keyword === "required") {
    return { code: "missing_required_parameter", param, message: `Missing required parameter: '${param}'.` };
  }
  const allowed = params.allowedValues ?? params.allowedValue;
  return {
    code: keyword === "type" ? "invalid_type" : "invalid_value",
    param,
    message: `Invalid '${param}': ${message}${allowed ? ` (${allowed})` : ""}.`,
  };
}

/** One file written by `scripts/generate-schemas.ts`. It is read on first use, and each type compiled on its own. */
export class VendorSchemas {
  readonly #file: string;
  readonly #unions = new Map<string, Map<string | undefined, string>>();
  #definitions: Record<string, Schema> = {};
  #ajv: Ajv | undefined;

  constructor(name: string) {
    this.#file = assetPath("schemas", `${name}.json`);
  }

  load(): Ajv {
    if (this.#ajv) return this.#ajv;
    if (!existsSync(this.#file)) throw new Error(`${this.#file} is missing. Run scripts/build to make it.`);
    const text = readFileSync(this.#file, "utf8");
    this.#definitions = JSON.parse(text).definitions;
    const schema = JSON.parse(text, (_key, value) => (value?.anyOf ? this.#branchByTag(value) : value));
    this.#ajv = new Ajv({ strict: false, meta: false, validateSchema: false }).addSchema(schema, "vendor");
    return this.#ajv;
  }

  check(type: string, value: unknown): SchemaFault | undefined {
    const validate = this.load().getSchema(`vendor#/definitions/${type}`);
    if (!validate) throw new Error(`${this.#file} has no type ${type}. Run scripts/build to renew it.`);
    const error = validate(value) ? undefined : validate.errors?.[0];
    return error && explain(error);
  }

  /** Checks an event against the one member of a union that its `type` names. */
  checkEvent(union: string, event: Record<string, unknown>): SchemaFault | undefined {
    this.load();
    let members = this.#unions.get(union);
    if (!members) {
      const names = (this.#definitions[union]?.anyOf ?? []).map(nameOf);
      members = new Map(names.map((name) => [this.#definitions[name]?.properties?.type?.const, name]));
      this.#unions.set(union, members);
    }
    const member = members.get(String(event.type));
    if (member) return this.check(member, event);
    return { code: "invalid_value", param: "type", message: `Unknown event type: '${event.type}'.` };
  }

  // A plain anyOf reports why its first member failed. Branching on the tag reports the member that was meant.
  #branchByTag(union: Schema): object {
    return (union.anyOf ?? []).reduce<object>((otherwise, member) => {
      const { type, role } = this.#definitions[nameOf(member)]?.properties ?? {};
      if (!type?.const) return otherwise;
      const tags = role?.const ? { type, role } : { type };
      const tagged = { type: "object", properties: tags, required: Object.keys(tags) };
      // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword, never awaited
      return { if: tagged, then: member, else: otherwise };
    }, union);
  }
}

function nameOf(member: Schema): string {
  return member.$ref?.split("/").at(-1) ?? "";
}
