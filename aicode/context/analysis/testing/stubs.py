"""Starts the tests of one function."""

import json
import os
import re
from pathlib import PurePosixPath
from typing import Annotated

from aicode.context.analysis.project import Project, inside
from aicode.context.analysis.report import Report
from aicode.context.analysis.secrets import masked
from aicode.context.analysis.syntax import SCRIPTS, grammar_of, line_of, parse
from aicode.context.code.model import Node
from aicode.errors import UsageError
from aicode.text import one_line


def create_test_stub(
    project: Project,
    symbol: Annotated[str, "A function or method, such as `parse` or `app.py::Server.start`."],
    write: Annotated[bool, "Save it as a new file. No file is ever replaced."] = False,
) -> Report:
    """A test file to fill in, with a case for each condition in a function.

    Every case fails until it is written. For Python, JavaScript, TypeScript and Go.
    """
    node = project.graph.find(symbol)
    language = grammar_of(node.file)
    if node.kind not in ("function", "method", "property"):
        raise UsageError(f"{node.id} is a {node.kind}. Name a function or a method.")
    if language not in ("python", "go", *SCRIPTS):
        raise UsageError(f"Stubs are made for Python, JavaScript, TypeScript and Go, and {node.file} is none of them.")
    source = project.text(node.file)
    branches = parse(source, language).find_all(
        any=[{"kind": kind} for kind in ("if_statement", "elif_clause")[: 1 + (language == "python")]]
    )
    conditions = (each.field("condition") for each in branches if node.line <= line_of(each) <= node.end_line)
    cases = ["the usual input", *dict.fromkeys(f"when {one_line(masked(each.text()))}" for each in conditions if each)]
    file, text = {"python": _python, "go": _go}.get(language, _script)(project, node, cases)
    if write:
        _save(project, file, text)
    return Report(looked_at=[node.file], facts={"written_to" if write else "suggested_file": file, "stub": text})


def _save(project: Project, file: str, text: str) -> None:
    if os.path.lexists(target := inside(project.root, file)):
        raise UsageError(f"{file} exists, and was left as it is. Leave out `write`, and copy what you need.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("x", encoding="utf-8") as opened:
        opened.write(text)


def _slug(text: str) -> str:
    return "_".join(re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())[:8])


def _python(project: Project, node: Node, cases: list[str]) -> tuple[str, str]:
    path = PurePosixPath(node.file)
    top = next((each for each in path.parents if not (project.root / each / "__init__.py").exists()), path.parents[-1])
    module = ".".join(path.relative_to(top).with_suffix("").parts).removesuffix(".__init__")
    parts = [f"import pytest\n\nfrom {module} import {node.name.partition('.')[0]}\n"]
    names = [_slug(case) for case in cases]
    for number, (name, case) in enumerate(zip(names, cases, strict=True)):
        unique = f"{name}_{number}" if names.count(name) > 1 else name
        parts.append(f"def test_{unique}():\n    pytest.fail({f'Not written: {node.name}, {case}'!r})\n")
    folder = next((name for name in ("tests", "test", "testing") if (project.root / name).is_dir()), "tests")
    return f"{folder}/test_{_slug(f'{path.stem} {node.name}')}.py", "\n\n".join(parts)


def _script(project: Project, node: Node, cases: list[str]) -> tuple[str, str]:
    path, name = PurePosixPath(node.file), node.name.partition(".")[0]
    manifests = [
        str(each / "package.json") for each in path.parents if (project.root / each / "package.json").is_file()
    ]
    manifest, source = "".join(map(project.text, manifests)), project.text(node.file)
    runner = "vitest" if '"vitest"' in manifest else "" if re.search('"(jest|mocha)"', manifest) else "node:test"
    is_default = re.search(
        rf"(export default|module\.exports =) (async )?(function |class )?{re.escape(name)}\b", source
    )
    own = f"./{path.stem}" if runner != "node:test" and "ts" in path.suffix else f"./{path.name}"
    imports = [("{ describe, it }", runner)] * bool(runner) + [(name if is_default else f"{{ {name} }}", own)]
    form = "import {} from {};\n" if re.search(r"^(import|export) ", source, re.M) else "const {} = require({});\n"
    head = "".join(form.format(names, json.dumps(module)) for names, module in imports)
    body = "".join(
        f'  it({json.dumps(case)}, () => {{\n    throw new Error("Not written");\n  }});\n' for case in cases
    )
    file = path.with_name(f"{path.stem}.{_slug(node.name)}.test{path.suffix}")
    return str(file), f"{head}\ndescribe({json.dumps(node.name)}, () => {{\n{body}}});\n"


def _go(project: Project, node: Node, cases: list[str]) -> tuple[str, str]:
    package = "".join(re.findall(r"^package \w+", project.text(node.file), re.MULTILINE)[:1])
    name, path = _slug(node.name).title().replace("_", ""), PurePosixPath(node.file)
    quoted = (json.dumps(case, ensure_ascii=False) for case in cases)
    body = "".join(f'\tt.Run({case}, func(t *testing.T) {{\n\t\tt.Fatal("not written")\n\t}})\n' for case in quoted)
    file = path.with_name(f"{path.stem}_{name.lower()}_test.go")
    return str(file), f'{package}\n\nimport "testing"\n\nfunc Test{name}Cases(t *testing.T) {{\n{body}}}\n'
