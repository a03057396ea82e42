"""Reads when a limit ends, from an error's wording or a Retry-After header."""

import re
import time
from datetime import datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_UNITS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_OFFSETS = {"z": 0, "utc": 0, "gmt": 0, "pst": -8, "pdt": -7, "est": -5, "edt": -4, "cet": 1, "cest": 2}
_FURTHEST = 400 * 86400
_JUST_PASSED = timedelta(hours=1)

_CUE = re.compile(
    r"(?:resets?(?:.?at)?|try again|retry(?P<header>.?after)?|retry.?delay|wait|until|reached(?=\|))\b"
    r"""[\s"':=|~]*(?:(?:at|on|in|after|for|about)\s+)*"""
)
_SPAN = re.compile(
    r"(\d+(?:\.\d+)?|an? |less than a )\s*"
    r"(ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?)(?![a-z])[\s,]*(?:and )?"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?")
_HTTP_DATE = re.compile(r"\w{3}, \d\d \w{3} \d{4} [\d:]{8} gmt")
_CLOCK = re.compile(
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]*\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,?(?: (?P<year>\d{{4}}),?)? (?:at )?)?"
    r"(?P<hour>\d\d?)(?=:\d\d|\s?[ap]m)(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?)?(?:\s?(?P<half>[ap])m)?"
)
_ZONE = re.compile(
    rf"(?i)\s?\(?(?:(?P<place>[a-z]+(?:/[\w+-]+)+)|(?:utc|gmt)?(?P<offset>[+-]\d\d?(?::?\d\d)?)|({'|'.join(_OFFSETS)}))\b"
)


def reset_time(error: str, now: float | None = None) -> float | None:
    """In seconds since the epoch, or None if `error` names no usable time. A time with no zone is local."""
    now = time.time() if now is None else now
    error = " ".join(error[:4000].split()).encode("ascii", "replace").decode()
    for cue in _CUE.finditer(error.lower()):
        try:
            moment = _moment(error[cue.end() :], now, bare_seconds=bool(cue["header"]))
        except (ValueError, OverflowError, LookupError, OSError):  # no such date, or no such zone
            continue
        if moment is not None and abs(moment - now) < _FURTHEST:
            return moment
    return None


def retry_after(header: str, now: float | None = None) -> float | None:
    """The same, from the value of a Retry-After header."""
    return reset_time(f"Retry-After: {header}", now)


def _moment(text: str, now: float, bare_seconds: bool) -> float | None:
    words = text.lower()
    if _SPAN.match(words):
        return now + _seconds(words)
    if found := _HTTP_DATE.match(words):
        return parsedate_to_datetime(found[0]).timestamp()
    if found := _ISO.match(words):
        return datetime.fromisoformat(found[0]).replace(tzinfo=_zone(text[found.end() :])).timestamp()
    if found := _CLOCK.match(words):
        return _next(found, datetime.fromtimestamp(now, _zone(text[found.end() :]))).timestamp()
    if found := re.match(r"\d{10}\b", words):
        return float(found[0])
    found = re.match(r"\d+(?:\.\d+)?", words)
    return now + float(found[0]) if found and bare_seconds else None


def _seconds(words: str) -> float:
    total, position = 0.0, 0
    while span := _SPAN.match(words, position):
        amount, unit, position = span[1], span[2], span.end()
        total += (float(amount) if amount[0].isdigit() else 1) * (_UNITS.get(unit[:3]) or _UNITS[unit[0]])
    return total


def _next(clock: re.Match[str], now: datetime) -> datetime:
    hour = int(clock["hour"]) if not clock["half"] else int(clock["hour"]) % 12 + 12 * (clock["half"] == "p")
    today = now.replace(hour=hour, minute=int(clock["minute"] or 0), second=int(clock["second"] or 0), microsecond=0)
    if clock["month"]:
        month, day = _MONTHS.index(clock["month"]) + 1, int(clock["day"])
        years = [int(clock["year"])] if clock["year"] else [now.year - 1, now.year, now.year + 1]
        times = [today.replace(year, month, day) for year in years]
    else:
        times = [today + timedelta(days) for days in (-1, 0, 1)]
    # Clocks differ and messages round, so a time that has just passed is not the next one of its kind.
    return next((each for each in times if each > now - _JUST_PASSED), times[-1])


def _zone(text: str) -> tzinfo | None:
    if not (zone := _ZONE.match(text)):
        return None
    if zone["place"]:
        return ZoneInfo(zone["place"])
    if offset := zone["offset"]:
        digits = offset[1:].replace(":", "")
        hours, minutes = (digits, 0) if len(digits) < 3 else (digits[:-2], int(digits[-2:]))
        return timezone(int(f"{offset[0]}1") * timedelta(hours=int(hours), minutes=minutes))
    return timezone(timedelta(hours=_OFFSETS[zone[3].lower()]))
