import { expect, test } from "vitest";
import { Route } from "../../src/testing/carriers/route.ts";

const serverUrl = "http://127.0.0.1:3000";

test("without a proxy, a stream must be at the server's own address", () => {
  const route = new Route({ serverUrl });
  expect(route.local("ws://127.0.0.1:3000/stream", "ws")).toBe("ws://127.0.0.1:3000/stream");
  expect(() => route.local("ws://127.0.0.1:30001/stream", "ws")).toThrow("not an address under");
});

test("a proxy strips its own path", () => {
  const route = new Route({ serverUrl, publicUrl: "https://ringfence.example/voice/" });
  expect(route.local("wss://ringfence.example/voice/stream", "ws")).toBe("ws://127.0.0.1:3000/stream");
});

test("there is no route to a server that is not on loopback", () => {
  expect(() => new Route({ serverUrl: "http://ringfence.invalid" })).toThrow("loopback");
});
