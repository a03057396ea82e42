from pathlib import Path

import pytest

from aicode.engines.checks.model import Result
from aicode.engines.checks.telling import Digest, signature
from tests.checks.test_execute import Tree

NOISE = "".join(f"compiled module {number} of many\n" for number in range(3000))


def digest(text):
    digest = Digest(Path("/project"), Path("/scratch"))
    digest.feed(text)
    return digest.text()


@pytest.mark.parametrize(
    "trouble",
    [
        "src/a.c:3:5: error: expected ';'",
        "src/a.ts(3,5): error TS2322: Type 'string' is not assignable",
        "error[E0308]: mismatched types",
        "E       assert 3 == 5",
        "Traceback (most recent call last):\n" + '  File "a.py", line 1, in f\n    f()\n' * 20 + "KeyError: 'the end'",
        "  ● sums › adds\n    Expected: 5\n    Received: 3",
        "    calc_test.go:8: got 3",
    ],
)
def test_finds_trouble_in_the_middle_of_a_long_log(trouble):
    text = digest(f"{NOISE}{trouble}\n{NOISE}1 of 9 went wrong\n")
    assert trouble.splitlines()[0] in text
    assert trouble.splitlines()[-1] in text
    assert text.endswith("1 of 9 went wrong")
    assert len(text) < 7000


def test_short_output_is_kept_with_relative_paths():
    assert digest("got 3\nin /project/a.py\nwrote /scratch/report\n") == "got 3\nin a.py"


def test_many_failures_leave_room_for_the_summary():
    text = digest("".join(f"Error: number {n}\n" for n in range(9000)) + "9000 failed\n")
    assert text.startswith("Error: number 0\n")
    assert text.endswith("9000 failed")
    assert len(text) < 7000


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("took 0.31s", "took 12.5s", True),
        ("<A at 0x7f00aa10>", "<A at 0x7f00bb20>", True),
        ("no /tmp/a1/x", "no /tmp/b2/x", True),
        ("pid 12 died", "pid 345 died", True),
        ("a.go:8: got 3", "a.go:19: got 3", True),
        ("one\ntwo", "two\none", True),
        ("a.go:8: got 3", "a.go:8: got 4", False),
        ("Received: 3", "Received: 4", False),
        ("E   assert '10:00:00' == '5s'", "E   assert '11:00:00' == '5s'", False),
    ],
)
def test_signature_of_messages(first, second, same):
    assert (len({signature(Result("tests", "failed", telling=text)) for text in (first, second)}) == 1) == same


def test_signature_tells_tests_apart():
    assert signature(Result("tests", "failed", {"a": "failed"})) != signature(
        Result("tests", "failed", {"b": "failed"})
    )


@pytest.mark.parametrize("command", ["pytest", "python3 -m unittest"])
async def test_signature_of_real_failures(command):
    async def failing(value, before=""):
        source = (
            f"import unittest\nclass T(unittest.TestCase):\n{before} def test_a(self): self.assertEqual({value}, 5)\n"
        )
        return signature(await Tree({"test_a.py": source}).run(command))

    assert await failing("3") == await failing("1 + 2", " def test_new(self): pass\n") != await failing("4")
