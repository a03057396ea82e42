import re

from tests.support.project import FIX, FIXED, wait_until
from tests.support.terminal import Terminal


def test_a_task_outlives_the_app_and_is_then_edited_in_a_shell_and_applied(quick, tmp_path, monkeypatch):
    quick.script(implement=FIX | {"say": "At work.", "gate": "work"})
    with Terminal(tmp_path) as terminal:
        terminal.open(quick.root).wait_for("What should be done?")
        terminal.type("fix add ")
        terminal.paste(b"one\n\x1b[31mtwo\n" + b"three\n" * 20_000)
        terminal.wait_for("fix add [paste 1")
        terminal.press("Enter")
        terminal.wait_for("At work.")
        terminal.press("4", "y")
        wait_until(lambda: terminal.clipboard() == "At work.")
        terminal.press("q")
        terminal.wait_for("exited with 0")
    assert quick.show()["status"] == "running"
    assert "fix add one\n\x1b[31mtwo\n" + "three\n" * 20_000 in quick.calls()[0]["prompt"]
    quick.open("work")
    monkeypatch.setenv("NO_COLOR", "1")
    with Terminal(tmp_path) as terminal:
        terminal.open(quick.root).wait_for("verified")
        styles = set(";".join(re.findall(r"\x1b\[([\d;]*)m", terminal.capture(styled=True))).split(";"))
        assert "1" in styles and styles <= {"0", "1", "2", "3", "4", "7", "39", "49"}
        terminal.press("Tab", "!")
        terminal.wait_for("Opening a shell")
        terminal.type("echo mine > note.txt; exit\n")
        terminal.wait_for("2 files: calc.py, note.txt")
        terminal.wait_for("a Apply")
        terminal.press("a")
        terminal.wait_for("Applied calc.py, note.txt")
    assert (quick.read("calc.py"), quick.read("note.txt")) == (FIXED, "mine\n")


def test_the_editor_gets_the_line_and_a_harmless_name_and_the_graph_follows_its_edit(quick, tmp_path, monkeypatch):
    name, editor = "-c $(touch x); a.py", tmp_path / "my editor"
    quick.write({name: "\n\ndef target():\n    pass\n"})
    editor.write_text('printf "%s\\n" "$@" > ../arguments; printf "def newcomer():\\n    target()\\n" >> "$2"\n')
    monkeypatch.setenv("EDITOR", f"sh '{editor}'")
    with Terminal(tmp_path) as terminal:
        terminal.open(quick.root).wait_for("What should be done?")
        terminal.press("C-g")
        terminal.wait_for("pick from a list")
        terminal.type("/target\re")
        terminal.wait_for("newcomer")
        terminal.press("q")
        terminal.wait_for("exited with 0")
    assert (tmp_path / "arguments").read_text().splitlines() == ["+3", str(quick.root / name)]
