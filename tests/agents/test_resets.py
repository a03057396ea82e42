"""When a limit ends."""

import time
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicode.engines.agents.resets import reset_time, retry_after
from tests.agents.asking import asked


def at(text):
    return datetime.fromisoformat(text).timestamp()


NOW = at("2026-04-18T08:50:20Z")  # 10:50 in Berlin
WORDINGS = [
    ("You've hit your 5-hour limit · resets 11:48am (UTC)", at("2026-04-18T11:48Z")),
    ("You've hit your limit · resets 2pm (Asia/Shanghai)", at("2026-04-19T06:00Z")),
    ("You're out of extra usage · resets 5pm (America/Los_Angeles)", at("2026-04-19T00:00Z")),
    ("Claude usage limit reached. Your limit will reset at 8pm (America/Los_Angeles).", at("2026-04-19T03:00Z")),
    ("Claude AI usage limit reached|1776510000", 1776510000),
    ("You've hit your weekly limit · resets Jan 5, 12am (Etc/GMT+5)", at("2027-01-05T05:00Z")),
    ("Upgrade to Pro (https://example.com) or try again at 11:49 AM.", at("2026-04-18T09:49Z")),
    ("try again at 10:50 AM.", at("2026-04-18T08:50Z")),
    ("try again at 9:00 AM.", at("2026-04-19T07:00Z")),
    ("try again at 12:05\u202fPM.", at("2026-04-18T10:05Z")),
    ("try again at Jul 5th, 2026 8:19 PM.", at("2026-07-05T18:19Z")),
    ("try again at Dec 5th, 2026 8:19 PM.", at("2026-12-05T19:19Z")),
    ("try again in 5 days 22 hours 11 minutes.", NOW + 5 * 86400 + 22 * 3600 + 660),
    ("Your quota will reset after 5s.", NOW + 5),
    ("Your quota will reset after 1h2m3s.", NOW + 3723),
    ("Please wait for your limit to reset on April 20, 2026 at 2:00 AM", at("2026-04-20T00:00Z")),
    ("Please try again in 58 hours.", NOW + 58 * 3600),
    ("Please try again in 250ms.", NOW + 0.25),
    ("Usage limit reached. It will reset in 2 hours 1 minute. To continue", NOW + 7260),
    ("It will reset in less than a minute.", NOW + 60),
    ("resets in 5 s", NOW + 5),
    ("try again in 2 minutes and 30 seconds", NOW + 150),
    ("resets at 2026-04-18T12:00:00Z", at("2026-04-18T12:00Z")),
    ("resets at 2026-04-18T12:00:00.5-05:30.", at("2026-04-18T17:30:00.5Z")),
    ("limited until 2026-04-18 12:00", at("2026-04-18T10:00Z")),
    ("resets 23:15 UTC+8", at("2026-04-18T15:15Z")),
    ("resets 3pm PDT", at("2026-04-18T22:00Z")),
    ('{"resets_at": 1776510000}', 1776510000),
    ("Retry-After: 120", NOW + 120),
    ("Retry-After: Sat, 18 Apr 2026 12:00:00 GMT", at("2026-04-18T12:00Z")),
]
NO_TIME = ["", "Connection reset by peer", "try again later", "retry 3 of 5", "Retrying in 2 seconds", "resets 25:00"]
NO_TIME += ["resets 2pm (Mars/Olympus)", "resets Feb 30, 1pm", "resets in 99999 days", f"resets in {'9' * 999} s"]


@pytest.fixture(autouse=True)
def in_berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Europe/Berlin")
        time.tzset()
        yield
    time.tzset()


def test_wordings():
    assert [(words, reset_time(words, NOW)) for words, _ in WORDINGS] == WORDINGS
    assert [words for words in NO_TIME if reset_time(words, NOW)] == []
    assert (retry_after("7", NOW), retry_after("soon", NOW)) == (NOW + 7, None)


def test_a_time_just_before_midnight_has_just_passed_after_it():
    assert reset_time("resets 11:59pm (UTC)", at("2026-04-19T00:00:30Z")) == at("2026-04-18T23:59Z")


@settings(max_examples=400)
@given(st.sampled_from([words for words, _ in WORDINGS]), st.data())
def test_damaged_wordings_never_raise(words, data):
    start = data.draw(st.integers(0, len(words)))
    filling = data.draw(st.text("0123456789:-+/(). TZapm", max_size=6) | st.text(max_size=3))
    moment = reset_time(words[:start] + filling + words[start + data.draw(st.integers(0, 3)) :], NOW)
    assert moment is None or abs(moment - NOW) < 401 * 86400


@pytest.mark.parametrize(
    ("script", "seconds"),
    [
        ("echo 'Usage limit reached; resets in 5 s'", 5),
        ("echo 'Over the rate limit, try again in 2 minutes' >&2; exit 1", 120),
        ("echo 'HTTP 429 Too Many Requests\nRetry-After: 900'; exit 1", 900),
    ],
)
async def test_a_command_agent_gives_its_reset(script, seconds, stub, root):
    before = time.time()
    failure = (await asked(stub(script), root)).outcome
    assert failure.kind == "limit" and before <= failure.resets_at - seconds <= time.time()
