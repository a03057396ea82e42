"""Other people's projects, fetched by name and kept outside the repository."""

import ast
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

# Read on import, since a benchmark may isolate the environment.
DOWNLOADS = Path(os.environ.get("AICODE_BENCH_DOWNLOADS") or user_cache_path("aicode-bench"))
SUITES = os.environ.get("AICODE_GRAPH_SUITES")


def unpack(package: str, to: Path) -> Path:
    """`name==version` is a source distribution from PyPI, and `name@version` a package from npm."""
    folder = DOWNLOADS / package
    if not any(folder.glob("*gz")):
        folder.mkdir(parents=True, exist_ok=True)
        name = package.partition("==")[0]
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-binary", name, package]
        subprocess.run(
            pip if "==" in package else ["npm", "pack", "-s", package], cwd=folder, check=True, stdout=sys.stderr
        )
    with tempfile.TemporaryDirectory(dir=to.parent) as scratch, tarfile.open(next(folder.glob("*gz"))) as archive:
        archive.extractall(scratch, filter="data")
        shutil.move(next(Path(scratch).iterdir()), to)
    return to


def installed(package: str, program: str) -> Path:
    folder = DOWNLOADS / package.replace("/", "-")
    if not (path := folder / "node_modules/.bin" / program).exists():
        subprocess.run(["npm", "install", "-s", "--ignore-scripts", "--prefix", folder, package], check=True)
    return path


def strip_annotations(root: Path) -> None:
    for file in root.rglob("*.py"):
        tree = ast.parse(file.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.arg):
                node.annotation = None
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                node.returns = None
            elif isinstance(node, ast.AnnAssign):
                node.annotation = ast.Name("object")
        file.write_text(ast.unparse(tree), "utf-8")
