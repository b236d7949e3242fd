import { resolve } from "node:path";
import { z } from "zod";
import type { CallLimits } from "../call/cost/budget.ts";
import type { Prices } from "../call/cost/usage.ts";
import type { TelnyxAccount } from "../carriers/telnyx/rest.ts";
import type { TwilioAccount } from "../carriers/twilio/rest.ts";
import type { ModelSettings } from "../core/text-model.ts";
import { ConfigError } from "../host/config-error.ts";
import type { Storage } from "../store/open-database.ts";
import { LIST_PRICES } from "../voice/openai/prices.ts";
import type { OpenAiSettings } from "../voice/openai/session-config.ts";
import { readTraceSettings, TRACE_SETTING_NAMES } from "./monitoring/trace-settings.ts";
import {
  address,
  credential,
  destination,
  dollars,
  flowsToRecord,
  oneOf,
  phoneNumber,
  prices,
  whole,
} from "./setting-values.ts";

export type Environment = Record<string, string | undefined>;

export interface Settings {
  port: number;
  host: string;
  publicUrl: string | undefined;
  storage: Storage;
  /** Holds cached speech, even when the database is elsewhere. */
  dataDir: string;
  retentionDays: number | undefined;
  /** The flows whose phone calls are recorded. */
  recordCalls: "all" | string[];
  adminToken: string | undefined;
  maxCalls: number;
  overflowNumber: string | undefined;
  callLimits: CallLimits;
  drainMs: number;
  logLevel: string;
  logFlowErrors: boolean;
  metricsToken: string | undefined;
  traces: ReturnType<typeof readTraceSettings>;
  inspectUrl: string | undefined;
  voiceModel: "openai" | "local";
  speaker: "openai" | "local";
  openai: OpenAiSettings | undefined;
  prices: Prices;
  models: ModelSettings;
  twilio: TwilioAccount | undefined;
  telnyx: TelnyxAccount | undefined;
}

const fields = z.object({
  PORT: whole(0, 65_535).default(3000),
  HOST: z
    .string()
    .regex(/^[\w.:%-]+$/, "must be an address to listen on, such as 127.0.0.1 or 0.0.0.0")
    .default("127.0.0.1"),
  PUBLIC_URL: address("https", "https://voice.example.com")
    .refine(
      (url) => !/\/(twilio\/voice|telnyx\/webhook)$/.test(url),
      "must be this server's address alone, without the webhook's path",
    )
    .optional(),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, "must look like postgres://user:password@host:5432/database")
    .optional(),
  DATA_DIR: z.string().default(".data"),
  RETENTION_DAYS: whole(1, 36_500).optional(),
  RECORD_CALLS: flowsToRecord.default([]),
  ADMIN_TOKEN: credential.optional(),
  MAX_CALLS: whole(1, 100_000).default(100),
  OVERFLOW_NUMBER: destination.optional(),
  MAX_CALL_COST: dollars.optional(),
  MAX_CALL_STEPS: whole(10, 10_000_000).default(10_000),
  DRAIN_SECONDS: whole(0, 86_400).default(15),
  LOG_LEVEL: oneOf("debug", "info", "warn", "error", "silent").default("info"),
  LOG_FLOW_ERRORS: oneOf("on", "off").optional(),
  METRICS_TOKEN: credential.optional(),
  INSPECT_URL: address("wss", "wss://inspector.example.com, or ws://localhost:8080").optional(),
  VOICE_MODEL: oneOf("openai", "local").optional(),
  SPEAKER: oneOf("openai", "local").optional(),
  OPENAI_API_KEY: credential.optional(),
  OPENAI_BASE_URL: address("https", "https://api.openai.com/v1").default("https://api.openai.com/v1"),
  OPENAI_REALTIME_URL: address("wss", "wss://api.openai.com/v1/realtime").optional(),
  OPENAI_REALTIME_MODEL: z.string().default("gpt-realtime-2.1"),
  OPENAI_TRANSCRIPTION_MODEL: z.string().default("gpt-transcribe"),
  OPENAI_SPEECH_MODEL: z.string().default("gpt-4o-mini-tts"),
  OPENAI_VOICE: z.string().default("marin"),
  OPENAI_EARLY_REPLIES: oneOf("on", "off").optional(),
  AGENT_MODEL: z.string().regex(/^\S+$/, "must be a model's name, with no space in it").optional(),
  AGENT_BASE_URL: address("https", "https://models.example.com/v1, or http://localhost:11434/v1")
    .refine((url) => !url.endsWith("/chat/completions"), "must end before /chat/completions")
    .optional(),
  AGENT_API_KEY: credential.optional(),
  MODEL_PRICES: prices.default({}),
  TELNYX_API_KEY: credential.optional(),
  TELNYX_PUBLIC_KEY: z
    .string()
    .regex(
      /^[A-Za-z0-9+/]{43}=?$/,
      "must be the 44 characters of base64 that the Telnyx portal shows as the public key",
    )
    .optional(),
  TELNYX_CONNECTION_ID: z
    .string()
    .regex(/^[\w-]+$/, "must be the id of the Call Control application, as the Telnyx portal shows it")
    .optional(),
  TELNYX_FROM: phoneNumber.optional(),
  TELNYX_API_URL: address("https", "https://api.telnyx.com/v2").default("https://api.telnyx.com/v2"),
  TWILIO_ACCOUNT_SID: z
    .string()
    .regex(/^AC\w+$/, "must be the Account SID, which starts with AC")
    .optional(),
  TWILIO_AUTH_TOKEN: credential.optional(),
  TWILIO_FROM: phoneNumber.optional(),
  TWILIO_API_URL: address("https", "https://api.twilio.com").default("https://api.twilio.com"),
});

