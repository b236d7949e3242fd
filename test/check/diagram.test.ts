import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import bank from "../../machines/bank/flow.ts";
import clinic from "../../machines/clinic/flow.ts";
import refund from "../../machines/refund/flow.ts";
import reminder from "../../machines/reminder/flow.ts";
import verify from "../../machines/verify/flow.ts";
import { allBoxes } from "../../src/api/chart.ts";
import { chartOf } from "../../src/check/chart.ts";
import { mermaidOf } from "../../src/check/mermaid.ts";
import { svgOf } from "../../src/check/svg.ts";
import { allNodes } from "../../src/core/state-nodes.ts";
import { launchChromium } from "../console/chromium.ts";
import { ringfence } from "../support/command.ts";
import { scratchFolder } from "../support/scratch.ts";
import { MARKUP, odd } from "./odd-flow.ts";

const FLOWS = [bank, clinic, refund, reminder, verify, odd];
const CASES = FLOWS.flatMap((flow) => [false, true].map((expand) => ({ name: flow.name, flow, expand })));

function sentences(flow) {
  const { root, arrows } = chartOf(flow);
  const names = new Map(allBoxes(root).map(({ id, name }) => [id, name]));
  return arrows.flatMap(({ from, to, labels }) =>
    labels.map((label) => `${names.get(from)} -> ${names.get(to)}: ${label}`),
  );
}

const notesOf = (flow, name) => allBoxes(chartOf(flow).root).find((box) => box.name === name).notes;

describe("a chart", () => {
  test("names each kind of transition as its author would", () => {
    expect(sentences(odd).toSorted()).toEqual(
      [
        "any -> end: STOP",
        "work -> pause: BACK",
        "work -> work: AGAIN",
        "work -> end: done",
        "state -> note: GO [and(isRich, not(in #odd.pause))]",
        "last -> state: with no history",
        "a-b -> right: AGAIN",
        "a-b -> a_b: after 1500 ms",
        `a-b -> ${MARKUP}: after 2 min`,
        "a_b -> a-b: GO [context.tries < 2]",
        `a_b -> ${MARKUP}: GO [else]`,
        "pause -> last: BACK",
        "pause -> note: GO",
        "pause -> a_b: GO",
      ].toSorted(),
    );
    expect(notesOf(odd, "pause")).toEqual(["refuses STOP"]);
  });

  test("shows where money moves, and the one way there", () => {
    expect(sentences(bank).filter((it) => /-> (terms|transferring):/.test(it))).toEqual([
      "confirming -> terms: CONFIRM",
      "terms -> transferring: ACCEPT_TERMS",
    ]);
    expect(sentences(bank)).toContain("transferring -> transferred: transfer done");
    expect(sentences(bank)).toContain("signingIn -> unavailable: signIn failed");
    expect(notesOf(bank, "terms")).toEqual(["must be heard"]);
    expect(notesOf(bank, "transferring")[0]).toBe("runs transfer");
    expect(notesOf(refund, "awaitingApproval")).toEqual([
      "waits for approval",
      "runs writeHandOver",
      "stays on writeHandOver done, writeHandOver failed",
    ]);
  });

  test("folds a form or an agenda into one box, which still names its effects", () => {
    expect(chartOf(clinic).root.boxes.flatMap(allBoxes)).toHaveLength(5);
    const runs = notesOf(clinic, "serving").find((note) => note.startsWith("runs "));
    for (const effect of clinic.effects.keys()) if (effect !== "findPatient") expect(runs).toContain(effect);
    expect(sentences(bank)).toContain("ordering -> enteringAmount: needs amount");
  });

  test.each(CASES)("of $name (expanded: $expand) leaves no transition out", ({ flow, expand }) => {
    const { root, arrows } = chartOf(flow, { expand });
    const ids = allBoxes(root).map((box) => box.id);
    expect(new Set(ids).size).toBe(ids.length);
    const boxOf = (node) =>
      node.path.reduce((box, key) => box.boxes.find((it) => it.name === key) ?? box, root);
    const drawn = arrows.map(({ from, to }) => `${from.replace(/^any_/, "")} ${to}`);
    const real = allNodes(flow.machine.root).flatMap((node) =>
      [...[...node.transitions.values()].flat(), ...(node.always ?? [])]
        .flatMap((transition) => transition.target ?? [])
        .filter((target) => boxOf(target) !== boxOf(node))
        .map((target) => `${boxOf(node).id} ${boxOf(target).id}`),
    );
    expect(real.length).toBeGreaterThan(3);
    expect(real.filter((it) => !drawn.includes(it))).toEqual([]);
    if (expand)
      for (const node of allNodes(flow.machine.root).slice(1)) expect(boxOf(node).name).toBe(node.key);
  });
});

