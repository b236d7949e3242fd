import { randomUUID } from "node:crypto";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import bank from "../../machines/bank/flow.ts";
import clinic from "../../machines/clinic/flow.ts";
import refund from "../../machines/refund/flow.ts";
import { recordEnd } from "../../src/runtime/streams.ts";
import { startServer } from "../../src/server/server.ts";
import { readSettings } from "../../src/server/settings.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { newDatabase } from "../support/databases.ts";
import { driven } from "../support/live-run.ts";
import { TOKEN } from "./bank-server.ts";
import { launchChromium } from "./chromium.ts";
import { newTab, openConsole } from "./console-page.ts";

export const FLOWS = [{ flow: bank }, { flow: refund, pageOnly: true }, { flow: clinic, pageOnly: true }];

/** One Chromium for a file's tests, with the microphone denied. */
export function sharedBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium([
      "--use-fake-device-for-media-stream",
      "--use-fake-ui-for-media-stream=deny",
    ]);
  });
  afterAll(() => browser?.close());
  return () => browser;
}

/** The real server on a new database, with ways to give it a past and to open its console. */
export async function desk(browser, { flow = FLOWS, clock = new FakeClock(Date.now()), env = {} } = {}) {
  const settings = readSettings({ PORT: "0", ADMIN_TOKEN: TOKEN, LOG_LEVEL: "silent", ...env });
  const server = await startServer({ flow, settings, db: await newDatabase(), clock });
  onTestFinished(() => server.close());
  const api = async (method, path, body, token = TOKEN) => {
    const headers = { authorization: `Bearer ${token}` };
    return (await fetch(`${server.url}/api${path}`, { method, headers, body: JSON.stringify(body) })).json();
  };

  /** A phone call with no line or model. Each answer takes the caller `ms`. */
  async function ring(name, from = "+12025550142") {
    const details = { carrier: "twilio", callId: randomUUID(), from, to: "+12025550100" };
    const { run, release } = await server.runtime.start(server.directory.named(name), details);
    const { act, keyIn, consent } = driven(run);
    const after =
      (answer) =>
      async (action, params = {}, ms = 4_000) => {
        await clock.advance(ms);
        await answer(action, params);
        await server.runtime.idle();
      };
    return {
      id: run.id,
      run,
      say: after(act),
      key: after(keyIn),
      agree: after((action) => consent(action, [clock.now() - 3_500, clock.now() - 500, clock.now() - 100])),
      async hangUp(cause = "caller_hung_up") {
        await clock.advance(2_000);
        await recordEnd(run, cause, "end");
        await server.runtime.idle();
        release();
      },
    };
  }

  return {
    server,
    clock,
    api,
    ring,
    operator: async (name, permissions) => (await api("POST", "/operators", { name, permissions })).token,
    async open(route, token = TOKEN) {
      const page = await newTab(browser);
      await openConsole(page, server.url, token, route);
      return page;
    },
  };
}

/** The caller's first `turns` answers in a transfer of $40, which has seven. */
export async function bankCall(it, turns, from) {
  const call = await it.ring("bank", from);
  const answers = [
    () => call.say("SUBMIT_ID", { id: "123456" }),
    () => call.key("SUBMIT_PIN", { pin: "4321" }),
    () => call.say("SELECT_ACCOUNT", { account: "checking" }, 3_000),
    () => call.say("SUBMIT_AMOUNT", { amount: "forty dollars" }, 9_000),
    () => call.agree("CONFIRM"),
    () => call.agree("ACCEPT_TERMS"),
    () => call.say("COMPLETE"),
  ];
  for (const answer of answers.slice(0, turns)) await answer();
  return call;
}

/** A caller who holds for the approval of $120. */
export async function refundCall(it) {
  const call = await it.ring("refund", "+12025550177");
  await call.key("SUBMIT_ORDER", { orderId: "2345" });
  await call.key("SUBMIT_ZIP", { zip: "94107" });
  await call.say("CLASSIFY", { reason: "damaged" });
  return call;
}
