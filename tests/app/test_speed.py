"""What keeps the app quick. The times themselves are in benchmarks/app.py."""

import subprocess
import sys

from aicode.engines.runs.journal import open_journal
from tests.app.driving import using
from tests.app.records import record_runs

HEAVY = {"pydantic", "ruamel", "pygments", "markdown_it", "pexpect", "psutil", "httpx", "mcp", "acp", "numpy"}


def test_nothing_heavy_is_imported_on_the_way_to_the_first_frame():
    code = "import sys, aicode.app.cli, aicode.app.tui, aicode.app.application, aicode.screens.workflow.screen; "
    code += "print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "textual" in modules
    assert not HEAVY & {module.partition(".")[0] for module in modules}
    later = ("aicode.context.code", "aicode.screens.explorer", "aicode.screens.studio")
    later += ("aicode.screens.dashboard", "aicode.screens.scenes", "aicode.screens.workflow.lower", "aiosqlite")
    assert not [module for module in modules if module.startswith(later)]


def test_keys_are_remapped_without_pydantic(tmp_path):
    (config := tmp_path / "keys.yaml").write_text("keys: {task: N}")
    code = "import sys, pathlib, aicode.config.keys as k; print(k.chosen_keys([pathlib.Path(sys.argv[1])])['task'], "
    code += "'pydantic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, config], text=True) == "['N'] False\n"


async def test_old_runs_are_read_when_the_cursor_nears_them_or_when_they_change(quick):
    async with open_journal() as journal:
        states = await record_runs(journal, quick, [f"r{number}" for number in range(250)])
        async with using(quick) as user:
            await user.sees("Task r249")
            runs = user.app.screen.runs.list
            assert len(runs.items) == 100
            for state in (states[249], states[249], states[0]):
                state.title += "!"
                await journal.save(state)
                await user.until(lambda title=state.title: title in [item.title for item in runs.items])
            assert len(runs.items) == 101
            await user.press("escape", "G")
            await user.sees("Task r1 ")
            assert [item.id for item in runs.items] == [state.id for state in reversed(states)]
