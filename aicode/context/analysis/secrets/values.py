"""Tells a value that was generated from one that a person typed."""

import re
from itertools import pairwise

_PLACEHOLDER = (
    r"example|sample|dummy|placeholder|change[-_ ]?(?:me|this|it)|redacted|masked|insecure|not[-_]?(?:a[-_]?)?real"
    r"|deadbeef|xxxxx|\*\*\*|\.\.\.|…|^(?:[$%<{\[]|your|fake|test|mock)|[-_](?:your|fake|test|mock|here)(?:[-_]|$)"
    r"|2yotnfzfejr1zcsicmwpaa|tgzv3jokf0xg5qx2tlkwia"  # OAuth's specification has these, and its libraries quote it
    r"|\$\{|\{\{|\{\w*\}|<\w[\w -]*>|%\(\w+\)s"
)


def is_placeholder(value: str) -> bool:
    """A template, a stand-in, or a run such as `abcdef` or `000000`."""
    if re.search(_PLACEHOLDER, value.lower()):
        return True
    steps = [ord(second) - ord(first) for first, second in pairwise(value.lower())]
    return 2 * sum(step in (0, 1) for step in steps) > len(steps) or (len(value) >= 16 and len(set(value)) < 7)


def is_random(value: str) -> bool:
    """Long, and changing between capitals, small letters and digits more often than words do."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    letters = sum(map(len, runs))
    if letters < 14 or len(value) < 16 or value.isdigit():
        return False
    if re.fullmatch(r"[a-f\d-]+|[A-F\d-]+", value):
        return True
    in_words = sum(len(run) for run in runs if len(run) > 2 and _is_pronounceable(run))
    return 2 * in_words < letters and letters < 5 * len(runs)


def _is_pronounceable(run: str) -> bool:
    lower = run.lower()
    return (
        run.isalpha()
        and bool(re.search("[aeiouy]", lower))
        and not re.search("[^aeiouy]{5}|q[^ul]|[jvz][^aeiou]", lower)
    )


def is_password(value: str) -> bool:
    """Could be one that somebody chose: no name, path, version or sentence."""
    mixed = re.search(r"[A-Za-z]", value) and re.search(r"\d", value)
    return len(value) >= 8 and bool(mixed) and not re.search(r"^[./~^]|://|[\\()\[\]]|^\w+(?:[./]\w+)+$", value)
