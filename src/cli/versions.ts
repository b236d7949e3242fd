import { type DefinitionSource, type ListedVersion, noVersion } from "../store/definition-source.ts";
import { openReader } from "./backend.ts";
import { print, printJson, table, timeOf } from "./print.ts";
import { UsageError } from "./usage-error.ts";

async function allVersions(source: DefinitionSource, name: string | undefined): Promise<ListedVersion[]> {
  const all: ListedVersion[] = [];
  let after: string | undefined;
  do {
    const { flows, next } = await source.versions(name, after);
    all.push(...flows);
    after = next ?? undefined;
  } while (after);
  return all;
}

function rowsOf(all: ListedVersion[]): string[][] {
  const seen = new Set<string>();
  return all.map(({ name, version, publishedAt, publishedBy }) => {
    if (!publishedAt) return [name, String(version), "trial", "", ""];
    const standing = seen.has(name) ? "earlier" : "latest";
    seen.add(name);
    return [name, String(version), standing, timeOf(publishedAt), publishedBy ?? ""];
  });
}

export async function versions(
  name: string | undefined,
  version: number | "latest" | undefined,
  { json }: { json?: boolean },
): Promise<void> {
  await using source = await openReader();
  if (name && version) {
    const stored = await source.version(name, version);
    if (!stored) throw new UsageError(noVersion(name, version));
    return json ? printJson(stored) : print(JSON.stringify(stored.document, null, 2).split("\n"));
  }
  const flows = await allVersions(source, name);
  if (json) return printJson({ flows });
  if (flows.length === 0) return print([`No version${name ? ` of ${name}` : ""} is stored.`]);
  print(table([["FLOW", "VERSION", "STATUS", "PUBLISHED", "BY"], ...rowsOf(flows)]));
}
