"""Checks test the workspace's code, and nothing that happens there touches the user's dependencies."""

import os
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.project import BUGGY, FIXED, contents

PYPROJECT = '[project]\nname = "calc"\nversion = "1"\ndependencies = []\n'
ADDS = "import calc; assert calc.add(2, 3) == 5"
FINDER = """
import importlib.util, sys
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "calc":
            return importlib.util.spec_from_file_location(name, {path!r})
sys.meta_path.append(Finder)
"""


def make_venv(folder):
    """A real environment, which borrows pip from the one that runs the tests."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0] + "\n")
    (folder / "bin/tool").write_text(f"#!/bin/sh\n'''exec' \"{folder}/bin/python\" \"$0\" \"$@\"\n' '''\n{ADDS}\n")
    (folder / "bin/pip").touch()
    (folder / "bin/tool").chmod(0o755)
    return packages


@pytest.fixture
def package(repo):
    repo.commit({"pyproject.toml": PYPROJECT, "src/calc/__init__.py": BUGGY, ".gitignore": "_version.py\n"})
    repo.script(implement={"write": {"src/calc/__init__.py": FIXED}})
    return repo


@pytest.mark.parametrize("place", ["inside", "outside", "linked"])
@pytest.mark.parametrize("install", ["path file", "finder", "copy"])
def test_imports_resolve_in_the_workspace(package, tmp_path, monkeypatch, place, install):
    venv = package.root / ".venv" if place == "inside" else tmp_path / "elsewhere"
    packages = make_venv(venv)
    if install == "path file":
        (packages / "calc.pth").write_text(f"{package.root}/src\n")
    elif install == "finder":
        (packages / "__editable___calc.py").write_text(FINDER.format(path=f"{package.root}/src/calc/__init__.py"))
        (packages / "calc.pth").write_text("import __editable___calc\n")
    else:
        (packages / "calc.py").write_text(BUGGY)
    if place == "linked":
        (package.root / ".venv").symlink_to(venv)
    elif place == "outside":
        monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    before = contents(venv), contents(package.root)

    checks = ["--check", "tool", "--check", f"python3 {'' if install == 'copy' else '-E'} -c '{ADDS}'"]
    run = package.run(*checks, "-w", "quick", code=0)
    assert run["changed_files"] == ["src/calc/__init__.py"]
    assert any("PYTHONPATH" in note for note in run["notes"]) == (install == "copy")
    after = contents(venv), contents(package.root)
    assert [{k: v for k, v in side.items() if "__pycache__" not in k} for side in after] == list(before)


def test_imports_that_cannot_be_brought_inside_cost_the_verdict(package, tmp_path):
    packages = make_venv(package.root / ".venv")
    (tmp_path / "good.py").write_text(FIXED)
    (packages / "hook.py").write_text(FINDER.format(path=f"{tmp_path}/good.py").replace("append(", "insert(0, "))
    (packages / "hook.pth").write_text("import hook\n")
    assert "Python imports calc from" in package.run("--check", "tool", code=3)["reason"]


def test_generated_files_of_an_editable_install_ride_along(package):
    package.write({"src/calc/_version.py": "version = 1\n"})
    package.run("--check", "python3 -c 'import calc._version'", code=0)


def test_a_fix_made_inside_a_dependency_is_not_verified_and_spares_the_original(package):
    library = make_venv(package.root / ".venv") / "library.py"
    library.write_text("ok = False\n")
    package.script(implement={"write": {"notes.md": "", str(library.relative_to(package.root)): "ok = True\n"}})
    run = package.run("--check", "python3 -c 'import library; assert library.ok'", code=3)
    assert "library.py" in run["reason"]
    assert library.read_text() == "ok = False\n"


def test_links_in_node_modules_lead_into_the_workspace(quick, tmp_path):
    quick.commit({"packages/ui/index.js": "old"})
    quick.write(
        {"node_modules/.bin/shim": f"cat '{quick.root}/packages/ui/index.js'", tmp_path / "far/index.js": "far"}
    )
    links = {"relative": "../packages/ui", "absolute": quick.root / "packages/ui", "far": "../../far"}
    for name, target in links.items():
        (quick.root / "node_modules" / name).symlink_to(target)
    quick.script(implement={"write": {"packages/ui/index.js": "new"}})
    read = "cd node_modules; cat relative/index.js absolute/index.js far/index.js; sh .bin/shim"
    assert quick.run("--check", f'test "$({read})" = newnewfarnew', code=0)["changed_files"] == ["packages/ui/index.js"]


@pytest.fixture
def needs_a_library(package, tmp_path, monkeypatch):
    """The change adds a dependency, which pip can find in a local folder."""
    with zipfile.ZipFile(tmp_path / "tiny-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "")
        wheel.writestr("tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        wheel.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("tiny-1.0.dist-info/RECORD", "")
    for name, value in {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path), "PIP_CONFIG_FILE": os.devnull}.items():
        monkeypatch.setenv(name, value)
    change = {"src/calc/__init__.py": f"import tiny\n{FIXED}", "pyproject.toml": PYPROJECT.replace("[]", '["tiny"]')}
    package.script(implement={"write": change})
    package.checks = [f"python3 -c '{ADDS}'"]
    package.configure(checks=package.checks)
    return package


def test_a_new_dependency_is_asked_about_once_and_installed_in_the_workspace(needs_a_library):
    project = needs_a_library
    packages = make_venv(project.root / ".venv")
    terminal = project.on_terminal("run", "fix add", "-w", "thorough")
    terminal.expect_exact("pip install -- tiny")
    terminal.expect_exact("Answer (yes or no):")
    terminal.sendline("y")
    rest = terminal.read()
    assert (terminal.wait(), "Answer" in rest) == (0, False), rest
    assert list(Path(project.show()["workspace"]).glob(".venv/lib/*/site-packages/tiny.py"))
    assert not (packages / "tiny.py").exists()


def test_a_setting_answers_for_unattended_runs(needs_a_library):
    project = needs_a_library
    run = project.run("-m", "0")
    assert run["status"] != "verified"
    assert any("workspace.install: always" in note for note in run["notes"])

    project.configure(checks=project.checks, workspace={"install": "yes"})
    assert project.run(code=0)["changed_files"] == ["pyproject.toml", "src/calc/__init__.py"]
    assert not Path(site.getsitepackages()[0], "tiny.py").exists()
