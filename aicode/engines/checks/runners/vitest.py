"""Vitest."""

import re
from collections.abc import Mapping
from typing import ClassVar

from aicode.engines.checks.runners.base import Selection
from aicode.engines.checks.runners.command import Command, join, without
from aicode.engines.checks.runners.ids import COVERAGE, UNHANDLED
from aicode.engines.checks.runners.jest import JsonReporting

_VALUED = ("--config", "-c", "--reporter", "--project", "--environment", "--pool", "--mode", "--bail", "-t", "--dir")


class Vitest(JsonReporting):
    alarms: ClassVar = {
        COVERAGE: re.compile(r"ERROR: Coverage for .* does not meet"),
        UNHANDLED: re.compile(r"Vitest caught \d+ unhandled error"),
    }

    @classmethod
    def accepts(cls, command: Command) -> bool:
        # Vitest refuses a second --bail, and a script's cannot be taken away.
        bails = any(arg.startswith("--bail") for arg in command.script_args)
        other_mode = {"bench", "list", "init", "watch", "dev"} & set(command.operands(_VALUED)[:1])
        return not (bails or other_mode or command.has("--outputFile", "--outputFile.json"))

    def can_select(self, selection: Selection, env: Mapping[str, str]) -> bool:
        """Filters add to one another, so the user's own cannot be narrowed."""
        return self.command.operands(_VALUED) in ([], ["run"])

    def prepare(self, selection: Selection | None, env: Mapping[str, str]) -> str:
        options = [str(self.root / file) for file in selection or ()]
        options += ["--reporter=json", f"--outputFile.json={self.report_file}", "--bail=0"]
        # Nor does it take a flag twice.
        wanted = ("--run", "--reporter=default", "--passWithNoTests")
        options += [option for option in wanted if not self.command.has(option.partition("=")[0])]
        return join(self.command._replace(args=without(self.command.args, "--bail")).adding(*options), CI="true")
