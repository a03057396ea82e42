"""unittest, which has no report of its own: a probe stands in for `-m unittest`."""

import json
import re
from collections.abc import Mapping

from aicode.engines.checks.runners.base import Runner, Selection
from aicode.engines.checks.runners.command import join
from aicode.engines.checks.runners.ids import Tests, merged
from aicode.engines.checks.runners.probes import install, read_cases


class Unittest(Runner):
    sources = re.compile(r"\.py$")

    def prepare(self, selection: Selection | None, env: Mapping[str, str]) -> str:
        wanted = selection and [
            f"{file}::{name}".removesuffix("::") for file, names in selection.items() for name in names or [""]
        ]
        (self.scratch / "request").write_text(json.dumps({"root": str(self.root), "wanted": wanted}))
        probe = install("run_unittest.py", self.scratch)
        return join([*self.command.launcher[:-2], str(probe), *self.command.args])

    def report(self, exit_code: int) -> Tests | None:
        cases = read_cases(self.report_file)
        return None if cases is None else merged(cases)
