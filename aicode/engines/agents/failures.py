"""Tells from an error's wording what went wrong. Never give it an agent's own prose."""

import re
import signal

from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import Failure, FailureKind
from aicode.engines.agents.resets import reset_time
from aicode.text import one_line, plain

_USAGE_LIMIT = (
    r"(?:you['’]ve (?:hit|reached) your (?:[\w-]+ ){0,3}limit"
    r"|you['’]re out of (?:extra )?usage"
    r"|(?:claude (?:ai )?|the )?usage limit (?:has been )?(?:reached|exceeded)"
    r"|you have exhausted your (?:daily quota|capacity) on this model"
    r"|free usage exceeded)"
    r"(?=$|[.,;:!|\]\n\"]| [·∙(—-]| for )"  # a sentence that merely begins so is prose
)
_STATUS = r"(?:status|code|http|error)\W{1,3}"
_WORDINGS: dict[FailureKind, str] = {
    "limit": rf"{_USAGE_LIMIT}|{_STATUS}429\b|(?:429 )?too many requests|rate.?limit(?:ed|.?error|.exceeded|.reached)"
    r"|quota exceeded|exceeded your current quota|insufficient_quota|credit balance is too low",
    "no_login": rf"not logged in|please run /login|{_STATUS}401\b|401 unauthorized|authentication.?(?:failed|error)"
    r"|(?:invalid|incorrect).api.key|api key not valid|no authentication information|must specify the \w+_API_KEY"
    r"|set an auth method|no API keys were provided|manual authorization is required|(?:log|sign) in again"
    r"|missing environment variable: .\w+_KEY",
    "transient": rf"{_STATUS}5\d\d\b|5\d\d (?:internal server|bad gateway|service unavailable|gateway time)|overloaded"
    r"|high demand|connection (?:error|failed|refused|reset)|ECONN(?:REFUSED|RESET)|fetch failed|stream disconnected"
    r"|error sending request|(?:cannot|unable to) connect|request timed out",
}
_ERROR_LABEL = r"\W{0,3}(?:(?:api )?error|fatal)\W{1,3}"
_ONLY_A_LIMIT = re.compile(rf"(?i)(?:{_ERROR_LABEL})?{_USAGE_LIMIT}.{{0,300}}")
_ERROR_LINE = re.compile(rf"(?i){_ERROR_LABEL}|[\w.]+Error:|retry-after:|{'|'.join(_WORDINGS.values())}")
_LIMIT = re.compile(r"(?i)limit|quota")
_STACK_FRAME = re.compile(r"\s+at |\W*$")


def classify(error: str, status: int = 0) -> FailureKind:
    """An HTTP `status`, where the CLI gives one, outranks the wording."""
    if status in (401, 429) or status >= 500:
        return "no_login" if status == 401 else "limit" if status == 429 else "transient"
    named = (kind for kind, words in _WORDINGS.items() if re.search(words, error[:4000], re.I))
    return next(named, None) or ("limit" if _LIMIT.search(error[:4000]) and reset_time(error) else "crashed")


def explain(backend: str, error: str, kind: FailureKind | None = None) -> Failure:
    kind = kind or classify(error)
    message = one_line(error, 300) or "It reported an error and gave no reason"
    if kind == "no_login":
        login = CLIS[backend].login if backend in CLIS else "run the program yourself, or set its key"
        message = f"{message.rstrip('.')}. To log in, {login}."
    return Failure(kind, message, reset_time(error) if kind in ("limit", "transient") else None)


def explain_exit(backend: str, code: int, output: str) -> Failure:
    """From the last line of `output` that names a known cause, or else its last lines."""
    lines = [line for line in plain(output).splitlines() if not _STACK_FRAME.match(line)]
    for line in reversed(lines[-10:]):
        if (failure := explain(backend, line)).kind == "limit":  # its end may be on a line of its own
            return Failure("limit", failure.message, failure.resets_at or reset_time("\n".join(lines[-10:])))
        if failure.kind != "crashed":
            return failure
    if code in (126, 127):  # the shell's codes for a program that is missing or cannot be run
        ending = f"Could not start a program (exit code {code})"
    elif code < 0:
        ending = f"Ended by signal {-code} ({signal.strsignal(-code)})"
    else:
        ending = f"Exited with code {code}" if code else "Exited without a result"
    last_words = " ".join(one_line(line, 150) for line in lines[-3:])
    return Failure("crashed", f"{ending}: {last_words}" if last_words else f"{ending}.")


def is_usage_limit(error: str) -> bool:
    """An allowance that is used up, unlike a rate limit that a retry may get past."""
    return bool(re.search(rf"{_USAGE_LIMIT}|exceeded your current quota|insufficient_quota", error, re.I))


def is_only_a_limit(output: str) -> bool:
    return bool(_ONLY_A_LIMIT.fullmatch(output.strip()))


def is_error_line(line: str) -> bool:
    """Whether it begins as an error message does, and so is not prose that mentions one."""
    return bool(_ERROR_LINE.match(line.strip()))
