import pytest

from aicode.context.briefing import background


@pytest.fixture(autouse=True)
def no_scan_left():
    yield
    background.stop()


def skill(name, body="Do it well.", description="A skill.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}\n"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
