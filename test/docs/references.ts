import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";

/** The page's relative links that lead to no file, or to no heading of `pages`. */
export function brokenLinks(page, pages) {
  return page.links.filter((link) => {
    if (URL.canParse(link)) return false;
    const [file, anchor] = link.split("#");
    const path = file ? join(dirname(page.path), file) : page.path;
    if (!anchor) return !existsSync(join(PACKAGE_ROOT, path));
    return !pages.find((it) => it.path === path)?.anchors.includes(anchor);
  });
}

/** The files of the repository that the page names in code spans, and that are not there. */
export function missingFiles(page) {
  return page.spans
    .flatMap((span) => span.split(" "))
    .filter((word) => /^(src|scripts|machines|schema|docs|test)\/[a-z\d/._-]+$/.test(word))
    .filter((path) => !existsSync(join(PACKAGE_ROOT, path)));
}
