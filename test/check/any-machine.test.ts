import Elk from "elkjs";
import * as fc from "fast-check";
import { defineFlow } from "ringfence";
import { expect, test } from "vitest";
import { allBoxes } from "../../src/api/chart.ts";
import { layOut } from "../../src/chart/layout.ts";
import { chartOf } from "../../src/check/chart.ts";

const states = fc.array(
  fc.record({ parent: fc.nat(), parallel: fc.boolean(), go: fc.nat(), back: fc.nat() }),
  { minLength: 2, maxLength: 12 },
);

/** Each state hangs under an earlier one, and has two transitions to anywhere, the root included. */
function flowOf(drawn) {
  const nodes = drawn.map(({ go, back }, at) => ({
    id: `n${at}`,
    on: { GO: `#n${go % drawn.length}`, BACK: `#n${back % drawn.length}` },
  }));
  for (const [at, node] of nodes.entries()) {
    if (at === 0) continue;
    const index = drawn[at].parent % at;
    const parent = nodes[index];
    parent.states = { ...parent.states, [node.id]: node };
    if (drawn[index].parallel) parent.type = "parallel";
    else parent.initial ??= node.id;
  }
  return defineFlow({ name: "drawn", actions: { GO: {}, BACK: {} }, machine: nodes[0] });
}

const holds = (outer, inner) =>
  inner.x >= outer.x &&
  inner.y >= outer.y &&
  inner.x + inner.width <= outer.x + outer.width &&
  inner.y + inner.height <= outer.y + outer.height;

const touches = ({ x, y }, box) =>
  holds(
    { x: box.x - 1, y: box.y - 1, width: box.width + 2, height: box.height + 2 },
    { x, y, width: 0, height: 0 },
  );

test("in any machine's layout, a state is inside its parent, and an arrow joins its own two states", async () => {
  await fc.assert(
    fc.asyncProperty(states, async (drawn) => {
      const chart = chartOf(flowOf(drawn));
      const { boxes, arrows } = await layOut(chart, new Elk());
      const placed = new Map(boxes.map((it) => [it.box.id, it]));
      for (const { id, boxes: inner } of allBoxes(chart.root))
        for (const child of inner) expect(holds(placed.get(id), placed.get(child.id))).toBe(true);
      const labelled = arrows.filter((it) => it.label);
      expect(labelled).toHaveLength(chart.arrows.length);
      for (const [at, { from, to }] of chart.arrows.entries()) {
        const { points } = labelled[at];
        expect([touches(points[0], placed.get(from)), touches(points.at(-1), placed.get(to))]).toEqual([
          true,
          true,
        ]);
      }
    }),
    { seed: 6, numRuns: 40 },
  );
}, 60_000);
