"""Asks a service with OSV's API which advisories affect some packages."""

import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from aicode.context.analysis.report import SEVERITIES, CannotLook, Severity
from aicode.errors import UsageError

Release = tuple[str, str, str]
"""Ecosystem, name and version."""

_BATCH = 1000
_MOST_PAGES = 100
_SECONDS = 60  # OSV may take 35 over a batch
_RATINGS: dict[str, Severity] = {"CRITICAL": "high", "HIGH": "high", "MODERATE": "medium", "LOW": "low"}


class Advisory(NamedTuple):
    id: str
    summary: str
    severity: Severity
    """Medium if the database gives none."""
    fixes: list[str]


def advisories_for(releases: list[Release], service: str) -> dict[Release, list[Advisory]]:
    if not re.match(r"https?://[^/]", service):
        raise UsageError(f"'{service}' is not the address of a service. Start it with https:// or http://.")
    try:
        with httpx.Client(base_url=service, timeout=_SECONDS) as client, ThreadPoolExecutor(8) as pool:
            ids = _ids(client, releases)
            names = sorted({name for found in ids.values() for name in found})
            answers = pool.map(lambda name: client.get(f"v1/vulns/{quote(name, safe='')}"), names)
            records = {name: answer.raise_for_status().json() for name, answer in zip(names, answers, strict=True)}
        return {release: _distinct(release, [records[name] for name in ids[release]]) for release in releases}
    except httpx.HTTPStatusError as error:
        raise CannotLook(f"{service} answered with status {error.response.status_code}") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise CannotLook(f"{service} could not be reached: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise CannotLook(f"{service} did not answer as OSV does") from None


def _ids(client: httpx.Client, releases: list[Release]) -> dict[Release, list[str]]:
    found: dict[Release, list[str]] = {release: [] for release in releases}
    pending = [(release, dict[str, str]()) for release in releases]
    for _ in range(len(releases) // _BATCH + _MOST_PAGES):
        batch, pending = pending[:_BATCH], pending[_BATCH:]
        if not batch:
            return found
        queries = [{"package": _package(*release[:2]), "version": release[2], **page} for release, page in batch]
        results = client.post("v1/querybatch", json={"queries": queries}).raise_for_status().json()["results"]
        for (release, _page), result in zip(batch, results, strict=True):
            found[release] += [each["id"] for each in result.get("vulns", [])]
            if token := result.get("next_page_token"):
                pending.append((release, {"page_token": token}))
    raise CannotLook("the service's answer has no last page")


def _package(ecosystem: str, name: str) -> dict[str, str]:
    """OSV keeps Python's names in their normal form, and all others as they are written."""
    return {"ecosystem": ecosystem, "name": re.sub(r"[-_.]+", "-", name).lower() if ecosystem == "PyPI" else name}


def _distinct(release: Release, records: list[Any]) -> list[Advisory]:
    """One flaw is often in several databases. The record that rates it is kept."""
    seen, advisories = set[str](), []
    for record in sorted(records, key=lambda each: (not _rating(each), each["id"])):
        names = {record["id"], *record.get("aliases", [])}
        if seen.isdisjoint(names) and not record.get("withdrawn"):
            summary = (record.get("summary") or record.get("details") or "No summary")[:200].rstrip(". ")
            advisories.append(Advisory(record["id"], summary, _rating(record) or "medium", _fixes(release, record)))
        seen |= names
    return sorted(advisories, key=lambda each: SEVERITIES.index(each.severity))


def _rating(record: Any) -> Severity | None:
    return _RATINGS.get(record.get("database_specific", {}).get("severity"))


def _fixes(release: Release, record: Any) -> list[str]:
    ours = (
        each
        for each in record.get("affected", [])
        if _package(release[0], each.get("package", {}).get("name", "")) == _package(*release[:2])
    )
    ranges = (span for each in ours for span in each.get("ranges", []) if span["type"] != "GIT")
    return [event["fixed"] for span in ranges for event in span["events"] if "fixed" in event]
