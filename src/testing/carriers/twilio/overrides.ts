import type { Webhook } from "../route.ts";

const POLICIES = ["4xx", "5xx", "ct", "rt", "all"];
const RANGES: Record<string, [number, number]> = {
  rc: [0, 5],
  ct: [100, 10_000],
  rt: [100, 15_000],
  tt: [100, 15_000],
};

/**
 * Takes Twilio's connection overrides off a callback's URL. Retries are simulated, and time limits only checked.
 * Throws if one is invalid.
 */
export function readOverrides(given: string): Pick<Webhook, "url" | "retries"> {
  const [url = "", fragment] = given.split("#");
  if (fragment === undefined) return { url };
  const { rp = "ct", ...numbers } = Object.fromEntries(new URLSearchParams(fragment));
  const on = rp.split(",");
  const wrong = Object.entries(numbers).some(([name, value]) => {
    const [least, most] = RANGES[name] ?? [1, 0];
    return !(/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most);
  });
  if (wrong || on.some((it) => !POLICIES.includes(it)))
    throw new Error(`The URL ${given} has a connection override that is invalid, or beyond this simulation.`);
  return { url, retries: { count: Number(numbers.rc ?? 1), on } };
}
