import type { Browser, WebSocketRoute } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BYTES_PER_MS, MULAW_SILENCE } from "../../src/audio/g711.ts";
import type { PageFrame, ServerFrame } from "../../src/carriers/browser/protocol.ts";
import type { RunningServer } from "../../src/server/server.ts";
import { startBank } from "./bank-server.ts";
import { CallPage } from "./call-page.ts";
import { launchChromium } from "./chromium.ts";
import { newTab, PATIENCE_MS } from "./console-page.ts";

let server: RunningServer;
let browser: Browser;

beforeAll(async () => {
  browser = await launchChromium([
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream=deny",
  ]);
  server = await startBank();
});
afterAll(() => Promise.all([browser?.close(), server?.close()]));

interface ScriptedCall {
  tab: CallPage;
  socket: WebSocketRoute;
  echoed: string[];
  send(...frames: ServerFrame[]): void;
}

/** The test plays the server's end of the stream, for orders of events that a real call gives only by chance. */
async function scriptedCall(): Promise<ScriptedCall> {
  const tab = new CallPage(await newTab(browser));
  const started = Promise.withResolvers<WebSocketRoute>();
  const echoed: string[] = [];
  await tab.page.routeWebSocket(/\/browser\/stream/, (socket) =>
    socket.onMessage((message) => {
      const frame = JSON.parse(String(message)) as PageFrame;
      if (frame.event === "start") started.resolve(socket);
      if (frame.event === "mark") echoed.push(frame.mark.name);
    }),
  );
  await tab.open(server.url);
  await tab.button("Call").click();
  const socket = await started.promise;
  const send = (...frames: ServerFrame[]): void => {
    for (const frame of frames) socket.send(JSON.stringify(frame));
  };
  return { tab, socket, echoed, send };
}

function audio(ms: number): ServerFrame {
  const payload = Buffer.alloc(ms * BYTES_PER_MS, MULAW_SILENCE).toString("base64");
  return { event: "media", media: { payload } };
}

function said(from: "caller" | "agent", text: string): ServerFrame {
  return { event: "show", show: { type: "transcript", from, via: "speech", text } };
}

test("a mark is echoed when its audio has played, and one behind long audio only on a clear", async () => {
  const { echoed, send } = await scriptedCall();
  const mark = (name: string): ServerFrame => ({ event: "mark", mark: { name } });

  send(audio(100), mark("short"), audio(120_000), mark("long"));
  await expect.poll(() => echoed, { timeout: PATIENCE_MS }).toEqual(["short"]);
  send({ event: "clear" });
  await expect.poll(() => echoed, { timeout: PATIENCE_MS }).toEqual(["short", "long"]);
});

test("a caller's words that trail the reply are put before it", async () => {
  const { tab, send } = await scriptedCall();

  send(said("agent", "Which account?"), { event: "show", show: { type: "activity", activity: "hearing" } });
  send(said("agent", "How much?"), said("caller", "The usual one"));
  await tab.shows("The usual one");

  expect(await tab.texts(".words")).toEqual(["Which account?", "The usual one", "How much?"]);
});

test("a model that comes back is not called a fallback", async () => {
  const { tab, send } = await scriptedCall();
  const voice = (name: string, problem?: string): ServerFrame => ({
    event: "show",
    show: { type: "voice", name, problem },
  });

  send(voice("openai"), voice("openai", "It dropped."));
  await tab.shows("It dropped.");
  expect(await tab.texts("#voice-problem")).toEqual([expect.stringContaining("reconnected to")]);
  send(voice("local", "It refused."));
  await tab.shows("The server fell back to the local engine. It refused.");
});

test("a stream that closes with no word of why is reported as lost", async () => {
  const { tab, socket, send } = await scriptedCall();
  send(said("agent", "Hello."));
  await tab.shows("Hello.");
  await socket.close();

  await tab.shows("The connection to the server was lost.");
});
