"""Reads JUnit XML, for the checks and for `parse_tests`."""

from pathlib import Path
from typing import Literal, NamedTuple


class Testcase(NamedTuple):
    file: str
    classname: str
    name: str
    outcome: Literal["passed", "failed", "skipped"]
    seconds: str
    message: str
    """Of a failure, as is `trace`."""
    trace: str


def read_junit(path: Path) -> list[Testcase] | None:
    """None if the file cannot be read as XML."""
    from xml.etree import ElementTree  # not worth its import time to a front end that only recognises commands

    cases, suites = [], [""]
    try:
        for event, element in ElementTree.iterparse(path, ("start", "end")):
            if element.tag == "testsuite" and event == "start":
                suites.append(element.get("name", ""))
            elif element.tag == "testsuite":
                suites.pop()
            elif element.tag == "testcase" and event == "end":
                names = element.get("file", ""), element.get("classname", suites[-1]), element.get("name", "")
                seconds = element.get("time", "")
                if faults := [part for part in element if part.tag in ("failure", "error")]:
                    cases.append(
                        Testcase(*names, "failed", seconds, faults[0].get("message", ""), faults[0].text or "")
                    )
                else:
                    is_skipped = element.find("skipped") is not None
                    cases.append(Testcase(*names, "skipped" if is_skipped else "passed", seconds, "", ""))
                element.clear()
    except (OSError, ValueError, LookupError, ElementTree.ParseError):
        return None
    return cases
