"""Finds secrets in text. Every pattern starts with a literal and is bounded, so cost grows with the text alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aicode.context.analysis.secrets.values import is_password, is_placeholder, is_random
from aicode.context.analysis.secrets.vendors import tokens_in

_NAMES = {
    "secret": "",
    "token": r"(?<!page.token)(?<!pagetoken)(?<!next.token)(?<!nexttoken)(?<!csrf.token)(?<!csrftoken)(?<!keytoken)",
    "passw": "(?:or)?d",
    "passphrase": "",
    "_pass": "",
    "key": r"(?:(?<=apikey)|(?<=api.key)|(?<=secretkey)|(?<=secret.key)|(?<=accesskey)|(?<=access.key)"
    r"|(?<=privatekey)|(?<=private.key)|(?<=signing.key)|(?<=encryption.key)|(?<=auth.key))(?:_base)?",
}
_ASSIGNED = r"""["'\]]{0,2}(?:: ?str(?:ing)?)?[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40}"""
_VALUE = r"""(?:b?(["'`])([^\s"'`]{8,500})\1|([\w+/=.~!@#%^*-]{8,500})(?=[\s,;&"'`]|$))"""
_SHORTEST_KEY = 20
_LOCAL_HOST = r"[^.]*$|127\.|0\.0\.0\.0|host\.docker|(?:.*\.)?(?:example(?:\.\w+)?|test|local|localhost|invalid)$"
_EXAMPLES = (
    r"(?:^|/)(?:tests?|__tests__|testdata|testing|specs?|fixtures?|__fixtures__|__snapshots__|e2e|examples?|docs?)/"
    r"|(?:^|/)(?:test_|conftest\.)|[._-](?:test|spec|example|sample|template)(?:\.\w+)?$|Tests?\.java$"
)


class Secret(NamedTuple):
    span: tuple[int, int]
    kind: str
    value: str
    prefix: str = ""
    """What all tokens of the kind begin with."""
    certain: bool = True

    @property
    def masked(self) -> str:
        return f"{self.prefix}***, {len(self.value)} characters"


def secrets_in(text: str) -> list[Secret]:
    """In order, and none overlapping another."""
    found: list[Secret] = []
    candidates = [*_private_keys(text), *_tokens(text), *_in_addresses(text), *_named(text)]
    for secret in sorted(candidates, key=lambda each: each.span[0]):
        if not found or secret.span[0] >= found[-1].span[1]:
            found.append(secret)
        elif secret.span[1] > found[-1].span[1]:
            found[-1] = found[-1]._replace(span=(found[-1].span[0], secret.span[1]))
    return found


def with_lines(text: str, file: str) -> Iterator[tuple[int, Secret]]:
    """Those of a file that no pragma allows. In tests and examples, only a vendor's token is certain."""
    if not (secrets := secrets_in(text)):
        return
    pragmas = (re.search(r"pragma: ?allowlist[ -](nextline[ -])?secret", line) for line in text.split("\n"))
    allowed = {number + bool(pragma[1]) for number, pragma in enumerate(pragmas, 1) if pragma}
    is_example, line, done = re.search(_EXAMPLES, file), 1, 0
    for secret in secrets:
        line, done = line + text.count("\n", done, secret.span[0]), secret.span[0]
        if line not in allowed:
            made_up = is_example and secret.prefix in ("", "eyJ")
            yield line, secret._replace(certain=False) if made_up else secret


def _tokens(text: str) -> Iterator[Secret]:
    for kind, prefix, (start, end) in tokens_in(text):
        if not is_placeholder(text[start + len(prefix) : end]):
            claims = text[start:end].split(".")[1] if prefix == "eyJ" else None
            is_demo = claims and (len(claims) < 40 or "G4gRG9l" in claims)  # "John Doe", whom every tutorial copies
            yield Secret((start, end), kind, text[start:end], prefix, not is_demo)


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text:
        return
    gap = r"""(?:[\s"'+,#>]|\\[rn]){0,200}+"""
    head = (
        rf"-----BEGIN [A-Z\d ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----(?:{gap}[A-Z][\w-]{{1,20}}: [^\n\\]{{1,100}}){{0,4}}"
    )
    body = rf"(?:{gap}[A-Za-z\d+/=]{{40,}}+)++"
    for found in re.finditer(
        rf"{head}({body})(?:(?:{gap}[A-Za-z\d+/=]{{1,40}}+){{0,2}}{gap}-----END [A-Z\d ]+-----)?", text
    ):
        if len(set(value := re.sub(r"\\[rn]|[^A-Za-z\d]", "", found[1]))) > 16:
            yield Secret(found.span(), "Private key", value)


def _in_addresses(text: str) -> Iterator[Secret]:
    if "://" not in text:
        return
    for found in re.finditer(r"""://[^\s:/@"']{0,100}:([^\s/@"'`,]{4,500})@([\w.-]{0,255})""", text):
        if not is_placeholder(value := found[1]) and (is_password(value) or is_random(value)):
            is_made_up = re.match(_LOCAL_HOST, found[2]) or re.search("(?i)secret|pass", value)
            yield Secret(found.span(1), "Password in a URL", value, certain=not is_made_up)


def _named(text: str) -> Iterator[Secret]:
    """Values that are given to a name such as `api_key`, or that follow `Bearer`."""
    lower = text.encode("ascii", "replace").lower().decode()  # `str.lower` can change the length
    patterns = [name + rest + _ASSIGNED for name, rest in _NAMES.items() if name in lower]
    for pattern in patterns + ["bearer "] * ("bearer " in lower):
        is_chosen = "pass" in pattern
        for found in re.finditer(pattern + _VALUE, lower):
            start, end = found.span(found.lastindex or 0)
            value = text[start:end]
            if (
                is_placeholder(value)
                or not value.isascii()
                or re.match(r"sha\d+[-:]|pk_|pbkdf2|\w+://|0x\w{40}$", value)
            ):
                continue
            is_code = not found[1] and re.fullmatch(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+", value)
            if (is_generated := is_random(value) and not is_code) or (is_chosen and is_password(value)):
                certain = is_generated and (is_chosen or len(value) >= _SHORTEST_KEY)
                yield Secret((start, end), "Password" if is_chosen else "Key or token", value, certain=certain)
