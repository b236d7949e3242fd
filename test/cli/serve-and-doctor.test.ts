import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import verify from "../../machines/verify/flow.ts";
import { readEnvFile } from "../../src/cli/environment.ts";
import { ringfence, startCommand } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { rig } from "../support/rig.ts";
import { scratchFolder } from "../support/scratch.ts";

vi.setConfig({ testTimeout: 180_000 });

test("serve reads .env, prints a link that works, and stops cleanly", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, ".env"), `PORT=1\nDATABASE_URL=${await newPostgresUrl()}\n`);
  const { child, output, finished } = startCommand(["serve", "bank"], { cwd, env: { PORT: "0" } });
  const [, url, token] = await vi.waitUntil(
    () => /(http:\/\/127\.0\.0\.1:\d{2,})\/#token=(\S+)/.exec(output.stdout),
    120_000,
  );
  const flow = await (
    await fetch(`${url}/api/flow`, { headers: { authorization: `Bearer ${token}` } })
  ).json();
  expect(flow).toMatchObject({ name: "bank", voice: "local", demo: { "Customer number": "123456" } });
  child.kill("SIGTERM");
  expect(await finished).toMatchObject({ code: 0, stderr: "" });
});

test("a bad setting stops the start with its name and the mend", async () => {
  expect(await ringfence(["serve", "bank"], { env: { VOICE_MODEL: "openai" } })).toEqual({
    code: 2,
    stdout: "",
    stderr:
      "ringfence: VOICE_MODEL is openai, but OPENAI_API_KEY is not set. Set the key, or set VOICE_MODEL to local.\n",
  });
});

test.each([
  ["plain", (text) => text],
  ["with CRLF and a BOM", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["as UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
])(".env reads the same %s", (_, save) => {
  const path = join(scratchFolder(), ".env");
  writeFileSync(path, save('PORT=8080\n# A comment\nexport ADMIN_TOKEN = "a#b"\n'));
  expect(readEnvFile(path)).toEqual({ PORT: "8080", ADMIN_TOKEN: "a#b" });
});

test.each(["PORT: 8080", "PORT 8080", "port=8080"])("the .env line %j is named, not passed over", (line) => {
  const path = join(scratchFolder(), ".env");
  writeFileSync(path, `OTHER=1\n${line}\n`);
  expect(() => readEnvFile(path)).toThrow(/line 2: write it as PORT=value/);
});

test("doctor contacts a service only with --live, and then says which one is wrong", async () => {
  const [one, other] = [await rig(verify, "twilio"), await rig(verify, "telnyx")];
  const env = {
    ...one.carrier.settings,
    ...other.carrier.settings,
    ...one.openai.settings,
    PUBLIC_URL: one.server.url,
    DATABASE_URL: await newPostgresUrl(),
  };
  const verdicts = ({ code, stdout }) => [
    code,
    stdout
      .match(/^(ok|FAIL) +\w+/gm)
      .map((line) => line.replace(/ +/, " "))
      .join(", "),
  ];
  const offline = "ok Settings, ok Flow, ok Database, ok Local, ok Page";

  expect(verdicts(await ringfence(["doctor", "bank"], { env }))).toEqual([0, offline]);
  expect([one.openai.sessions, one.carrier.requests, other.carrier.requests]).toEqual([[], [], []]);

  expect(verdicts(await ringfence(["doctor", "bank", "--live"], { env }))).toEqual([
    0,
    `${offline}, ok Realtime, ok Speech, ok Twilio, ok Telnyx, ok Address`,
  ]);
  one.expectNoViolations();
  other.expectNoViolations();

  const wrong = {
    ...env,
    OPENAI_API_KEY: "sk-wrong",
    TWILIO_AUTH_TOKEN: "wrong",
    TELNYX_API_KEY: "wrong",
    PUBLIC_URL: "http://127.0.0.1:1",
  };
  expect(verdicts(await ringfence(["doctor", "bank", "--live"], { env: wrong }))).toEqual([
    1,
    `${offline}, FAIL Realtime, FAIL Speech, FAIL Twilio, FAIL Telnyx, FAIL Address`,
  ]);
});
