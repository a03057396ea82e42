"""Python packages: pytest, unittest, or a runner of the project's own."""

import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from aicode.engines.checks.model import Check
from aicode.engines.checks.runners.finding.project import Project, lineage, nearest, within
from aicode.engines.checks.runners.manifests import text
from aicode.engines.checks.runners.pytest import CONFIG_FILES

_REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt", "requirements/dev.txt")
_MANIFESTS = (*CONFIG_FILES, *_REQUIREMENTS, "setup.py", "Pipfile", "manage.py")
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py|tests\.py")
_PYTEST_STYLE = re.compile(r"^((async )?def test|(import|from) pytest|class Test\w*:)", re.MULTILINE)
_SAMPLE = 20  # test files read to learn their style

Files = list[tuple[str, str]]


def find(project: Project) -> Iterator[Check]:
    importable = project.holding("__init__.py")
    homes = {folder for folder in project.packages(*_MANIFESTS) if not folder or folder not in importable}
    suites: dict[str, Files] = {}
    for folder, name in project.named(_TEST_FILE):
        home = nearest(folder, homes)
        suites.setdefault(_bare_home(folder, importable) if home is None else home, []).append((folder, name))
    if not suites and ("" in project.holding("pytest.ini") or "[tool.pytest" in project.text("", "pyproject.toml")):
        suites[""] = []
    for home, files in suites.items():
        inner = [within(other, home) for other in sorted(suites) if other != home and home in lineage(other)]
        for name, command in _commands(project, home, files, inner).items():
            yield Check(name, command, home, ecosystem="python")


def _bare_home(folder: str, importable: set[str]) -> str:
    """With no manifest, tests are run from the folder that holds `tests`."""
    found = re.match(r"(.+?)/tests?(/|$)", folder)
    return found[1] if found and found[1] != "src" and found[1] not in importable else ""


def _commands(project: Project, home: str, files: Files, inner: list[str]) -> dict[str, str]:
    manifests = "".join(project.text(folder, name) for folder in lineage(home) for name in _MANIFESTS[:-1])
    conftest = any(home in lineage(folder) for folder in project.holding("conftest.py") & {home, *dict(files)})
    if "django" in project.text(home, "manage.py") and not re.search("pytest.django|DJANGO_SETTINGS_MODULE", manifests):
        return {"django": "python3 manage.py test"}
    if not conftest and "pytest" not in manifests and home not in project.holding("pytest.ini"):
        for script in ("runtests.py", "tests/runtests.py"):
            if (project.root / home / script).is_file():
                return {"python": f"PYTHONPATH=. python3 {script}"}
        if commands := _unittest(project, home, files):
            return commands
    if files and all(name == "tests.py" for _, name in files) and "python_files" not in manifests:
        arguments = [within(f"{folder}/{name}", home) for folder, name in files]  # a name that pytest passes over
    else:
        arguments = [f"--ignore={folder}" for folder in inner]
    return {"python": shlex.join([*_pytest(project, home).split(), *arguments])}


def _unittest(project: Project, home: str, files: Files) -> dict[str, str]:
    """A command for each folder that discovery has to start in. Empty when the tests need pytest."""
    sources = [project.text(*file) for file in files[:_SAMPLE]]
    if any(map(_PYTEST_STYLE.search, sources)) or not any("unittest" in source for source in sources):
        return {}
    importable = project.holding("__init__.py") - {home}
    starts = {next(up for up in lineage(folder) if up not in importable) for folder, _ in files}
    pattern = [] if all(name.startswith("test") for _, name in files) else ["-p", "*test*.py"]
    commands = {}
    for start in sorted(within(start, home) for start in starts):
        options = (["-s", start] if start else []) + pattern
        name = start if start and len(starts) > 1 else "python"
        commands[name] = shlex.join(["python3", "-m", "unittest", *(["discover", *options] if options else [])])
    return commands


def _pytest(project: Project, home: str) -> str:
    folders = lineage(home)
    if any((project.root / folder / venv / "pyvenv.cfg").is_file() for folder in folders for venv in (".venv", "venv")):
        return "python3 -m pytest"
    if any('name = "pytest"' in project.text(folder, "uv.lock") for folder in folders):
        return "uv run pytest"
    python, pytest = shutil.which("python3"), shutil.which("pytest")
    return "pytest" if pytest and not (python and _runs_on(Path(pytest), Path(python))) else "python3 -m pytest"


def _runs_on(script: Path, python: Path) -> bool:
    """Judged by folder, since the interpreters of all virtual environments are links to the same few."""
    interpreter = Path(text(script).partition("\n")[0].removeprefix("#!").strip())
    return python.parent.resolve() in (script.resolve().parent, interpreter.parent)
