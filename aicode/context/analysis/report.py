"""What every analyser gives back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

from aicode.context.analysis.secrets import masked
from aicode.errors import AicodeError
from aicode.text import one_line, visible

Severity = Literal["high", "medium", "low", "info"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
Status = Literal["clean", "findings", "incomplete", "not-looked"]


class CannotLook(AicodeError):
    """The message says why."""

    exit_code = 3


@dataclass(frozen=True)
class Finding:
    file: str
    line: int
    """From 1. It is 0 for a whole file, and `file` is `.` for the whole project."""
    rule: str
    severity: Severity
    message: str


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    looked_at: list[str] = field(default_factory=list)
    not_looked_at: dict[str, str] = field(default_factory=dict)
    """What should have been looked at and could not be, with the reason."""
    absent: str = ""
    """Why there was nothing to look at, such as that the project has no Dockerfile."""
    facts: dict[str, Any] = field(default_factory=dict)
    """What was measured or made, as JSON values."""

    @property
    def status(self) -> Status:
        if not self.looked_at:
            return "not-looked"
        return "incomplete" if self.not_looked_at else "findings" if self.findings else "clean"

    def add(self, file: str, line: int, rule: str, severity: Severity, message: str) -> None:
        self.findings.append(Finding(visible(file), line, rule, severity, one_line(masked(message), 400)))

    def skip(self, what: str, why: str) -> None:
        self.not_looked_at[visible(what)] = one_line(masked(why), 300)

    @contextmanager
    def looking(self, file: str) -> Iterator[None]:
        """The file counts as looked at only if the block ends well."""
        try:
            yield
        except CannotLook as error:
            self.skip(file, str(error))
        except RecursionError:
            self.skip(file, "nested too deeply")
        else:
            self.looked_at.append(visible(file))

    def done(self, absent: str) -> "Report":
        """Puts the gravest findings first. `absent` is what to say if there was nothing to look at."""
        self.findings = sorted(dict.fromkeys(self.findings), key=lambda each: SEVERITIES.index(each.severity))
        self.looked_at = list(dict.fromkeys(self.looked_at))
        self.absent = "" if self.looked_at or self.not_looked_at else absent
        return self

    def reaches(self, severity: Severity) -> list[Finding]:
        return [each for each in self.findings if SEVERITIES.index(each.severity) <= SEVERITIES.index(severity)]

    def as_data(self, limit: int | None = None, offset: int = 0) -> dict[str, Any]:
        """As JSON has it. `limit` and `offset` page the three lists, and `totals` counts them whole."""
        page = slice(offset, None if limit is None else offset + limit)
        lists = ("findings", "looked_at", "not_looked_at")
        return {
            "status": self.status,
            "totals": {name: len(getattr(self, name)) for name in lists},
            "findings": [asdict(each) for each in self.findings[page]],
            "looked_at": self.looked_at[page],
            "not_looked_at": dict(list(self.not_looked_at.items())[page]),
            "absent": self.absent,
            "facts": self.facts,
        }
