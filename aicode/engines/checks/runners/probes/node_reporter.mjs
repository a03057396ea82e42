// A reporter for `node --test`. It says nothing until the run has finished.
import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const { root } = JSON.parse(readFileSync(new URL("request", import.meta.url), "utf8"));

export default async function* report(events) {
  const cases = [];
  const names = [];
  for await (const { type, data } of events) {
    if (type === "test:start") names.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const path = data.file?.startsWith("file:") ? fileURLToPath(data.file) : (data.file ?? data.name);
    const file = relative(root, path);
    const failed = type === "test:fail" && !data.todo;
    if (resolve(data.name) === path) {
      // A file that did not load, crashed, or held no tests.
      cases.push([file, failed ? "failed" : "skipped"]);
    } else if (data.details?.type !== "suite" || (failed && data.details.error?.failureType !== "subtestsFailed")) {
      const name = [...names.slice(0, data.nesting), data.name].join(" › ");
      cases.push([`${file}::${name}`, failed ? "failed" : data.skip || data.todo ? "skipped" : "passed"]);
    }
  }
  yield JSON.stringify(cases);
}
