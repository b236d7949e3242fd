import { choice } from "../core/values/choice.ts";
import { code } from "../core/values/code.ts";
import { date } from "../core/values/date.ts";
import { digits } from "../core/values/digits.ts";
import { email } from "../core/values/email.ts";
import { integer } from "../core/values/integer.ts";
import { list } from "../core/values/list.ts";
import { money } from "../core/values/money.ts";
import { personName } from "../core/values/name.ts";
import { optional } from "../core/values/optional.ts";
import { phone } from "../core/values/phone.ts";
import { record } from "../core/values/record.ts";
import { secret } from "../core/values/secret.ts";
import { text } from "../core/values/text.ts";
import { time } from "../core/values/time.ts";
import type { Params, Value } from "../core/values/value.ts";
import { mapValues, type Site } from "./site.ts";
import type { ValueData } from "./value-shape.ts";

const FROM_OPTIONS = { integer, money, date, time, phone, email, personName, text };

function required({ optional: _, ...data }: Exclude<ValueData, string>, site: Site): Value {
  const common = {
    ...(data.label && { label: data.label }),
    ...(data.examples && { examples: data.examples }),
  };
  switch (data.type) {
    case "digits": {
      const value = digits(data.length, common);
      return data.secret ? secret(value, data.secret === true ? {} : data.secret) : value;
    }
    case "code":
      return code(data.pattern, common);
    case "choice":
      return choice(data.options, common);
    case "list":
      return list(compileValue(data.item, site.at("item")), { ...common, min: data.min, max: data.max });
    case "record":
      return record(compileParams(data.fields, site.at("fields")), common);
    default: {
      const { type, ...options } = data;
      return FROM_OPTIONS[type](options);
    }
  }
}

function compileValue(data: ValueData, site: Site): Value {
  if (typeof data === "string") return FROM_OPTIONS[data]();
  const made = site.attempt(() => (data.optional ? optional(required(data, site)) : required(data, site)));
  // With a fault reported, no flow is made, so any value can stand in.
  return made ?? text();
}

export function compileParams(data: Record<string, ValueData>, site: Site): Params {
  return mapValues(data, (value, name) => compileValue(value, site.at(name)));
}
