import { z } from "zod";
import { LOCALES } from "../../call/carrier.ts";

/** The leg that a transfer rings. `call` is the caller's, and `transfer` is its key in that call's run. */
const otherLeg = z.object({
  role: z.literal("other_leg"),
  call: z.string(),
  transfer: z.string(),
  dial: z.string().optional(),
});

export type OtherLegState = z.infer<typeof otherLeg>;

const words = { text: z.string(), locale: z.enum(LOCALES) };
/** A caller for whom there was no room, and the leg that rings the overflow number for them. */
const turnedAway = z.object({ role: z.literal("turned_away"), ...words, overflow: z.string().optional() });
const overflowLeg = z.object({ role: z.literal("overflow_leg"), ...words, call: z.string() });

export type TurnedAwayState = z.infer<typeof turnedAway>;
export type OverflowLegState = z.infer<typeof overflowLeg>;

const clientState = z.discriminatedUnion("role", [
  /** A call that Ringfence streams. One that it placed has `dial`. `serial` is its latest stream's. */
  z.object({ role: z.literal("call"), dial: z.string().optional(), serial: z.number().optional() }),
  /** The same call once it has been joined to someone else. */
  z.object({ role: z.literal("bridged"), dial: z.string().optional() }),
  otherLeg,
  turnedAway,
  overflowLeg,
]);

/** Telnyx repeats it in each signed webhook, which tells our calls from others on the same application. */
export type ClientState = z.infer<typeof clientState>;

const PREFIX = "ringfence";

export function encodeState(state: ClientState): string {
  const plain = state.role === "call" && state.dial === undefined && !state.serial;
  return Buffer.from(plain ? PREFIX : PREFIX + JSON.stringify(state)).toString("base64");
}

export function decodeState(base64: string | null | undefined): ClientState | undefined {
  const text = Buffer.from(base64 ?? "", "base64").toString();
  if (text === PREFIX) return { role: "call" };
  if (!text.startsWith(PREFIX)) return undefined;
  try {
    return clientState.parse(JSON.parse(text.slice(PREFIX.length)));
  } catch {
    return undefined;
  }
}
