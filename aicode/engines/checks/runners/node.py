"""Node's own runner, `node --test`."""

import json
import os
import re
from collections.abc import Mapping

from aicode.engines.checks.runners.base import Runner, Selection
from aicode.engines.checks.runners.command import Command, join
from aicode.engines.checks.runners.ids import JAVASCRIPT, Tests, numbered
from aicode.engines.checks.runners.manifests import is_file
from aicode.engines.checks.runners.probes import install, read_cases

_VALUED = ("--import", "--require", "-r", "--loader", "--test-reporter", "--test-reporter-destination")
# What Node runs when it is given no files, less the names that it would take for globs.
_FOUND = re.compile(r"(?!.*[*?[{(]).*(/test/.*|/test|/test-[^/]*|[._-]test)\.[cm]?js")


class Node(Runner):
    sources = JAVASCRIPT

    @classmethod
    def accepts(cls, command: Command) -> bool:
        replaces_options = any(word.startswith("NODE_OPTIONS=") for word in (*command.launcher, *command.script))
        return not (replaces_options or command.has("--watch"))

    def can_select(self, selection: Selection, env: Mapping[str, str]) -> bool:
        """Node runs any file that it is given, so only those may be named that it would have found."""
        found = all(is_file(self.root / file) and _FOUND.fullmatch(self._argument(file)) for file in selection)
        return found and not self.command.operands(_VALUED)

    def prepare(self, selection: Selection | None, env: Mapping[str, str]) -> str:
        # Node takes no options after a file's name, and a package script can only be added to at its end.
        (self.scratch / "request").write_text(json.dumps({"root": str(self.root)}))
        options = [
            f"--test-reporter={install('node_reporter.mjs', self.scratch).as_uri()}",
            json.dumps(f"--test-reporter-destination={self.report_file}", ensure_ascii=False),
        ]
        if not self.command.has("--test-reporter"):
            options.append("--test-reporter=spec")
        if not self.command.has("--test-reporter-destination"):
            options.append("--test-reporter-destination=stdout")
        files = map(self._argument, selection or ())
        return join(self.command.adding(*files), NODE_OPTIONS=" ".join([env.get("NODE_OPTIONS", ""), *options]).strip())

    def report(self, exit_code: int) -> Tests | None:
        cases = read_cases(self.report_file)
        return None if cases is None else numbered(cases)

    def _argument(self, file: str) -> str:
        return f"./{os.path.relpath(self.root / file, self.cwd)}"
