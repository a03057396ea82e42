"""The graph explorer, timed in a terminal: its keys on Django and on a node with 2,000 callers, and its first scan."""

from statistics import median

from benchmarks.common import Figure, scratch_project, unpack_sdist
from benchmarks.first_frame import Program
from tests.app.shop import popular
from tests.support.project import AICODE, Project

_TIMES = 7
_TARGET = 50
_ERASE = "\x7f"


def measure() -> list[Figure]:
    with scratch_project() as project:
        unpack_sdist("django==5.2.7", project)
        figures = _first_scan(project) + _django(project)
    with scratch_project() as project:
        project.write(popular(2000))
        return figures + _popular(project)


def _enter(app: Program, until: str) -> None:
    app.ms_until("What should be done?")
    app.press("\x07").ms_until(until)


def _keys(app: Program, subject: str, *round_trip: tuple[str, str, str]) -> list[Figure]:
    """Each step is what it does, its key and what then shows. The last one leads back to the start."""
    times: dict[str, list[float]] = {}
    for what, key, text in round_trip * _TIMES:
        app.watch(0.15)
        times.setdefault(what, []).append(app.press(key).ms_until(text))
    return [Figure(f"{subject}: {what}", median(ms), "ms", at_most=_TARGET) for what, ms in times.items() if what]


def _first_scan(project: Project) -> list[Figure]:
    with Program(AICODE, project.root) as app:
        _enter(app, " files…")
        figures = _keys(app, "Django", ("a key during the first scan", "]", "] Communities"), ("", "[", "] Hotspots"))
        return [*figures, Figure("Django: quitting during the first scan", app.press("q").ms_until_exit(), "ms")]


def _django(project: Project) -> list[Figure]:
    with Program(AICODE, project.root) as app:
        _enter(app, "Pointing to it")
        app.press("/QuerySet.fi").ms_until("QuerySet.first")
        figures = _keys(
            app, "Django", ("a letter of a search", "l", "┃ QuerySet.filter"), ("", _ERASE, "┃ QuerySet.first")
        )
        app.press("l\rh").ms_until("Pointing to it: 1/")
        figures += _keys(
            app,
            "Django",
            ("to the next neighbour", "j", "Pointing to it: 2/"),
            ("", "k", "Pointing to it: 1/"),
            ("along an edge", "h", "│ QuerySet.get "),
            ("back", "H", "│ QuerySet.filter "),
        )
        app.watch(1)
        return [*figures, Figure("Idle output", app.watch(5)[1], "B/s", at_most=0)]


def _popular(project: Project) -> list[Figure]:
    with Program(AICODE, project.root) as app:
        _enter(app, "Pointing to it")
        app.press("j\rll").ms_until("caller_0000 › hub")
        app.press("H").ms_until("1 ahead")
        return _keys(
            app,
            "2,000 callers",
            ("onto the node", "l", "Pointing to it: 2,001"),
            ("into its callers", "h", "1/2,001"),
            ("to the next", "j", "2/2,001"),
            ("to the last", "G", "2,001/2,001"),
            ("", "H", "1 ahead"),
        )
