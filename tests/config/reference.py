"""Writes docs/settings.md from the models: python -m tests.config.reference"""

from itertools import groupby
from pathlib import Path

from aicode.config.reference import settings

PAGE = Path(__file__).parents[2] / "docs/settings.md"
_HEAD = """\
<!-- Made from the models by `python -m tests.config.reference`. To change it, change their docstrings. -->

# Settings

Every key of the [configuration](configuration.md). `NAME` is a name of your own, and `[N]` an item of a list.
"""


def _default(shape):
    model, name = shape.owner
    if model.model_fields[name].is_required():
        return "Required"
    if shape.kind == "section" or shape.default in (None, "", [], {}):
        return ""
    return f"`{str(shape.default).lower() if shape.kind == 'flag' else shape.default}`"


def _row(key, shape):
    choices = f" One of {', '.join(f'`{each}`' for each in shape.choices)}." if shape.kind == "choice" else ""
    means = (shape.help + choices).replace("|", r"\|")
    return f"| `{key}` | {_default(shape)} | {means} |\n"


def page():
    text = _HEAD
    for _, section in groupby(settings(), lambda pair: pair[0].replace("[", ".").partition(".")[0]):
        (name, top), *rows = section
        text += f"\n## {name}\n\n{top.help}\n"
        text += "\n| Key | Default | Means |\n|---|---|---|\n" * bool(rows) + "".join(_row(*row) for row in rows)
    return text


if __name__ == "__main__":
    PAGE.write_text(page())
