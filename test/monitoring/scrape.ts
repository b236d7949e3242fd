import { expect } from "vitest";

export const askForMetrics = ({ url }, token) =>
  fetch(`${url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });

export function samplesIn(text) {
  const samples = [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = "", value]) => ({
    name: name.replace(/^ringfence_/, ""),
    labels: Object.fromEntries([...labels.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)].map((it) => it.slice(1))),
    value: Number(value),
  }));
  const matching = (name, labels = {}) =>
    samples.filter(
      (it) => it.name === name && Object.entries(labels).every(([key, value]) => it.labels[key] === value),
    );
  return {
    text,
    sum: (name, labels) => matching(name, labels).reduce((sum, { value }) => sum + value, 0),
    /** Each series' value, under the values of the named labels. */
    by: (name, ...keys) =>
      Object.fromEntries(
        matching(name).map(({ labels, value }) => [keys.map((key) => labels[key]).join(" "), value]),
      ),
  };
}

export async function scrape(server) {
  const response = await askForMetrics(server, server.adminToken);
  expect(response.status).toBe(200);
  return samplesIn(await response.text());
}
