"""The command line's own output in a real terminal."""

import re

from tests.support.project import FIX, wait_until
from tests.support.terminal import Terminal


def test_a_group_with_no_command_prints_its_help(quick):
    done = quick.aicode("graph")
    assert done.stdout.startswith("Usage: aicode graph") and not done.stderr


def test_a_race_has_a_live_line_for_each_lane_and_leaves_none_behind(quick, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    quick.script(**{f"{lane}:implement": FIX | {"say": f"日本語 from {lane} " * 9, "gate": lane} for lane in "ab"})
    with Terminal(tmp_path, size=(80, 24)) as terminal:
        terminal.open(quick.root, "race", "fix add", "--agents", "writer,writer", "--yes")
        live = r"● \[a\] implement · writer +\d+s  日本語 from a.*…\n● \[b\] .*from b.*…\n.*Ctrl-C cancels it"
        terminal.wait_for(re.compile(live))
        terminal.resize(60, 60)
        quick.open("a")
        wait_until(lambda: "from a" not in terminal.capture() and "from b" in terminal.capture())
        quick.open("b")
        screen = terminal.wait_for("exited with 0")
        assert "日本語" not in screen and "Ctrl-C" not in screen
        assert "\x1b" not in terminal.capture(styled=True)
    assert "\x1b" not in quick.aicode("attach", "last").stderr
