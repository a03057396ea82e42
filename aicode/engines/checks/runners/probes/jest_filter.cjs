// Narrows the test files that Jest has found to the requested ones.
const { readFileSync } = require("node:fs");

const wanted = new Set(JSON.parse(readFileSync(`${__dirname}/request`, "utf8")));

// Jest 30 looks for paths in the answer, and earlier versions for objects.
module.exports = (paths) => ({ filtered: paths.filter((path) => wanted.has(path)).flatMap((test) => [test, { test }]) });
