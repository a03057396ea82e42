import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct

from aicode.engines.agents.replies import last_fit


class Answer(Struct):
    text: str
    line: int = 0


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"text": "a", "line": "3"}', Answer("a", 3)),
        ('So:\n```json\n{\n  "text": "a } \\" {"\n}\n```\nDone.', Answer('a } " {')),
        ('{"text": "a"} or rather {"text": "b"} and not {"other": 1} or {"text": 1}', Answer("b")),
        ('It\'s 5" long { and opens with {" like {"text": "a"}', Answer("a")),
        ('{"example": {"text": "a"}}', None),
        ('{"text": "a", "example": {"text": "b"}}', Answer("a")),
        ('{"text": "a"', None),
        ('{"text": "\ud800"}', None),
        ("", None),
    ],
)
def test_the_last_object_that_fits_wins(reply, expected):
    assert last_fit(reply, Answer) == expected


@given(st.text('{}[]"\\:, \na1'), st.text())
def test_an_object_is_found_after_any_prose(prose, text):
    assert last_fit(f"{prose} {json.dumps({'text': text})}", Answer) == Answer(text)


@pytest.mark.parametrize("unit", ["{", '{"', '{"a":', "{}", '{"a":[', '{"\\', "{ "])
@pytest.mark.parametrize("closer", ["", "}"])
def test_hostile_input_takes_linear_time(unit, closer):
    count = 200_000 // len(unit)
    started = time.process_time()
    assert last_fit(f'{unit * count}1{closer * count}\nSo: {{"text": "a"}}', Answer) == Answer("a")
    assert time.process_time() - started < 3


def test_deep_nesting_does_not_raise():
    assert last_fit('{"a":' * 100_000 + "1" + "}" * 100_000, Answer) is None
