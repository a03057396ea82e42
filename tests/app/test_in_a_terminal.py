from tests.support.project import FIX, FIXED
from tests.support.terminal import Terminal


def test_a_task_outlives_the_app_and_is_then_edited_in_a_shell_and_applied(quick, tmp_path):
    quick.script(implement=FIX | {"say": "At work.", "gate": "work"})
    with Terminal(tmp_path) as terminal:
        terminal.open(quick.root).wait_for("What should be done?")
        terminal.type("fix add ")
        terminal.paste(b"one\n\x1b[31mtwo\n" + b"three\n" * 20_000)
        terminal.wait_for("fix add [paste 1")
        terminal.press("Enter")
        terminal.wait_for("At work.")
        terminal.press("q")
        terminal.wait_for("exited with 0")
    assert quick.show()["status"] == "running"
    assert "fix add one\n\x1b[31mtwo\n" + "three\n" * 20_000 in quick.calls()[0]["prompt"]
    quick.open("work")
    with Terminal(tmp_path) as terminal:
        terminal.open(quick.root).wait_for("verified")
        terminal.press("Tab", "!")
        terminal.wait_for("Opening a shell")
        terminal.type("echo mine > note.txt; exit\n")
        terminal.wait_for("2 files: calc.py, note.txt")
        terminal.wait_for("a Apply")
        terminal.press("a")
        terminal.wait_for("Applied calc.py, note.txt")
    assert (quick.read("calc.py"), quick.read("note.txt")) == (FIXED, "mine\n")