export const SETTING_NAMES: readonly string[] = [...Object.keys(fields.shape), ...TRACE_SETTING_NAMES];

const PAIRS = [
  ["TELNYX_API_KEY", "TELNYX_PUBLIC_KEY"],
  ["TWILIO_ACCOUNT_SID", "TWILIO_AUTH_TOKEN"],
] as const;

function missingCompanions(given: Environment): string[] {
  const problems = PAIRS.flatMap((pair) => {
    const [set, unset] = given[pair[0]] ? pair : pair.toReversed();
    return set && unset && given[set] && !given[unset]
      ? [`${unset} is not set, but ${set} is. Set both, or neither.`]
      : [];
  });
  if (PAIRS.flat().some((name) => given[name]) && !given.PUBLIC_URL) {
    problems.push(
      "PUBLIC_URL is not set. A carrier sends calls to it; use the https address of this server.",
    );
  }
  for (const name of ["VOICE_MODEL", "SPEAKER"]) {
    if (given[name]?.toLowerCase() === "openai" && !given.OPENAI_API_KEY) {
      problems.push(
        `${name} is openai, but OPENAI_API_KEY is not set. Set the key, or set ${name} to local.`,
      );
    }
  }
  for (const name of ["AGENT_BASE_URL", "AGENT_API_KEY"]) {
    if (given[name] && !given.AGENT_MODEL)
      problems.push(`AGENT_MODEL is not set, but ${name} is. Name the model.`);
  }
  if (given.AGENT_MODEL && !given.AGENT_BASE_URL && !/^[^/]+\/./.test(given.AGENT_MODEL)) {
    problems.push(
      "AGENT_MODEL names no provider. Write it as provider/model, or set AGENT_BASE_URL to an OpenAI-compatible server.",
    );
  }
  return problems;
}