test("Mermaid gets regions, ends, and names as plain text", () => {
  const lines = mermaidOf(chartOf(odd))
    .split("\n")
    .map((line) => line.trim());
  expect(lines[0]).toBe("stateDiagram-v2");
  for (const line of ["--", "[*] --> s_work", "s_end --> [*]", "any_s_ --> s_end: STOP"])
    expect(lines).toContain(line);
  const [, label] = /^state "(#60;b.*)" as \w+$/m.exec(lines.join("\n"));
  expect(label.replace(/#\d+;/g, "")).not.toMatch(/[<>"&%;*$#{]|\[\[|\]\(|direction /);
  expect(label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code))).toBe(MARKUP);
});

test("in a browser, each SVG is sound XML, and its texts are whole, inside it and clear of each other", async () => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  for (const { name, flow, expand } of CASES) {
    const chart = chartOf(flow, { expand });
    const svg = await svgOf(chart);
    const seen = await page.evaluate((source) => {
      const parsed = new DOMParser().parseFromString(source, "image/svg+xml");
      const picture = document.adoptNode(parsed.documentElement);
      document.body.replaceChildren(picture);
      const texts = [...picture.querySelectorAll("text")].map((it) => [it.textContent, it.getBBox()]);
      const meet = (a, b) =>
        a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height - 2 && b.y < a.y + a.height - 2;
      const { width, height } = picture.viewBox.baseVal;
      return {
        tags: [...new Set([...picture.querySelectorAll("*")].map((it) => it.tagName))].sort().join(" "),
        names: [...picture.querySelectorAll(".name")].map((it) => it.textContent),
        arrows: [...picture.querySelectorAll(".arrow")].filter((it) => it.getTotalLength() > 0).length,
        outside: texts.filter(([, it]) => it.x + it.width > width || it.y + it.height > height).length,
        crowded: texts
          .filter(([, a], at) => texts.slice(at + 1).some(([, b]) => meet(a, b)))
          .map(([text]) => text),
      };
    }, svg);
    const boxes = allBoxes(chart.root);
    expect(seen, name).toEqual({
      tags: "circle defs marker path rect style text title",
      names: boxes.map((box) => box.name + (/parallel|history/.test(box.kind) ? ` (${box.kind})` : "")),
      arrows: chart.arrows.length + boxes.filter((box) => box.initial).length,
      outside: 0,
      crowded: [],
    });
  }
}, 60_000);

describe("ringfence diagram", { timeout: 60_000 }, () => {
  test("prints Mermaid, and saves by the file's ending", async () => {
    const cwd = scratchFolder();
    const printed = await ringfence(["diagram", "verify"], { cwd });
    expect(printed).toMatchObject({ code: 0, stderr: "" });
    expect(printed.stdout).toContain("s_verified: VERIFY [event.id === #34;6789#34;]");
    await ringfence(["diagram", "verify", "--out", "chart.mmd"], { cwd });
    await ringfence(["diagram", "verify", "--out", "Chart.SVG"], { cwd });
    expect(readFileSync(join(cwd, "chart.mmd"), "utf8")).toBe(printed.stdout);
    const { stdout } = await ringfence(["diagram", "verify", "--format", "svg"], { cwd });
    expect(stdout).toMatch(/^<svg /);
    expect(readFileSync(join(cwd, "Chart.SVG"), "utf8")).toBe(stdout);
    expect(readdirSync(cwd)).toHaveLength(2);
  });

  test.each([
    [["verify", "--out", "README.md"], /must end in \.svg, or in \.mmd/],
    [["verify", "--out", "a.svg", "--format", "mermaid"], /not a name for --format mermaid/],
    [["verify", "--out", "nowhere/a.mmd"], /cannot be written \(ENOENT\)/],
    [["banc", "--out", "a.svg"], /There is no flow "banc"/],
  ])("refuses %j and writes nothing", async (args, message) => {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, "README.md"), "mine");
    const { code, stderr } = await ringfence(["diagram", ...args], { cwd });
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(readdirSync(cwd)).toEqual(["README.md"]);
    expect(readFileSync(join(cwd, "README.md"), "utf8")).toBe("mine");
  });
});