/** Throws a `ConfigError` that names every bad setting. It never quotes a value, which may be a secret. */
export function readSettings(environment: Environment): Settings {
  const given = Object.fromEntries(
    SETTING_NAMES.map((name) => [name, environment[name]?.trim() || undefined]),
  );
  const { data: env, error } = fields.safeParse(given);
  const problems = [
    ...(error?.issues ?? []).map(({ path, message }) => `${path.join()} ${message}.`),
    ...missingCompanions(given),
  ];
  if (!env || problems.length > 0) throw new ConfigError(problems.join("\n"));

  const usual = env.OPENAI_API_KEY ? "openai" : "local";
  const { OPENAI_API_KEY, TWILIO_ACCOUNT_SID, TWILIO_AUTH_TOKEN, TELNYX_API_KEY, TELNYX_PUBLIC_KEY } = env;
  const allPrices = new Map([...LIST_PRICES, ...Object.entries(env.MODEL_PRICES)]);
  if (
    env.MAX_CALL_COST &&
    (env.VOICE_MODEL ?? usual) === "openai" &&
    !allPrices.has(env.OPENAI_REALTIME_MODEL)
  )
    throw new ConfigError(
      "MAX_CALL_COST is set, but OPENAI_REALTIME_MODEL has no price, so no call would reach it. Add the model to MODEL_PRICES.",
    );
  return {
    port: env.PORT,
    host: env.HOST,
    publicUrl: env.PUBLIC_URL,
    storage: env.DATABASE_URL ? { url: env.DATABASE_URL } : { dataDir: resolve(env.DATA_DIR) },
    dataDir: resolve(env.DATA_DIR),
    retentionDays: env.RETENTION_DAYS,
    recordCalls: env.RECORD_CALLS,
    adminToken: env.ADMIN_TOKEN,
    maxCalls: env.MAX_CALLS,
    overflowNumber: env.OVERFLOW_NUMBER,
    callLimits: {
      micros: env.MAX_CALL_COST && Math.round(env.MAX_CALL_COST * 1e6),
      steps: env.MAX_CALL_STEPS,
    },
    drainMs: env.DRAIN_SECONDS * 1000,
    logLevel: env.LOG_LEVEL,
    logFlowErrors: env.LOG_FLOW_ERRORS ? env.LOG_FLOW_ERRORS === "on" : !env.PUBLIC_URL,
    metricsToken: env.METRICS_TOKEN,
    traces: readTraceSettings(given),
    inspectUrl: env.INSPECT_URL,
    voiceModel: env.VOICE_MODEL ?? usual,
    speaker: env.SPEAKER ?? usual,
    openai: OPENAI_API_KEY
      ? {
          apiKey: OPENAI_API_KEY,
          baseUrl: env.OPENAI_BASE_URL,
          // A key for another provider's address must not be sent to OpenAI's.
          realtimeUrl: env.OPENAI_REALTIME_URL ?? `${env.OPENAI_BASE_URL.replace(/^http/, "ws")}/realtime`,
          realtimeModel: env.OPENAI_REALTIME_MODEL,
          transcriptionModel: env.OPENAI_TRANSCRIPTION_MODEL,
          speechModel: env.OPENAI_SPEECH_MODEL,
          voice: env.OPENAI_VOICE,
          earlyReplies: env.OPENAI_EARLY_REPLIES !== "off",
        }
      : undefined,
    prices: allPrices,
    models: {
      model: env.AGENT_MODEL,
      baseUrl: env.AGENT_BASE_URL,
      apiKey: env.AGENT_API_KEY,
      prices: allPrices,
    },
    twilio:
      TWILIO_ACCOUNT_SID && TWILIO_AUTH_TOKEN
        ? {
            accountSid: TWILIO_ACCOUNT_SID,
            authToken: TWILIO_AUTH_TOKEN,
            apiUrl: env.TWILIO_API_URL,
            from: env.TWILIO_FROM,
          }
        : undefined,
    telnyx:
      TELNYX_API_KEY && TELNYX_PUBLIC_KEY
        ? {
            apiKey: TELNYX_API_KEY,
            publicKey: TELNYX_PUBLIC_KEY,
            apiUrl: env.TELNYX_API_URL.replace(/(\/v2)?$/, "/v2"),
            connectionId: env.TELNYX_CONNECTION_ID,
            from: env.TELNYX_FROM,
          }
        : undefined,
  };
}
